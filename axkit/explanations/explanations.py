"""Explanations of one target and of many."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.display import Displayed
from axkit.errors import InputError
from axkit.files import PathLike
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.numerics.exact import Mask
from axsolve.problem import LimitError

PER_TARGET = ("sizes", "minimal", "lower_bounds")  # the arrays of a `FixedSets` that stay in memory


def outline_of(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The parts' per-target arrays joined, and where each part ends."""
    parts = [vars(FixedSets.pack([])), *parts]
    outline = {name: np.concatenate([part[name] for part in parts]) for name in PER_TARGET}
    return outline | {"part_ends": np.cumsum([len(part["sizes"]) for part in parts])}


def doubts(student_of: str | None, caveat: str) -> str:
    """How the repr of a result ends if its model is a student, or has a caveat."""
    return ", of a student" * bool(student_of) + f". {caveat}" * bool(caveat)


class Explanation(Displayed):
    """The variables that one prediction rests on. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, margin : what is proved
    caveat : the model's
    size : the number of fixed variables, or -1 if the target has no explanation
    minimal : True if proved minimal, None if that is undecided, False if there is no explanation
    lower_bound : no sufficient set is smaller
    """

    def __init__(self, target: int, prediction: int, selection: FixedSet, source: "Explanations") -> None:
        self.target, self.prediction = target, prediction
        self.scope, self.domain, self.margin = source.scope, source.domain, source.margin
        self.size, self.minimal, self.lower_bound = selection.size, selection.minimal, selection.lower_bound
        self.lowering, self.feature_names = source.lowering, source.feature_names
        self.caveat, self._selection, self._source = source.caveat, selection, source

    @property
    def members(self) -> Ints:
        """The fixed variables, sorted, a row each. Compact explanations are expanded here."""
        try:
            return self._selection.members()
        except LimitError as error:
            raise InputError(
                f"target {self.target}: {error}; use features_at, or the present domain"
            ) from error

    @property
    def pairs(self) -> Ints:
        """The fixed (node, feature) pairs: k x 2."""
        if self._selection.listed.shape[1] != 2:
            raise AttributeError("the variables of this explanation are not pairs; use .items")
        return self.members

    @property
    def items(self) -> Ints:
        """The fixed nodes or gates, where those are the variables: k integers."""
        if self._selection.listed.shape[1] != 1:
            raise AttributeError("the variables of this explanation are pairs; use .pairs")
        return self.members[:, 0]

    def features_at(self, nodes: Any) -> np.ndarray:
        """A mask of the features that are fixed at any of these nodes. Nothing is expanded."""
        return self._selection.feature_counts(np.asarray(nodes), len(self.feature_names)) > 0

    def describe(self, *, detail: bool = False) -> str:
        """The explanation in words, cut to a screen; with `detail`, also by hop and neighbour."""
        from axkit.explanations.wording import describe

        if self.lowering is None:
            raise InputError(
                "to describe stored explanations, pass their model and graph to load_explanations"
            )
        return describe(self.lowering, self.target, self._selection, detail)

    def __str__(self) -> str:
        return repr(self) if self.lowering is None else self.describe()

    def __repr__(self) -> str:
        state = {True: "minimal", None: "minimality undecided", False: "none exists"}[self.minimal]
        return (
            f"<Explanation of {self.target}: class {self.prediction}, size {self.size:,}, {state}, "
            f"scope {self.scope}, domain {self.domain}{doubts(self._source.student_of, self.caveat)}>"
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanations(Displayed):
    """Explanations by target: ``explanations[node]``. Iterating gives each in the order of `targets`.

    `targets`, `predictions`, `sizes`, `lower_bounds` and `minimal` (proved so) have one entry per target.
    """

    targets: Ints
    predictions: Ints
    sizes: Ints
    minimal: Mask
    lower_bounds: Ints
    part_ends: Ints
    part: Callable[[int], FixedSets]  # by number; those of a large file are read on demand
    scope: str
    domain: Domain
    margin: float
    method: str  # AXps are not unique; the same method finds the same ones
    feature_names: tuple[str, ...]
    student_of: str | None
    caveat: str = ""
    lowering: Lowering | None = None  # the model and graph, if at hand
    stored_fingerprints: tuple[str, str] = ("", "")  # theirs, if not

    @classmethod
    def of(
        cls,
        lowering: Lowering,
        targets: Ints,
        parts: list[FixedSets],
        method: str | None = None,
    ) -> "Explanations":
        return cls(
            targets=targets,
            predictions=lowering.predictions[targets],
            **outline_of([vars(part) for part in parts]),
            part=parts.__getitem__,
            scope=lowering.model.scope,
            domain=lowering.domain,
            margin=lowering.margin,
            method=method or lowering.method,
            feature_names=lowering.graph.feature_names,
            student_of=lowering.model.student_of,
            caveat=lowering.model.caveat,
            lowering=lowering,
        )

    def parts(self) -> Iterator[tuple[Ints, FixedSets]]:
        """Each part with its targets."""
        for number, (start, stop) in enumerate(pairwise(self.part_ends)):
            yield self.targets[start:stop], self.part(number)

    @property
    def fingerprints(self) -> tuple[str, str]:
        """Those of the model and of the graph that these explanations belong to."""
        if self.lowering is None:
            return self.stored_fingerprints
        return self.lowering.model.fingerprint, self.lowering.bound.fingerprint

    def save(self, path: PathLike) -> None:
        """Write axkit's own format or, to a name that ends in .csv, the table ``target,node,feature``."""
        from axkit.explanations.storage import save_explanations

        save_explanations(self, path)

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {target: position for position, target in enumerate(self.targets.tolist())}

    def _at(self, position: int) -> Explanation:
        target, prediction = int(self.targets[position]), int(self.predictions[position])
        number = int(np.searchsorted(self.part_ends, position, side="right")) - 1
        return Explanation(target, prediction, self.part(number)[position - self.part_ends[number]], self)

    def __getitem__(self, target: int) -> Explanation:
        if target not in self:
            raise KeyError(f"target {target!r} is not among the {len(self):,} that were explained")
        return self._at(self._positions[operator.index(target)])

    def __contains__(self, target: Any) -> bool:
        return hasattr(target, "__index__") and operator.index(target) in self._positions

    def __iter__(self) -> Iterator[Explanation]:
        return map(self._at, range(len(self)))

    def __len__(self) -> int:
        return len(self.targets)

    def __repr__(self) -> str:
        sizes = self.sizes[self.sizes >= 0]
        median = f", median size {np.median(sizes):,g}" if len(sizes) else ""
        without = f", {len(self) - len(sizes):,} without one" * (len(sizes) < len(self))
        return (
            f"<Explanations of {len(self):,} targets{median}{without}, scope {self.scope}, "
            f"domain {self.domain}{doubts(self.student_of, self.caveat)}>"
        )
