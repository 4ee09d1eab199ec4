import numpy as np

from axsolve.linear.problem import LinearProblem
from axsolve.network.inputs import Intervals
from axsolve.search.deletion import delete, grow, shortest_prefix, shrink
from tests.axsolve.cases import gate_cases


class Unaided(LinearProblem):
    """A problem with only the one question, as a new form would start."""

    def needed(self, fixed):
        return np.zeros_like(fixed)


def test_deleting_in_runs_equals_deleting_one_by_one():
    for seed in range(30):
        random = np.random.default_rng(seed)
        weights, bias = random.integers(-3, 4, (25, 3)).astype(float), np.array([0.5, 0.25, 0])
        arguments = weights, bias, Intervals.gates(25), int(np.argmax(weights.sum(axis=0) + bias))
        order, expected = random.permutation(25), np.ones(25, bool)
        problem = Unaided.of_logits(*arguments)
        for variable in order:
            expected[variable] = False
            expected[variable] = not problem.check(expected).sufficient
        for form in (problem, LinearProblem.of_logits(*arguments)):
            reason = shrink(form, np.ones(25, bool), order)
            assert (reason.fixed.tolist(), reason.minimal) == (expected.tolist(), True)
            assert form.minimal(reason.fixed)


def test_growing_equals_fixing_one_by_one():
    order = np.arange(7)[::-1]
    for problem, _ in gate_cases():
        expected = np.zeros(7, bool)
        if not problem.check(expected).sufficient:
            found = grow(problem, expected.copy(), order)
            for variable in order:
                expected[variable] = True
                expected[variable] = not problem.check(expected).sufficient
            assert (found.fixed.tolist(), found.minimal) == (expected.tolist(), True)


def test_the_shortest_prefix_equals_brute_force():
    for problem, sets in gate_cases():
        expected = min(count for count in range(8) if np.all(sets == (np.arange(7) < count), axis=1).any())
        assert shortest_prefix(problem, np.arange(7)) == (expected, True)


def test_once_the_effort_is_spent_nothing_more_is_asked_or_called_minimal():
    asked = []
    left, minimal = delete(
        np.ones(100, bool),
        np.arange(100),
        lambda rest: bool(asked.append(rest)),
        np.zeros_like,
        lambda: len(asked) == 3,
    )
    assert (len(asked), left.all(), minimal) == (3, True, None)
