import numpy as np
import pytest

from axsolve.linear.problem import LinearProblem
from axsolve.network.inputs import Intervals
from tests.axsolve.cases import all_sets


def test_the_worst_margin_is_that_of_the_worst_corner():
    random = np.random.default_rng(0)
    weights, bias, value = random.normal(size=(5, 3)), random.normal(size=3), random.normal(size=5)
    problem = LinearProblem.of_logits(weights, bias, Intervals(value, value - 1, value + 2), 0)
    logits = (value - 1 + 3 * all_sets(5)) @ weights + bias
    assert problem.check(np.zeros(5, bool)).worst_margin == pytest.approx(
        (logits[:, :1] - logits[:, 1:]).min()
    )
