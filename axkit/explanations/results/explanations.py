"""Explanations of one target and of many."""

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.display import Displayed
from axkit.errors import InputError
from axkit.explanations.files.archives import write_parts
from axkit.explanations.files.tables import is_table, write_claims
from axkit.explanations.records.common import doubts
from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.explanations.wording.explanations import describe
from axkit.files import PathLike
from axsolve.fixed_sets import FixedSet
from axsolve.problem import LimitError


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

    def __init__(self, target: int, prediction: int, fixed: FixedSet, source: ExplanationsRecord) -> None:
        self.target, self.prediction = target, prediction
        self.scope, self.domain, self.margin = source.scope, source.domain, source.margin
        self.size, self.minimal, self.lower_bound = fixed.size, fixed.minimal, fixed.lower_bound
        self.kind, self.setting, self.feature_names = source.kind, source.setting, source.feature_names
        self.caveat, self._set, self._source = source.caveat, fixed, source

    @property
    def members(self) -> Ints:
        """The fixed variables, sorted, a row each. Compact explanations are expanded here."""
        try:
            return self._set.members()
        except LimitError as error:
            raise InputError(
                f"target {self.target}: {error}; use features_at, or the present domain"
            ) from error

    @property
    def pairs(self) -> Ints:
        """The fixed (node, feature) pairs: k x 2."""
        return self._listed_as("pairs")

    @property
    def items(self) -> Ints:
        """The fixed nodes or gates, where those are the variables: k integers."""
        return self._listed_as("items")

    def _listed_as(self, attribute: str) -> Ints:
        self.kind.require(attribute)
        return self.kind.shown(self.members)

    def features_at(self, nodes: Any) -> np.ndarray:
        """A mask of the features that are fixed at any of these nodes. Nothing is expanded."""
        return self._set.feature_counts(np.asarray(nodes), len(self.feature_names)) > 0

    def describe(self, *, detail: bool = False) -> str:
        """The explanation in words, cut to a screen; with `detail`, also by hop and neighbour."""
        if self.setting is None:
            raise InputError(
                "to describe stored explanations, pass their model and graph to load_explanations"
            )
        return describe(self.setting, self.target, self._set, detail)

    def __str__(self) -> str:
        return repr(self) if self.setting is None else self.describe()

    def __repr__(self) -> str:
        state = {True: "minimal", None: "minimality undecided", False: "none exists"}[self.minimal]
        return (
            f"<Explanation of {self.target}: class {self.prediction}, size {self.size:,}, {state}, "
            f"scope {self.scope}, domain {self.domain}{doubts(self._source.student_of, self.caveat)}>"
        )


class Explanations(ExplanationsRecord, Displayed):
    """Explanations by target: ``explanations[node]``. Iterating gives each in the order of `targets`.

    `targets`, `predictions`, `sizes`, `lower_bounds` and `minimal` (proved so) have one entry per target.
    """

    def save(self, path: PathLike) -> None:
        """Write axkit's own format or, to a name that ends in .csv, the table ``target,node,feature``."""
        if is_table(path):
            write_claims(path, self)
        else:
            write_parts(path, self, (part.packed() for _, part in self.parts()))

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

    def __repr__(self) -> str:
        sizes = self.sizes[self.sizes >= 0]
        median = f", median size {np.median(sizes):,g}" if len(sizes) else ""
        without = f", {len(self) - len(sizes):,} without one" * (len(sizes) < len(self))
        return (
            f"<Explanations of {len(self):,} targets{median}{without}, scope {self.scope}, "
            f"domain {self.domain}{doubts(self.student_of, self.caveat)}>"
        )
