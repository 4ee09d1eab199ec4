"""One target's problem in a linear model."""

import numpy as np

from axsolve.linear.groups import LinearGroups
from axsolve.linear.inequalities import Inequalities
from axsolve.network.inputs import Intervals
from axsolve.numerics.exact import EPSILON, FLOOR, Dyadic, Floats, Ints
from axsolve.problem import rivals_of


class LinearProblem(Inequalities):
    """Adds the exact searches over groups to `Inequalities`, where `check` and `explain` are."""

    @classmethod
    def of_logits(
        cls, weights: Floats, bias: Floats, intervals: Intervals, prediction: int, required: float = 0.0
    ) -> "LinearProblem":
        """The problem that keeps `prediction` ahead in ``logits = x @ weights + bias``."""
        rivals = rivals_of(prediction, len(bias))
        logits = intervals.value @ weights + bias
        reach = np.abs(intervals.value) + intervals.spans() + FLOOR
        magnitude = reach @ (np.abs(weights).max(axis=1) + FLOOR) + np.abs(bias).max()

        def exact(rival: int) -> tuple[Dyadic, Dyadic]:
            row = Dyadic.of(weights[:, prediction]) - Dyadic.of(weights[:, rivals[rival]])
            offset = Dyadic.of(bias[prediction]) - Dyadic.of(bias[rivals[rival]])
            return row, (row * Dyadic.of(intervals.value)).sum() + offset

        return cls(
            weights[:, prediction] - weights.T[rivals],
            logits[prediction] - logits[rivals],
            intervals,
            required,
            2 * EPSILON * (len(weights) + 3) * float(magnitude),
            exact,
        )

    def exact_groups(self, groups: Ints) -> LinearGroups:
        return LinearGroups(self, groups)
