"""Deletion and the test of minimality, when a question may be too hard for the work allowed.

`verify` must be able to repeat whatever `explain` proves, from the set alone. So a set is only ever accepted
on the very search that `check` runs, and is called minimal only by `minimal`, each with no more work than
they get by default.
"""

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from axsolve.exact import Floats, Ints, Mask
from axsolve.relu.search import Effort
from axsolve.system import Reason

if TYPE_CHECKING:
    from axsolve.relu.system import Outcome, ReluSystem

#: Work is counted in multiplications, so that results do not depend on the clock.
CHECK_WORK = 1e10  # `check` or `minimal` with no deadline: a few seconds
_EXPLAIN_WORK = 1e8  # deletion with no deadline
_QUESTION_WORKS = (1e7, 1e8, 1e9, CHECK_WORK)  # for one member: the easy ones are settled first


class _Deletion:
    """A sufficient set, and those of its members that a counterexample proves needed."""

    def __init__(self, system: "ReluSystem", fixed: Mask, effort: Effort) -> None:
        self.system, self.effort = system, effort
        self.needed, self._cost = np.zeros_like(fixed), np.zeros(len(fixed))
        self._accept(fixed, system.decide(fixed, Effort(0)))

    def pending(self) -> Mask:
        return self.fixed & ~self.needed

    def _accept(self, fixed: Mask, outcome: "Outcome") -> None:
        self.fixed = fixed
        self._cost = sum(self._try_singly(*low_point) for low_point in enumerate(outcome.points))

    def _try_singly(self, rival: int, point: Floats) -> Floats:
        """Move each pending member alone from a low point. Returns the share of the margin that each takes."""
        margin, loss = self.system.single_moves(rival, point, self.pending())
        self.needed |= self.fixed & (margin - loss < -self.system.circuit.error)
        self.effort.spent += 3 * self.system.pass_work
        return loss / max(margin, self.system.circuit.error)

    def _queue(self, waiting: Mask) -> Ints:
        members = np.flatnonzero(waiting & self.pending())
        return members[np.argsort(self._cost[members], kind="stable")]

    def sweep(self, question_work: float) -> Iterator[Mask]:
        """Try to free each pending member, the cheapest first, and yield each smaller sufficient set.

        Runs of members are tried at once, doubling after a success and halving after a failure.
        """
        waiting, run = self.pending(), 1
        while len(tried := self._queue(waiting)[:run]) and self.effort.left():
            trial = self.fixed.copy()
            trial[tried] = False
            with self.effort.part(question_work) as effort:
                outcome = self.system.decide(trial, effort)
            if outcome.answer.sufficient:
                self._accept(trial, outcome)
                run *= 2
                yield trial
            elif len(tried) > 1:
                run = len(tried) // 2
            else:
                waiting[tried] = False
                if outcome.answer.sufficient is False:
                    self.needed[tried] = True
                    self._try_singly(outcome.rival, np.where(self.fixed, 0.0, outcome.points[outcome.rival]))


def needed(system: "ReluSystem", fixed: Mask) -> Mask:
    """The members that break an inequality by moving alone from a rival's low point."""
    return _Deletion(system, fixed, Effort(0)).needed


def minimal(system: "ReluSystem", fixed: Mask, effort: Effort) -> bool | None:
    """Whether no member of a sufficient set can be freed; None if undecided."""
    deletion = _Deletion(system, fixed, effort)
    for work in (*_QUESTION_WORKS, inf):
        if next(deletion.sweep(work), None) is not None:
            return False
    return None if deletion.pending().any() else True


def _ranking(system: "ReluSystem", free: "Outcome") -> Ints:
    """The variables, the most harmful first, to the rivals that win most easily when all are free."""
    score, every = np.zeros(system.n_variables), np.ones(system.n_variables, bool)
    for rival, point in enumerate(free.points):
        lowest, _ = system.single_moves(rival, point, ~every)
        slack, loss = system.single_moves(rival, np.zeros(len(point)), every)
        score += (max(-lowest, 0.0) ** 3 / max(slack, system.circuit.error) + 1e-9) * loss
    return np.argsort(-score, kind="stable")


def _prefix(system: "ReluSystem", deadline: float) -> Mask:
    """A sufficient set made of the best-ranked variables, by bisection."""
    nothing = np.zeros(system.n_variables, bool)
    ranks = np.argsort(_ranking(system, system.decide(nothing, Effort(0))))
    too_few, enough = -1, system.n_variables
    while enough - too_few > 1:
        count = (too_few + enough) // 2
        if system.decide(ranks < count, Effort(_QUESTION_WORKS[0], deadline)).answer.sufficient:
            enough = count
        else:
            too_few = count
    return ranks < enough


def explain(system: "ReluSystem", deadline: float) -> Reason | None:
    """A proved sufficient set. A deadline buys harder questions, until the set is proved minimal."""
    if not system.decide(np.ones(system.n_variables, bool), Effort(0)).answer.sufficient:
        return None
    timed = deadline < inf
    deletion = _Deletion(system, _prefix(system, deadline), Effort(inf if timed else _EXPLAIN_WORK, deadline))
    for work in _QUESTION_WORKS if timed else _QUESTION_WORKS[:2]:
        for _ in deletion.sweep(work):
            pass
    if deletion.pending().any():
        return Reason(deletion.fixed, None)
    return Reason(
        deletion.fixed,
        minimal(system, deletion.fixed, Effort(CHECK_WORK if timed else _EXPLAIN_WORK, deadline)) or None,
    )
