"""Verdicts on claimed sets, and audits of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from axkit.arrays import Ints
from axkit.explanations.records.common import Witnessed
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness


class Judgement(NamedTuple):
    """What a solver found of one set. None is undecided."""

    size: int
    worst_margin: float
    sufficient: bool | None = None
    minimal: bool | None = None


class VerdictRecord(Witnessed):
    """A witness is large to keep for many targets, so `refute` gives it when it is asked for."""

    def __init__(
        self,
        setting: Setting,
        target: int,
        found: Judgement,
        refute: Callable[[], Witness | None] | None = None,
    ) -> None:
        super().__init__(setting, target)
        self.size, self.worst_margin, self.sufficient, self.minimal = found
        self._refute = refute
        self.of_mask = False  # whether the set came from a mask of scores

    @cached_property
    def witness(self) -> Witness | None:
        return self._refute() if self._refute and self.sufficient is False else None

    @cached_property
    def flips(self) -> bool:
        return self.witness is not None and self.witness.replay()[1] != self.prediction

    def __bool__(self) -> bool:
        """True only for a proof of sufficiency."""
        return self.sufficient is True


@dataclass(frozen=True, eq=False, repr=False)
class AuditRecord:
    verdict: VerdictRecord
    prefix: int | None
    repair: Ints | None
    trim: Ints | None
    decided: bool
