import numpy as np
import pytest

from axkit.problems.posing import pose
from axsolve.relu.circuit import output, preactivations
from tests.axsolve.cases import wide_case
from tests.support.relu_milp import Milp


def test_the_circuit_gives_the_margins_of_the_model_at_any_point():
    model, graph = wide_case(0)
    (problem, pairs), prediction = pose(model, graph).problem(0), model.predict(graph)[0]
    point, features = -np.random.default_rng(0).random(len(pairs)), graph.features.toarray()
    features[tuple(pairs.rows.T)] += point
    z = preactivations(problem.circuit, point)
    margins = [offset + output(gains, z) for gains, offset in problem.rivals]
    assert min(margins) == pytest.approx(Milp(model, graph).margin(0, prediction, features))
