"""The fixed sets of many targets, and what they were proved for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from axkit.arrays import Ints
from axkit.problems.domains import Domain
from axkit.problems.setting import UNKNOWN, Setting
from axkit.problems.variables import Kind
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.numerics.exact import Mask

PER_TARGET = ("sizes", "minimal", "lower_bounds")  # the arrays of a `FixedSets` that stay in memory


def outline_of(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The parts' per-target arrays joined, and where each part ends."""
    parts = [vars(FixedSets.pack([])), *parts]
    outline = {name: np.concatenate([part[name] for part in parts]) for name in PER_TARGET}
    return outline | {"part_ends": np.cumsum([len(part["sizes"]) for part in parts])}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ExplanationsRecord:
    """The sets come in parts, as they were found and as they are stored."""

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
    setting: Setting | None = None  # the model and graph, if at hand
    stored_fingerprints: tuple[str, str] = ("", "")  # theirs, if not

    @classmethod
    def of(cls, setting: Setting, targets: Ints, parts: list[FixedSets], method: str) -> Self:
        return cls(
            targets=targets,
            predictions=setting.predictions[targets],
            **outline_of([vars(part) for part in parts]),
            part=parts.__getitem__,
            scope=setting.scope,
            domain=setting.domain,
            margin=setting.margin,
            method=method,
            feature_names=setting.kind.feature_names,
            student_of=setting.model.student_of,
            caveat=setting.model.caveat,
            setting=setting,
        )

    def parts(self) -> Iterator[tuple[Ints, FixedSets]]:
        """Each part with its targets."""
        for number, (start, stop) in enumerate(pairwise(self.part_ends)):
            yield self.targets[start:stop], self.part(number)

    def sets(self) -> Iterator[tuple[int, FixedSet]]:
        """Each target with its set."""
        return (
            (target, part[t]) for targets, part in self.parts() for t, target in enumerate(targets.tolist())
        )

    @property
    def fingerprints(self) -> tuple[str, str]:
        """Those of the model and of the graph that these explanations belong to."""
        if self.setting is None:
            return self.stored_fingerprints
        return self.setting.model.fingerprint, self.setting.bound.fingerprint

    @property
    def undecided(self) -> Mask:
        """The targets of size -1 that are not proved to have no explanation."""
        return self.lower_bounds == UNKNOWN

    @property
    def kind(self) -> type[Kind]:
        return self.domain.kind(self.scope)

    def __len__(self) -> int:
        return len(self.targets)
