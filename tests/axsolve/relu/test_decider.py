from axkit.problems.posing import pose
from axsolve.relu.branching import Effort
from tests.axsolve.cases import wide_case


def test_effort_only_cuts_a_search_short():
    model, graph = wide_case(1, n_features=12)
    problem = pose(model, graph).problem(0)[0]
    fixed = problem.explain().fixed
    verdicts = [problem.decide(fixed, Effort(work)).sufficient for work in (0, 1e5, 1e6, 1e7, 1e10)]
    assert verdicts[0] is None and verdicts[-1]
    assert verdicts == sorted(verdicts, key=bool)
