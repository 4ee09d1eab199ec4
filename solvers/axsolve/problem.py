"""The one question that every solver answers: do these fixed variables suffice?

A problem has one inequality per rival class, ``margin > required``, over variables that each range over an
interval. A set of fixed variables is *sufficient* if every inequality holds however the others move. A
sufficient set with no sufficient proper subset is an *abductive explanation* (AXp; Ignatiev, Narodytska and
Marques-Silva, AAAI 2019).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from axsolve.network.inputs import Intervals
from axsolve.network.inputs import LimitError as LimitError
from axsolve.numerics.exact import Floats, Ints, Mask


class Answer(NamedTuple):
    """Whether some fixed variables suffice."""

    sufficient: bool | None  # None: undecided in the time given
    worst_margin: float  # the least margin over any rival, or a lower bound on it
    witness: Floats | None = None  # if refuted, a value for every variable that breaks an inequality


class Found(NamedTuple):
    """What a search found: a sufficient set or, in a search for a change, what the change leaves fixed."""

    fixed: Mask
    minimal: bool | None  # None: not proved either way
    lower_bound: float = 0.0  # on the cost of any such set or change
    finished: bool = True  # whether more time would change nothing
    exists: bool | None = True  # False: proved impossible. None: undecided. `fixed` then means nothing.
    proof: Sequence[Any] = ()  # of the lower bound, if asked for

    def __bool__(self) -> bool:
        return self.exists is True


IMPOSSIBLE = Found(np.zeros(0, bool), False, exists=False)
UNDECIDED = IMPOSSIBLE._replace(exists=None, finished=False)


def rivals_of(prediction: int, n_classes: int) -> Ints:
    """The class of each inequality."""
    return np.delete(np.arange(n_classes), prediction)


class Problem(ABC):
    """One target's inequalities. A new form supplies `check`, `slopes` and `explain`."""

    n_variables: int
    intervals: Intervals

    @abstractmethod
    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        """Do these fixed variables suffice? Past the deadline, only what needs no search is decided."""

    def gives_up(self, deadline: float) -> bool:
        """Whether every further `check` with this deadline would be left undecided."""
        return False

    def needed(self, fixed: Mask) -> Mask:
        """Members of a sufficient set that are quickly proved indispensable to it. May miss some."""
        return np.zeros_like(fixed)

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        """Whether no member of a sufficient set can be freed; None if undecided."""
        minimal: bool | None = True
        for member in np.flatnonzero(fixed & ~self.needed(fixed)):
            trial = fixed.copy()
            trial[member] = False
            sufficient = self.check(trial, deadline).sufficient
            if sufficient:
                return False
            if sufficient is None:
                minimal = None
        return minimal

    def exact_groups(self, groups: Ints) -> Any:
        """A `search.groups.GroupedProblem` whose searches are exact, if this form has one. Else None."""
        return None

    def spared(self, witness: Floats) -> Floats:
        """A witness that changes no more than it must, where this form can find one."""
        return witness

    def added(self, witness: Floats) -> Ints | None:
        """Where inputs that are no variables may be added, those that a witness needs at 1."""
        return None

    @abstractmethod
    def slopes(self, rival: int) -> Floats:
        """The gradient of a rival's margin at the input. For display and ranking; it proves nothing."""

    @abstractmethod
    def explain(self, deadline: float = inf) -> Found:
        """An AXp, or IMPOSSIBLE if even fixing every variable does not suffice."""
