"""Explanations of one target and of many."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.explanations.files.archives import write_parts
from axkit.explanations.files.frames import members_frame
from axkit.explanations.files.tables import is_table, write_claims
from axkit.explanations.judging import needed_of
from axkit.explanations.records.common import doubts
from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.explanations.wording.explanations import describe, summarise_explanations
from axkit.extras import require_torch
from axkit.files import PathLike
from axkit.problems.setting import UNKNOWN, Setting
from axkit.problems.variables import Kind
from axsolve.fixed_sets import FixedSet
from axsolve.problem import LimitError

_SHOWN = 4  # explanations that are shown in full


def _page(
    title: str, setting: Setting, sets: Iterable[tuple[int, FixedSet]], summary: str = ""
) -> str | None:
    try:
        from axkit.drawing.page import Report
        from axkit.explanations.display.html import explanations_section
    except InputError:  # without the report extra, a notebook shows the repr
        return None
    return Report(title, [explanations_section(setting, sets)], summary.splitlines())._repr_html_()


class Explanation:
    """The variables that one prediction rests on. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, budget, margin : what is proved
    caveat : the model's
    pairs : the fixed (node, feature) pairs: k x 2. In the domain observed a feature is a whole column.
    feature_names : the name of each such feature
    features : in their place the whole features, if explained by feature: k integers
    edges : in their place the kept edges, in the domain edges: k x 2 (source, destination)
    items : or the fixed nodes or gates, where those are the variables: k integers
    needed : those of them that a counterexample shows cannot be dropped; all, if the set is minimal
    exists : True; False if the target has no explanation; None if that is undecided, as at a near tie
    size : the number of fixed variables, or -1 without a set
    minimal : True if proved minimal, None if that is undecided, False if there is no explanation
    lower_bound : no sufficient set is smaller
    """

    def __init__(self, target: int, prediction: int, fixed: FixedSet, source: ExplanationsRecord) -> None:
        self.target, self.prediction = target, prediction
        self.scope, self.domain, self.margin = source.scope, source.domain, source.margin
        self.size, self.minimal, self.lower_bound = fixed.size, fixed.minimal, fixed.lower_bound
        self.exists = None if fixed.lower_bound == UNKNOWN else fixed.size >= 0
        if self.exists is None:
            self.minimal, self.lower_bound = None, 0
        self.budget = source.domain.budget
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

    def __getattr__(self, name: str) -> Ints:
        """The members, under the attribute that their kind names."""
        if name != (own := vars(self).get("kind", Kind).attribute):
            raise AttributeError(f"an Explanation has no attribute {name!r}; for its members use .{own}")
        return self.kind.shown(self.members)

    def _attached(self, verb: str) -> Setting:
        if self.setting is None:
            raise InputError(
                f"to {verb} stored explanations, pass their model and graph to load_explanations"
            )
        return self.setting

    @cached_property
    def needed(self) -> Ints:
        if self.minimal or self.size <= 0:
            return self.kind.shown(self.members)
        return self.kind.shown(needed_of(self._attached("examine"), self.target, self.members))

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each member, by id and name, as in a CSV file."""
        return members_frame(self._attached("tabulate"), [(self.target, self.members)])

    def to_pyg(self) -> Any:
        """A ``torch_geometric.explain.Explanation``: the whole graph, with masks that are 1 where kept."""
        self._attached("convert")
        require_torch()
        from axkit.explanations.files.masks import to_pyg

        return to_pyg(self)

    def draw(self, path: PathLike | None = None) -> Any:
        """A Matplotlib figure of it on its graph, saved if given a name that ends in .png, .svg or .pdf."""
        from axkit.explanations.display.drawings import draw  # needs the report extra

        setting = self._attached("draw")
        if self.size < 0:
            raise InputError(f"target {self.target} has no explanation to draw; print it to see why")
        return draw(setting, self.target, self.members, path=path)

    def features_at(self, nodes: Any) -> np.ndarray:
        """A mask of the features that are fixed at any of these nodes. Nothing is expanded."""
        if "feature" not in self.kind.columns:
            raise InputError(f"an explanation in the {self.domain} domain names no features")
        if "node" in self.kind.columns:
            held = self._set.feature_counts(np.asarray(nodes), len(self.feature_names)) > 0
        else:
            held = np.isin(np.arange(len(self.feature_names)), self.members) & bool(np.size(nodes))
        return self.setting.kind.per_feature(held) if self.setting else held

    def describe(self, *, detail: bool = False) -> str:
        """The explanation in words, cut to a screen; with `detail`, also by hop and neighbour."""
        return describe(self._attached("describe"), self.target, self._set, detail)

    def _repr_html_(self) -> str | None:
        return (
            None if self.setting is None else _page("Explanation", self.setting, [(self.target, self._set)])
        )

    def __str__(self) -> str:
        return repr(self) if self.setting is None else self.describe()

    def __repr__(self) -> str:
        state = {True: "minimal", None: "minimality undecided", False: "none exists"}[self.minimal]
        state = "undecided" if self.exists is None else state
        return (
            f"<Explanation of {self.target}: class {self.prediction}, size {self.size:,}, {state}, "
            f"scope {self.scope}, domain {self.domain}{doubts(self._source.student_of, self.caveat)}>"
        )


class Explanations(ExplanationsRecord):
    """Explanations by target: ``explanations[node]``. Iterating gives each in the order of `targets`.

    `targets`, `predictions`, `sizes`, `lower_bounds`, `minimal` (proved so) and `undecided` (no set, and no
    proof that there is none) have one entry per target.
    """

    def save(self, path: PathLike) -> None:
        """Write axkit's own format or, to a name that ends in .csv, the table that `verify` reads."""
        if is_table(path):
            write_claims(path, self)
        else:
            write_parts(path, self, (part.packed() for _, part in self.parts()))

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each member of each explanation."""
        if self.setting is None:
            raise InputError(
                "to tabulate stored explanations, pass their model and graph to load_explanations"
            )
        return members_frame(self.setting, ((each.target, each.members) for each in self))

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

    def _repr_html_(self) -> str | None:
        if self.setting is None:
            return None
        return _page("Explanations", self.setting, islice(self.sets(), _SHOWN), summarise_explanations(self))

    def __str__(self) -> str:
        """A few in full, or else a summary."""
        if self.setting is None:
            return repr(self)
        return "\n\n".join(map(str, self)) if 0 < len(self) <= _SHOWN else summarise_explanations(self)

    def __repr__(self) -> str:
        sizes = self.sizes[self.sizes >= 0]
        median = f", median size {np.median(sizes):,g}" if len(sizes) else ""
        without = f", {len(self) - len(sizes):,} without one" * (len(sizes) < len(self))
        return (
            f"<Explanations of {len(self):,} targets{median}{without}, scope {self.scope}, "
            f"domain {self.domain}{doubts(self.student_of, self.caveat)}>"
        )
