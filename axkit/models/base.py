"""What every frozen model is: plain arrays, names and conventions."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from axkit.archive import write_archive
from axkit.arrays import Floats, Frozen, Ints, fingerprint
from axkit.data.dataset import LIST_AS_ZERO, checked_names, numbered
from axkit.data.propagation import Propagation
from axkit.errors import InputError, some
from axkit.files import PathLike
from axkit.models.calibration import Calibration, node_groups
from axkit.text import counted

if TYPE_CHECKING:
    from axkit.models.domains import Domain
    from axkit.models.lowering import Lowering

FORMAT_VERSION = 1
_NEEDS = {
    "node": "the nodes of one graph, and this is a collection of graphs",
    "graph": "whole graphs, and this is one graph, not a collection",
}
_OPTIONS = (
    "feature_names",
    "class_names",
    "propagation",
    "binarize",
    "directed",
    "boolean_features",
    "student_of",
    "calibration",
    "notes",
)


class Model(Frozen, ABC):
    """A frozen model: immutable, and tied to no graph.

    Options
    -------
    feature_names : bind the model to a graph's columns by name; without them it binds by position
    class_names : the indices by default
    propagation : the conventions for loops, direction and normalisation
    binarize : the model sees every non-zero feature as 1
    directed : commands read the edges of its data as directed
    boolean_features : whether it was made for 0/1 features, if known; commands warn of the other kind
    student_of : for a distilled model, what to call its teacher
    calibration : changes probabilities only, never logits, labels or the fingerprint
    notes : JSON facts about how the model was made; nothing is computed from them
    """

    kind: ClassVar[str]  # names the class in a model file
    title: ClassVar[str] = ""  # names it on screen, in place of the name of the class
    scope: ClassVar[str]  # what the variables are: "input" or "head"
    noun: ClassVar[str] = "node"  # what it classifies: "node" or "graph"
    hops: int  # the radius of the receptive field

    def __init__(
        self,
        n_features: int,
        n_classes: int,
        *,
        feature_names: Iterable[Any] | None = None,
        class_names: Iterable[Any] | None = None,
        propagation: Propagation | None = None,
        binarize: bool = False,
        directed: bool = False,
        boolean_features: bool | None = None,
        student_of: str | None = None,
        calibration: Calibration | Mapping[str, Any] | None = None,
        notes: Mapping[str, Any] | None = None,
    ) -> None:
        if n_features < 1 or n_classes < 2:
            raise InputError(f"a model needs a feature and two classes, got {n_features} and {n_classes}")
        self.n_features, self.n_classes = n_features, n_classes
        self.feature_names = (
            None if feature_names is None else checked_names(feature_names, n_features, "feature names")
        )
        self.class_names = checked_names(class_names, n_classes, "class names")
        self.propagation = propagation or Propagation()
        self.binarize, self.directed, self.student_of = bool(binarize), bool(directed), student_of
        self.boolean_features = boolean_features
        self.calibration = Calibration(**calibration) if isinstance(calibration, Mapping) else calibration
        if self.calibration and len(self.calibration.prototype_logits) != n_classes:
            raise InputError(f"the calibration is not for {n_classes} classes")
        self.notes = json.loads(json.dumps(notes or {}))

    @abstractmethod
    def arrays(self) -> dict[str, Any]:
        """The numbers that define the model, by name."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        """The inverse of `arrays` and `options`."""

    @abstractmethod
    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        """The logits of data that `bind` returned, and their exact argmax."""

    @abstractmethod
    def _lower(self, graph: Any, domain: "Domain", margin: float) -> "Lowering":
        """The margin systems of this model on these data."""

    def options(self) -> dict[str, Any]:
        """The constructor's options. A subclass may add JSON values, which join the fingerprint."""
        return {name: getattr(self, name) for name in _OPTIONS}

    def replace(self, **changes: Any) -> Self:
        """A copy with some options changed."""
        return self.from_arrays(self.arrays(), **self.options() | changes)

    def logits(self, graph: Any) -> Floats:
        """Targets x classes, in float64."""
        return self.classify(self.bind(graph))[0]

    def predict(self, graph: Any) -> Ints:
        """Each target's class: the argmax of the logits without rounding, the lowest index in a tie."""
        return self.classify(self.bind(graph))[1]

    def probabilities(self, graph: Any) -> Floats:
        """Targets x classes; each row sums to 1. A calibrated model takes its node groups from the split."""
        return softmax(self._calibrated(graph)[0] if self.calibration else self.logits(graph), axis=1)

    def guarded(self, graph: Any) -> Ints:
        """The nodes left uncalibrated, because calibration would have changed their label."""
        return self._calibrated(graph)[1] if self.calibration else np.zeros(0, int)

    def _calibrated(self, graph: Any) -> tuple[Floats, Ints]:
        assert self.calibration
        return self.calibration.apply(*self.classify(self.bind(graph)), node_groups(graph))

    def columns(self, graph: Any) -> Ints | None:
        """Where the graph keeps each of the model's features; None if in the model's own order."""
        names = self.feature_names
        if names == graph.feature_names:
            return None
        position = {name: column for column, name in enumerate(graph.feature_names)}
        if names is None or set(names) != set(position):
            unnamed = names is None or numbered(self.n_features) in (names, graph.feature_names)
            if unnamed and graph.n_features == self.n_features:
                return None
            missing = [name for name in names or () if name not in position]
            unknown = sorted(set(position) - set(names), key=position.__getitem__) if names else []
            raise InputError(
                f"the model is for other features: it has {self.n_features:,} "
                f"and the data have {graph.n_features:,}"
                + f"; the data lack {some(missing)}" * bool(missing)
                + f"; the model lacks {some(unknown)}" * bool(unknown)
                + f"; {LIST_AS_ZERO}" * bool(missing and not unknown),
                graph.name,
            )
        return np.array([position[name] for name in names])

    def bind(self, graph: Any) -> Any:
        """The data as the model sees them: columns in its order, binarised if it asks for that."""
        if not hasattr(graph, "noun"):
            raise InputError(f"expected an axkit.Graph or GraphCollection, got {type(graph).__name__}")
        if graph.noun != self.noun:
            raise InputError(f"this model classifies {_NEEDS[self.noun]}", graph.name)
        if (columns := self.columns(graph)) is not None:
            graph = graph.replace(features=graph.features[:, columns], feature_names=self.feature_names)
        return graph.binarized() if self.binarize else graph

    def lower(self, graph: Any, domain: "str | Domain" = "present", margin: float = 0.0) -> "Lowering":
        """The margin systems of this model on a graph. The last are kept, so a loop over nodes is cheap."""
        from axkit.models.domains import as_domain

        domain = as_domain(domain)
        if not 0 <= margin < np.inf:
            raise InputError(f"margin must be a finite number from 0, got {margin}")
        last = self.__dict__.get("_lowered")
        if last is None or last.graph is not graph or (last.domain, last.margin) != (domain, margin):
            last = self._lower(graph, domain, float(margin))
            if not np.isfinite(last.logits).all():
                raise InputError("the logits overflow; rescale the weights, or use fewer hops", graph.name)
            self.__dict__["_lowered"] = last
        return last

    def teacher_differs(self, graph: Any) -> Ints | None:
        """The targets that a student's teacher labels otherwise; None unless distilled on this graph."""
        record = self.notes.get("teacher")
        known = record and record["graph"] == self.bind(graph).fingerprint
        return np.array(record["differs"], dtype=int) if known else None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that the logits depend on."""
        arrays = [part for item in sorted(self.arrays().items()) for part in item]
        own = [item for item in sorted(self.options().items()) if item[0] not in _OPTIONS]
        return fingerprint(
            self.kind, asdict(self.propagation), self.binarize, self.feature_names, *arrays, *own
        )

    def save(self, path: PathLike) -> None:
        """Write the model file, which `axkit.load_model` reads."""
        options = self.options() | {"propagation": asdict(self.propagation)}
        options["calibration"] = self.calibration and self.calibration.as_json()
        write_archive(path, "model", FORMAT_VERSION, {"kind": self.kind, "options": options}, self.arrays())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_lowered"}

    def _architecture(self) -> str:
        return counted(self.hops, "hop")

    def __repr__(self) -> str:
        features = counted(self.n_features, "binarised " * self.binarize + "feature")
        student = f", student of {self.student_of}" if self.student_of else ""
        return (
            f"<{self.title or type(self).__name__}: {features}, {self.n_classes} classes, "
            f"{self._architecture()}, {self.scope} scope{student}{', calibrated' * bool(self.calibration)}>"
        )


def checked_model(model: Any) -> Model:
    """The model, if it is one of axkit's."""
    if not isinstance(model, Model):
        raise InputError(
            f"expected an axkit model, got {type(model).__name__}; axkit.from_pyg freezes a PyG module, "
            "and axkit.load_model reads a file"
        )
    return model
