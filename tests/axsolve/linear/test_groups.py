from math import inf

import numpy as np

from axsolve.search.groups import FIXED, GroupedProblem
from tests.axsolve.cases import all_sets, changes, gate_cases


def test_the_cheapest_reason_and_change_equal_brute_force():
    groups, costs = np.array([0, 1, 2, 3, 0, FIXED, 1]), np.array([3.0, 1, 2, 5])
    for problem, _ in gate_cases():
        exact, plain = problem.exact_groups(groups), GroupedProblem(problem, groups, problem.slack)
        least = min(costs @ fixed for fixed in all_sets(4) if plain.check(fixed).sufficient)
        assert costs @ exact.cheapest_reason(costs).fixed == least
        change = exact.cheapest_change(costs)
        assert (costs @ ~change.fixed if change else inf) == min(changes(plain) @ costs, default=inf)
