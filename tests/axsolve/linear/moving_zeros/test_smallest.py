from axsolve.linear.covering.cheapest import cheapest
from tests.axsolve.cases import linear_solver, listed


def test_the_set_suffices_and_the_bound_is_true():
    gaps = []
    for seed in range(15):
        solver = linear_solver(seed, "boolean")
        if solver.pair_problem(0)[0].explain().fixed.any():
            problem, fixed = listed(solver, 0, found := solver.propose_small(0))
            assert problem.check(fixed).sufficient
            assert found.lower_bound <= cheapest(problem).fixed.sum() <= found.size == fixed.sum()
            gaps.append(found.size - found.lower_bound)
    assert len(gaps) > 5 and max(gaps) <= 1
