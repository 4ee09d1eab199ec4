"""One target's problem in a model with one ReLU layer."""

from math import inf

import numpy as np

from axsolve.numerics.exact import Floats, Mask
from axsolve.problem import IMPOSSIBLE, Answer, Found, Problem
from axsolve.relu.branching import Effort
from axsolve.relu.circuit import gradient
from axsolve.relu.decider import Decider
from axsolve.relu.deletion import CHECK_WORK, Deletion, explain_work, proved_prefix

_ENDLESS = 1e15  # days of work


class ReluProblem(Decider, Problem):
    """`Decider.decide` answers each question. With no deadline, it gives up after `CHECK_WORK`."""

    def _effort(self, deadline: float) -> Effort:
        return Effort(CHECK_WORK if deadline == inf else inf, deadline)

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        sufficient, bounds, points, winner = self.decide(fixed, self._effort(deadline))
        witness = self._values(points[winner]) if sufficient is False else None
        return Answer(sufficient, min(bounds) + self.required, witness)

    def needed(self, fixed: Mask) -> Mask:
        """The members that break an inequality by moving alone from a rival's low point."""
        return Deletion(self, fixed, Effort(0)).needed

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        return self._minimal(fixed, self._effort(deadline))

    def _minimal(self, fixed: Mask, effort: Effort) -> bool | None:
        deletion = Deletion(self, fixed, effort)
        for _ in deletion.removals(_ENDLESS):
            return False
        return None if deletion.pending().any() else True

    def slopes(self, rival: int) -> Floats:
        return gradient(self.circuit, self.rivals[rival].gains * (self.circuit.z > 0))

    def explain(self, deadline: float = inf) -> Found:
        """A proved sufficient set. A deadline buys harder questions, until the set is proved minimal."""
        if not self.decide(np.ones(self.n_variables, bool), Effort(0)).sufficient:
            return IMPOSSIBLE
        timed = deadline < inf
        most = CHECK_WORK if timed else explain_work(self)
        deletion = Deletion(self, proved_prefix(self, deadline), Effort(inf if timed else most, deadline))
        for _ in deletion.removals(most):
            pass
        proved = not deletion.pending().any() and self._minimal(deletion.fixed, Effort(most, deadline))
        return Found(deletion.fixed, proved or None)
