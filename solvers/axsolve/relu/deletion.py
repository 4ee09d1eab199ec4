"""Deletion and the test of minimality, when a question may be too hard for the work allowed.

`verify` must be able to repeat whatever `explain` proves, from the set alone. So a set is only ever accepted
on the very search that `check` runs, and is called minimal only by `minimal`, each with no more work than
they get by default.

Unlike `search.deletion`, it ranks the members anew after each success and comes back to undecided ones.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.relu.branching import Effort
from axsolve.relu.decider import Decider, Outcome
from axsolve.relu.sitewise import splits

CHECK_WORK = 1e10  # what `check` and `minimal` may spend with no deadline: a few seconds
_GRACE_WORK = 5e8  # what bisection may spend whatever the deadline
_PATIENCE = 2  # undecided members, before questions are allowed more work
_GROWTH = 8  # how much more
_LEAST_NEED = 0.01  # of its slack: a rival that seems unable to win still breaks ties in the ranking


def explain_work(decider: Decider) -> float:
    """What deletion may spend with no deadline: hundredths of a second for a GCN on a sparse graph."""
    least = 1e9 if splits(decider.circuit) else 6e7
    return min(max(least, 300 * decider.circuit.pass_work), CHECK_WORK)


class Deletion:
    """A sufficient set, and those of its members that a counterexample proves needed."""

    def __init__(self, decider: Decider, fixed: Mask, effort: Effort) -> None:
        self.decider, self.effort, self.needed = decider, effort, np.zeros_like(fixed)
        self._accept(fixed, decider.decide(fixed, Effort(0)))

    def pending(self) -> Mask:
        return self.fixed & ~self.needed

    def _accept(self, fixed: Mask, outcome: Outcome) -> None:
        self.fixed = fixed
        self._cost = np.sum([self._try_singly(r, point) for r, point in enumerate(outcome.points)], axis=0)

    def _try_singly(self, rival: int, point: Floats) -> Floats:
        """Move each pending member alone from a low point. Returns the share of the margin each takes."""
        margin, loss = self.decider.single_moves(rival, point, self.pending())
        self.needed |= self.fixed & (margin - loss < -self.decider.circuit.error)
        self.effort.spent += 2 * self.decider.circuit.pass_work
        return loss / max(margin, self.decider.circuit.error)

    def _queue(self, waiting: Mask) -> Ints:
        members = np.flatnonzero(waiting & self.pending())
        return members[np.argsort(self._cost[members], kind="stable")]

    def _sweep(self, question_work: float, patience: float) -> Iterator[None]:
        """Try the pending members, the cheapest first, in runs that double and halve. Yields on a success."""
        waiting = self.pending()
        run, growth = int(waiting.sum()) // 16 + 1, 2
        while patience and self.effort.left() and len(tried := self._queue(waiting)[:run]):
            trial = self.fixed.copy()
            trial[tried] = False
            with self.effort.part(question_work) as effort:
                outcome = self.decider.decide(trial, effort)
            if outcome.sufficient:
                self._accept(trial, outcome)
                run, growth = growth * len(tried), 2
                yield
            elif len(tried) > 1:
                run, growth = len(tried) // 2, 1
            elif outcome.sufficient is None:
                waiting[tried], run, patience = False, 1, patience - 1
            else:
                self.needed[tried], run = True, 1
                self._try_singly(outcome.winner, outcome.points[outcome.winner] * ~self.fixed)

    def removals(self, most_work: float) -> Iterator[None]:
        """Sweep with ever more work for a question, up to `most_work`."""
        work = explain_work(self.decider) / 4
        while work < most_work:
            yield from self._sweep(work, _PATIENCE)
            work *= _GROWTH
        yield from self._sweep(most_work, inf)


def _ranks(decider: Decider) -> Ints:
    """Each variable's rank by the harm it does alone. Rivals count as in `losses.choose`."""
    score, every = np.zeros(decider.n_variables), np.ones(decider.n_variables, bool)
    for rival, point in enumerate(decider.decide(~every, Effort(0)).points):
        lowest, _ = decider.single_moves(rival, point, ~every)
        slack, loss = decider.single_moves(rival, np.zeros(len(point)), every)
        slack = max(slack, decider.circuit.error)
        need = max(-lowest, _LEAST_NEED * slack)
        score += need / slack * need * need * loss
    return np.argsort(np.argsort(-score, kind="stable"))


def proved_prefix(decider: Decider, deadline: float) -> Mask:
    """A set of the best-ranked variables that linear bounds prove sufficient, by bisection."""
    ranks, too_few, enough = _ranks(decider), -1, decider.n_variables
    no_search = Effort(0)
    while enough - too_few > 1 and (no_search.spent < _GRACE_WORK or now() < deadline):
        count = (too_few + enough) // 2
        if decider.decide(ranks < count, no_search).sufficient:
            enough = count
        else:
            too_few = count
    return ranks < enough
