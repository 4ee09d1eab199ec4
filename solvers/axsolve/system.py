"""The one question that every margin system answers, and deletion on top of it.

A margin system has one inequality per rival class, ``margin > required``, over variables that each
range over an interval. A set of fixed variables is *sufficient* if every inequality holds however
the others move. A sufficient set with no sufficient proper subset is an *abductive explanation*
(AXp; Ignatiev, Narodytska and Marques-Silva, AAAI 2019).
"""

from abc import ABC, abstractmethod
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.clock import NO_SEARCH
from axsolve.exact import Floats, Ints, Mask


class LimitError(ValueError):
    """The work would not fit in memory."""


class Intervals(NamedTuple):
    """Each variable's value at the input, and the two ends of its interval, in either order."""

    value: Floats
    one_end: Floats
    other_end: Floats

    @classmethod
    def gates(cls, count: int) -> "Intervals":
        """Variables that are 1 and may fall to 0."""
        return cls(np.ones(count), np.ones(count), np.zeros(count))

    def spans(self) -> Floats:
        """The furthest each variable can move."""
        return np.maximum(np.abs(self.value - self.one_end), np.abs(self.value - self.other_end))

    def lowest(self, slopes: Floats, fixed: Mask) -> Floats:
        """The point at which a linear function is least. Variables that are fixed or do not matter stay."""
        ends = self.one_end, self.other_end
        return np.where(
            fixed | (slopes == 0), self.value, np.where(slopes > 0, np.minimum(*ends), np.maximum(*ends))
        )


class Answer(NamedTuple):
    """Whether some fixed variables suffice."""

    sufficient: bool | None  # None: undecided in the time given
    worst_margin: float  # the least margin over any rival, or a lower bound on it
    witness: Floats | None = None  # if refuted, a value for every variable that breaks an inequality


class Reason(NamedTuple):
    """A set of fixed variables that is proved sufficient."""

    fixed: Mask
    minimal: bool | None  # None: not proved either way


class System(ABC):
    """A margin system."""

    n_variables: int
    intervals: Intervals

    @abstractmethod
    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        """Do these fixed variables suffice? Past the deadline, only what needs no search is decided."""

    def needed(self, fixed: Mask) -> Mask:
        """Members of a sufficient set that are quickly proved indispensable to it. May miss some."""
        return np.zeros_like(fixed)

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        """Whether no member of a sufficient set can be freed; None if undecided."""
        return is_minimal(self, fixed, deadline)

    def added(self, witness: Floats) -> Ints | None:
        """Where inputs that are no variables may be added, those that a witness needs at 1."""
        return None

    @abstractmethod
    def slopes(self, rival: int) -> Floats:
        """The gradient of a rival's margin at the input. For display and ranking; it proves nothing."""

    @abstractmethod
    def explain(self, deadline: float = inf) -> Reason | None:
        """An AXp, or None if even fixing every variable does not suffice."""


def shrink(system: System, fixed: Mask, order: Ints | None = None, deadline: float = inf) -> Reason:
    """Greedy deletion: free each member of a sufficient set in turn, unless the rest would not suffice.

    Runs of members are tried at once, doubling after a success and halving after a failure. As freeing
    more never helps, the result is that of trying them one by one.
    """
    pending = np.flatnonzero(fixed) if order is None else order[fixed[order]]
    pending = pending[~system.needed(fixed)[pending]]
    minimal, run = True, 1
    while len(pending):
        trial = fixed.copy()
        trial[pending[:run]] = False
        sufficient = system.check(trial, deadline).sufficient
        if sufficient:
            fixed, pending, run = trial, pending[run:], min(2 * run, len(pending))
            pending = pending[~system.needed(fixed)[pending]]
        elif run > 1:
            run //= 2
        else:
            pending, minimal = pending[1:], minimal and sufficient is False
    return Reason(fixed, minimal or None)


def shortest_prefix(system: System, order: Ints, deadline: float = inf) -> tuple[int | None, bool]:
    """The length of the shortest prefix proved sufficient, if any, and whether all shorter are refuted."""
    refuted, proved = -1, len(order) + 1
    for limit in (NO_SEARCH, deadline):
        unproved = refuted
        while proved - unproved > 1:
            count = (unproved + proved) // 2
            fixed = np.zeros(system.n_variables, bool)
            fixed[order[:count]] = True
            sufficient = system.check(fixed, limit).sufficient
            unproved, proved = (unproved, count) if sufficient else (count, proved)
            refuted = count if sufficient is False else refuted
    return proved if proved <= len(order) else None, proved - refuted == 1


def is_minimal(system: System, fixed: Mask, deadline: float = inf) -> bool | None:
    """Whether no member of a sufficient set can be freed, by asking about each; None if undecided."""
    minimal: bool | None = True
    for member in np.flatnonzero(fixed & ~system.needed(fixed)):
        trial = fixed.copy()
        trial[member] = False
        sufficient = system.check(trial, deadline).sufficient
        if sufficient:
            return False
        if sufficient is None:
            minimal = None
    return minimal
