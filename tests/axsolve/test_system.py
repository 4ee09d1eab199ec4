import numpy as np

from axsolve.linear import LinearSystem
from axsolve.system import Intervals, is_minimal, shrink


class Unaided(LinearSystem):
    """A system with only the one question, as a new form would start."""

    def needed(self, fixed):
        return np.zeros_like(fixed)


def test_deleting_in_runs_equals_deleting_one_by_one():
    for seed in range(30):
        random = np.random.default_rng(seed)
        weights, bias = random.integers(-3, 4, (25, 3)).astype(float), np.array([0.5, 0.25, 0])
        arguments = weights, bias, Intervals.gates(25), int(np.argmax(weights.sum(axis=0) + bias))
        order, expected = random.permutation(25), np.ones(25, bool)
        system = Unaided.of_logits(*arguments)
        for variable in order:
            expected[variable] = False
            expected[variable] = not system.check(expected).sufficient
        for form in (system, LinearSystem.of_logits(*arguments)):
            reason = shrink(form, np.ones(25, bool), order)
            assert (reason.fixed.tolist(), reason.minimal) == (expected.tolist(), True)
            assert is_minimal(form, reason.fixed)
