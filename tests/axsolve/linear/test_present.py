import numpy as np
import pytest

import axkit
from axkit.problems.posing import pose
from tests.axsolve.cases import assert_blocks_give_axps, listed


def test_the_kernels_agree_with_the_listed_problem():
    assert_blocks_give_axps("present")


@pytest.mark.parametrize("classes", [2, 8, 9, 17])
@pytest.mark.parametrize("signed", [False, True])
def test_long_sets_against_any_number_of_classes(classes, signed):
    random = np.random.default_rng(classes)
    features = random.uniform(-signed, 1, (30, 400)) * (random.random((30, 400)) < 0.7)
    graph = axkit.Graph(random.random((30, 30)) < 0.2, features)
    model = axkit.LinearModel(random.normal(size=(400, classes)), [1, -0.5 if signed else 0.5, 2])
    solver, targets = pose(model, graph, "present").solver, np.arange(30)
    sets, proved = solver.explain_in_floats(targets)
    assert proved.all() and sets.sizes.max() > 512
    for target, worst in enumerate(solver.confirm(targets, sets)):
        problem, fixed = listed(solver, target, sets[target])
        assert np.array_equal(problem.needed(fixed), fixed) and fixed.sum() == sets.sizes[target]
        assert problem.check(fixed)[:2] == (True, pytest.approx(worst, abs=1e-9))
