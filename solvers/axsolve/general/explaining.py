"""Finding a small sufficient set when a proof is dear and a counterexample is cheap.

Explanations are small, so deleting from the whole field would ask many hard questions. Instead a set grows
from counterexamples until none is found, is trimmed in the same way, and only then is proved. If that proof
is out of reach, what most loosens the bounds is fixed too, and deletion takes back what it can.
"""

from collections.abc import Callable
from math import inf

import numpy as np

from axsolve.general.decider import Deciding, Outcome
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Found
from axsolve.search.deletion import delete

CHECK_WORK = 5e9  # what one question gets with no deadline: a few seconds. No step here allows more.
EXPLAIN_WORK = 8e8  # what one target gets with no deadline
_FIRST_WORK = EXPLAIN_WORK / 4  # for the proof of the guess
_QUESTION_WORK = EXPLAIN_WORK / 24  # for each later one
GRACE = 0.5  # seconds past a deadline for questions that need no search; at a hub even those are slow
_FEW = 2  # members that are as quickly asked about as tried singly


class Witnesses:
    """The sets that counterexamples move. One refutes every set that it does not touch."""

    def __init__(self, count: int) -> None:
        self.count, self._n_sets = count, 0
        self._members: Ints = np.zeros(0, np.int64)
        self._owners: Ints = np.zeros(0, np.int64)

    def add(self, moved: Mask) -> None:
        members = np.flatnonzero(moved)
        self._members = np.append(self._members, members)
        self._owners = np.append(self._owners, np.full(len(members), self._n_sets))
        self._n_sets += 1

    def _hits(self, fixed: Mask) -> Ints:
        return np.bincount(self._owners[fixed[self._members]], minlength=self._n_sets)

    def refute(self, fixed: Mask) -> bool:
        return not self._hits(fixed).all()

    def needed(self, fixed: Mask) -> Mask:
        """The members that are alone in touching some witness."""
        alone = self._members[self._hits(fixed)[self._owners] == 1]
        return fixed & (np.bincount(alone, minlength=self.count) > 0)


class Explainer:
    """One search, over groups: `spread` fixes the decider's variables, and `summed` scores the groups."""

    def __init__(
        self,
        decider: Deciding,
        costs: Floats,
        spread: Callable[[Mask], Mask],
        summed: Callable[[Floats], Floats],
        deadline: float,
    ) -> None:
        self.decider, self.costs, self.spread, self.summed, self.deadline = (
            decider,
            costs,
            spread,
            summed,
            deadline,
        )
        self.witnesses, self._start = Witnesses(len(costs)), decider.spent
        self._harm = -np.arange(len(costs), dtype=float)  # until it is measured, the furthest count least
        self._limit = EXPLAIN_WORK if deadline == inf else inf
        self._overdue = max(deadline, now()) + GRACE

    def _left(self, share: float = 1.0) -> bool:
        return self.decider.spent - self._start < share * self._limit and now() < self.deadline

    def _ask(self, fixed: Mask, work: float) -> Outcome:
        outcome = self.decider.decide(self.spread(fixed), work, self.deadline)
        scores = np.where(fixed, 0, self.summed(outcome.scores))
        if outcome.sufficient is False:
            self.witnesses.add(scores > 0)
        elif outcome.point is not None and fixed.sum() > _FEW and (work == 0 or outcome.sufficient):
            self._try_singly(fixed, outcome.point)
        return outcome._replace(scores=scores / self.costs)

    def _try_singly(self, fixed: Mask, worst: Floats) -> None:
        """Move each member alone from the worst known point. That gives a witness, or measures its harm."""
        decider, chosen = self.decider, self.spread(fixed & ~self.witnesses.needed(fixed))
        leads = decider.single_moves(worst, chosen, _QUESTION_WORK)[1]
        leads = np.delete(leads, decider.prediction, axis=1).min(axis=1)
        moved = (worst != decider.intervals.value) * 1.0
        for variable in np.flatnonzero(leads[:-1] <= decider.required):
            self.witnesses.add(self.summed(moved + (np.arange(len(moved)) == variable)) > 0)
        self._harm = self.summed(np.where(leads[:-1] < inf, leads[-1] - leads[:-1], 0))

    def _grown(self, fixed: Mask, outcome: Outcome, count: int) -> Mask:
        """With the best-scored variables; of a witness, only ones that it moves. Once overdue, with all."""
        if now() > self._overdue:
            return np.ones_like(fixed)
        useful = outcome.scores > 0 if outcome.sufficient is False else ~fixed
        best = np.argsort(np.where(useful, -outcome.scores, inf), kind="stable")[: min(count, useful.sum())]
        return fixed | (np.bincount(best, minlength=len(fixed)) > 0)

    def _unrefuted(self, fixed: Mask, work: float) -> tuple[Mask, Outcome]:
        """Grow a set until this much work does not refute it, faster once the effort is spent."""
        while (outcome := self._ask(fixed, work)).sufficient is False and outcome.scores.any():
            fixed = self._grown(fixed, outcome, 1 + int(fixed.sum()) // (12 if self._left(0.5) else 1))
            work = work * self._left()
        return fixed, outcome

    def _trimmed(self, fixed: Mask, work: float, share: float, on_trust: bool) -> Mask:
        """Deletion, the dearest and furthest first. On trust, what is not refuted counts as proved."""

        def holds(rest: Mask) -> bool | None:
            if self.witnesses.refute(rest):
                return False
            sufficient = self._ask(rest, work).sufficient
            return sufficient is not False if on_trust else sufficient

        order = np.argsort(self._harm / self.costs, kind="stable")
        return delete(fixed, order, holds, self.witnesses.needed, lambda: not self._left(share))[0]

    def guess(self) -> Mask:
        """A set that no attack refutes, and that has no such subset. Nothing about it is proved."""
        return self._trimmed(self._unrefuted(np.zeros(len(self.costs), bool), 0)[0], 0, 0.4, True)

    def _proved(self, fixed: Mask) -> Mask | Found:
        """A proved superset."""
        fixed, outcome = self._unrefuted(fixed, _FIRST_WORK)
        more = 1
        while outcome.sufficient is None and not fixed.all():
            fixed = self._grown(fixed, outcome, more + int(fixed.sum()) // 16)
            fixed, outcome = self._unrefuted(fixed, _QUESTION_WORK * self._left(0.7))
            more *= 2 if self._left() else 16
        return fixed if outcome.sufficient else IMPOSSIBLE if outcome.sufficient is False else UNDECIDED

    def explain(self) -> Found:
        """A deadline buys harder questions, until the set is proved minimal."""
        fixed = self._proved(self.guess())
        if isinstance(fixed, Found):
            return fixed
        work = _QUESTION_WORK
        while True:
            fixed = self._trimmed(fixed, work, 1.0, False)
            minimal = np.array_equal(self.witnesses.needed(fixed), fixed)
            if minimal or not self._left() or work >= CHECK_WORK / 2:
                bound = float(self.costs.min()) if minimal and fixed.any() else 0.0
                return Found(fixed, minimal or None, bound, minimal)
            work = min(4 * work, CHECK_WORK / 2)
