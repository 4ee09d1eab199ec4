"""What every frozen model is: plain arrays, names and conventions."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from axkit.archive import write_archive
from axkit.arrays import Bools, Floats, Frozen, Ints, fingerprint, frozen_csr, frozen_floats
from axkit.data.contract import Contract
from axkit.data.dataset import LIST_AS_ZERO, checked_names, numbered
from axkit.data.encoding import Encoding
from axkit.data.given import as_graph
from axkit.data.ranges import is_measured, ranges_of
from axkit.errors import InputError, some
from axkit.files import PathLike
from axkit.models.calibration import Adjusted, Calibration
from axkit.models.scaling import Scaling
from axkit.text import counted, quoted
from axsolve.network.propagation import Propagation

if TYPE_CHECKING:
    from axsolve.network.layer import Layer
    from axsolve.network.network import Network

FORMAT_VERSION = 2
_NEEDS = {
    "node": "the nodes of one graph, and this is a collection of graphs",
    "graph": "whole graphs, and this is one graph, not a collection",
}
_OPTIONS = (
    "feature_names",
    "class_names",
    "propagation",
    "binarize",
    "encoding",
    "ranges",
    "contract",
    "domain",
    "roundoff",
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
    encoding : how it turns the columns of a user's tables into its features
    ranges : without an encoding, each feature's least and greatest in training, and whether it was whole
    contract : the kind of data it was made for; others are refused. By default nothing is known or checked.
    directed : sets that one part of the contract
    domain : the domain of a question that names none; present by default, and always for a head over nodes
    roundoff : the relative error of one operation in the module that it was frozen from; margins cover it
    student_of : for a distilled model, what to call its teacher
    calibration : changes probabilities only, never logits, labels or the fingerprint
    notes : JSON facts about how the model was made; no answer depends on them
    """

    kind: ClassVar[str]  # names the class in a model file
    title: ClassVar[str] = ""  # names it on screen, in place of the name of the class
    scope: ClassVar[str]  # what the variables are: "input" or "head"
    noun: ClassVar[str] = "node"  # what it classifies: "node" or "graph"
    hops: int  # the radius of the receptive field
    network: "Network | None" = None  # what it computes from the features; None at head scope
    atom_codes: str | None = None  # the book of the atoms' codes, if it reads those in place of features
    reads_edge_features = False
    noise = 1e-12  # how far two runs on the same input may differ by rounding, relative to the logits
    layers: tuple["Layer", ...] = ()  # at input scope, with a ReLU between each two

    def __init__(
        self,
        n_features: int,
        n_classes: int,
        *,
        feature_names: Iterable[Any] | None = None,
        class_names: Iterable[Any] | None = None,
        propagation: Propagation | None = None,
        binarize: bool = False,
        encoding: Encoding | list[Any] | None = None,
        ranges: Any = None,
        contract: Contract | Mapping[str, Any] | None = None,
        directed: bool | None = None,
        domain: str = "present",
        roundoff: float = 0.0,
        student_of: str | None = None,
        calibration: Calibration | None = None,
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
        _expect(self.propagation, Propagation, "propagation")
        self.binarize, self.student_of = bool(binarize), student_of
        self.roundoff = _from_zero(roundoff, "roundoff")
        contract = Contract(**contract) if isinstance(contract, Mapping) else contract or Contract()
        _expect(contract, Contract, "contract")
        contract = contract if directed is None else replace(contract, directed=bool(directed))
        self.encoding = encoding if isinstance(encoding, Encoding | None) else Encoding.from_json(encoding)
        if self.encoding and self.encoding.feature_names != self.feature_names:
            raise InputError("the feature names are not those of the encoding; pass encoding=None too")
        self.contract = replace(contract, features=None) if binarize or encoding else contract
        _expect(domain, str, "domain")
        self.ranges = None if ranges is None or binarize else _checked_ranges(ranges, n_features)
        free = self.noun == "graph" or self.scope == "input"
        self.domain = domain if free and not (binarize and domain == "observed") else "present"
        self.calibration = calibration
        if calibration is not None:
            _expect(calibration, Calibration, "calibration")
            if calibration.n_classes != n_classes:
                raise InputError(f"the calibration is not for {n_classes} classes")
        try:
            self.notes = json.loads(json.dumps(dict(notes or {})))
        except (TypeError, ValueError) as error:
            raise InputError(f"notes must be a dict of JSON values: {error}") from error

    @property
    def directed(self) -> bool:
        """Whether it was made for directed edges."""
        return bool(self.contract.directed)

    @property
    def caveat(self) -> str:
        """A sentence that every result repeats if the model is of doubtful use; else empty."""
        text = str(self.notes.get("caveat") or "")
        return text if text.isprintable() else quoted(text)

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

    def options(self) -> dict[str, Any]:
        """The constructor's options. A subclass may add JSON values, which join the fingerprint."""
        return {name: getattr(self, name) for name in _OPTIONS}

    def replace(self, **changes: Any) -> Self:
        """A copy with some options changed."""
        options = self.options()
        if unknown := changes.keys() - {*options, "directed"}:
            raise InputError(f"a model has no option {some(sorted(unknown))}; it has {some(options, 20)}")
        return self.from_arrays(self.arrays(), **options | changes)

    def logits(self, graph: Any) -> Floats:
        """Targets x classes, in float64."""
        return self.classify(self.bind(graph))[0]

    def predict(self, graph: Any) -> Ints:
        """Each target's class: the argmax of the logits without rounding, the lowest index in a tie."""
        return self.classify(self.bind(graph))[1]

    def probabilities(self, graph: Any) -> Floats:
        """Targets x classes; each row sums to 1. A `calibration` adjusts them."""
        return softmax(self._adjusted(graph).logits, axis=1)

    def guarded(self, graph: Any) -> Ints:
        """The targets left uncalibrated, because calibration would have changed their label."""
        return self._adjusted(graph).guarded

    def _adjusted(self, graph: Any) -> Adjusted:
        logits, classes = self.classify(self.bind(graph := self.read(graph)))
        return (
            self.calibration.adjust(logits, classes, graph)
            if self.calibration
            else Adjusted(logits, classes[:0])
        )

    def figures(self, graph: Any = None, target: int | None = None) -> dict[str, Any]:
        """Its own Matplotlib figures for a report, by title: about one target, or else about the model."""
        return self.calibration.figures(self.notes) if self.calibration and target is None else {}

    def absorbing(self, scaling: Scaling) -> Self:
        """For training: the model that does on raw features what this one does on scaled ones."""
        raise NotImplementedError

    def columns(self, graph: Any) -> Ints | None:
        """Where the graph keeps each of the model's features; None if in the model's own order."""
        if not hasattr(graph := as_graph(graph, self.noun), "n_targets"):
            raise InputError(
                f"expected an axkit.Graph or GraphCollection, or a PyG Data, got {type(graph).__name__}"
            )
        if graph.noun != self.noun:
            raise InputError(f"this model classifies {_NEEDS[self.noun]}", graph.name)
        names, graph = self.feature_names, self.read(graph)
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

    def read(self, graph: Any) -> Any:
        """A graph's tables in the model's own encoding, so with its features. Other data stay as they are."""
        if not hasattr(graph := as_graph(graph, self.noun), "encoded"):
            return graph
        by_number = self.feature_names and self.feature_names[-1] == str(self.n_features - 1)
        return graph.encoded(self.encoding).trimmed(self.n_features if by_number else None)

    def bind(self, graph: Any) -> Any:
        """The data as the model sees them: in its encoding, columns in its order, binarised if it asks.

        Data that break the model's `contract` are refused.
        """
        columns, own = self.columns(graph := self.read(graph)), self.__dict__.get("_counterexamples")
        parts = {"features": graph.features, "weighted": graph.adjacency}
        replayed = [part for part, matrix in parts.items() if own and fingerprint(matrix) in own]
        replace(self.contract, **dict.fromkeys(replayed)).check(graph)
        if columns is not None:
            names = [graph.feature_names[column] for column in columns]
            graph = graph.replace(features=graph.features[:, columns], feature_names=names)
        graph = graph.binarized() if self.binarize else graph
        if self.noun == "graph":
            return graph.reading(atoms=bool(self.atom_codes), edge_features=self.reads_edge_features)
        return graph

    def network_on(self, bound: Any) -> "Network | None":
        """For a graph classifier, what it computes on these data and on all their parts, if that is known."""
        return None

    def inputs(self, bound: Any) -> tuple[Any, Floats | None]:
        """The features and the edge features that that network takes."""
        return bound.features, None

    def run_parts(self, bound: Any, graph: int, nodes: Bools, entries: Bools) -> Floats:
        """For a graph classifier, the logits of each of `GraphCollection.parts`."""
        return self.classify(bound.parts(graph, nodes, entries))[0]

    def widened(self, data: Any) -> Self:
        """For solvers: the same model with an input for every feature of these data."""
        return self

    def allow_replay(self, counterexample: Any) -> None:
        """Let `bind` take this feature matrix, though a domain may have made it of another kind."""
        if not self.contract.fits(counterexample):
            digest = fingerprint(frozen_csr(counterexample, "a counterexample"))
            self.__dict__.setdefault("_counterexamples", set()).add(digest)

    def allow_deletion(self, adjacency: Any) -> None:
        """Let `bind` take these edges, though all that a counterexample leaves of them may weigh 1."""
        if self.contract.weighted and np.all(adjacency.data == 1):
            digest = fingerprint(frozen_csr(adjacency, "a counterexample"))
            self.__dict__.setdefault("_counterexamples", set()).add(digest)

    @cached_property
    def cache(self) -> dict[str, Any]:
        """What other code has worked out from this model, and wants to find again. It is not pickled."""
        return {}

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
        own += [("encoding", self.encoding.as_json())] if self.encoding else []
        return fingerprint(
            self.kind, asdict(self.propagation), self.binarize, self.feature_names, *arrays, *own
        )

    def save(self, path: PathLike) -> None:
        """Write the model file, which `axkit.load_model` reads."""
        options = self.options() | {
            "propagation": asdict(self.propagation),
            "contract": asdict(self.contract),
        }
        options["calibration"] = self.calibration and self.calibration.as_json()
        options["encoding"] = self.encoding and self.encoding.as_json()
        write_archive(path, "model", FORMAT_VERSION, {"kind": self.kind, "options": options}, self.arrays())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "cache"}

    def _architecture(self) -> str:
        return counted(self.hops, "hop")

    def __repr__(self) -> str:
        features = counted(self.n_features, "binarised " * self.binarize + "feature")
        student = f", student of {self.student_of}" if self.student_of else ""
        return (
            f"<{self.title or type(self).__name__}: {features}, {self.n_classes} classes, "
            f"{self._architecture()}, {self.scope} scope{student}{', calibrated' * bool(self.calibration)}"
            f"{f'. {self.caveat}' * bool(self.caveat)}>"
        )


