import numpy as np

from axsolve.search.groups import FIXED, FREE, GroupedProblem
from tests.axsolve.cases import changes, gate_cases, minimal_among, one_by_one


def test_a_group_fixes_all_its_variables():
    problem, _ = next(gate_cases())
    grouped = GroupedProblem(problem, np.array([0, 1, FIXED, 0, FREE, 1, 1]), problem.slack)
    assert grouped.spread(np.array([True, False])).tolist() == [1, 0, 1, 1, 0, 0, 0]


def test_reasons_and_changes_are_minimal():
    for problem, sets in gate_cases():
        grouped, least = one_by_one(problem, exact=False), minimal_among(changes(problem))
        assert tuple(grouped.explain().fixed) in minimal_among(sets)
        change = grouped.cheapest_change(np.ones(7))
        assert tuple(~change.fixed) in least if least else change.exists is False
