import numpy as np
import pytest

from axsolve.linear.additions import AdditionsSolver
from axsolve.problem import rivals_of
from tests.axsolve.cases import linear_solver


def test_each_slack_loses_its_worst_additions():
    for seed in range(10):
        plain = linear_solver(seed, "present")
        adding = AdditionsSolver(plain.layer, plain.operator, plain.inputs, 0.0, 2)
        (nodes, weight), weights, prediction = (
            plain.walker.field(0),
            plain.layer.weights,
            plain.predictions[0],
        )
        absent, lost = plain.inputs.matrix[nodes].toarray() == 0, []
        for rival in rivals_of(prediction, weights.shape[1]):
            harms = np.outer(weight, weights[:, rival] - weights[:, prediction])[absent]
            lost.append(np.sort(harms.clip(0))[-2:].sum())
        assert adding.pair_problem(0)[0].slack == pytest.approx(plain.pair_problem(0)[0].slack - lost)