def _expect(given: Any, kind: type, what: str) -> None:
    if not isinstance(given, kind):
        raise InputError(f"{what} must be a {kind.__name__}, got {type(given).__name__}")


def _from_zero(number: Any, what: str) -> float:
    if not isinstance(number, Real) or not 0 <= float(number) < np.inf:
        raise InputError(f"{what} must be a finite number from 0, got {number!r:.60}")
    return float(number)


def _checked_ranges(ranges: Any, count: int) -> tuple[tuple[float, ...], ...]:
    table = frozen_floats(ranges, "ranges")
    if table.shape != (count, 3) or np.any(table[:, 0] > table[:, 1]):
        raise InputError(f"ranges must be {count:,} rows of least, greatest and whether whole")
    return tuple(map(tuple, table.tolist()))


def options_for(data: Any) -> dict[str, Any]:
    """The options that a model takes from the data it is trained on."""
    return {
        "feature_names": data.feature_names,
        "class_names": data.class_names,
        "contract": Contract.of(data),
        "encoding": data.encoding,
    } | domain_options(data)


def domain_options(data: Any) -> dict[str, Any]:
    """The domain of a model made for these data, and the ranges if it needs them."""
    domain = own_domain(data)
    needed = domain == "observed" and not data.encoding
    return {"domain": domain, "ranges": ranges_of(data, data.split.train) if needed else None}


def own_domain(data: Any) -> str:
    """The domain of a model made for these data. Where all nodes are alike, only edges can explain."""
    if data.noun == "graph":
        return "nodes"
    features = data.features
    counts = np.bincount(features.indices)
    full = features.shape[0] > 1 and np.all(counts[counts > 0] == features.shape[0])
    alike = full and not np.ptp(features.data.reshape(features.shape[0], -1), axis=0).any()
    if alike:
        return "edges" if data.adjacency.nnz else "present"
    return "observed" if is_measured(data) else "present"


def checked_model(model: Any) -> Model:
    """The model, if it is one of axkit's."""
    if not isinstance(model, Model):
        raise InputError(
            f"expected an axkit model, got {type(model).__name__}; axkit.from_pyg freezes a PyG module, "
            "and axkit.load_model reads a file"
        )
    return model
