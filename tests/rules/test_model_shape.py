import numpy as np
import pytest

import axkit
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axkit.rules.model_shape import linear_weights, near_definition
from axsolve.network.network import Network
from axsolve.network.operations import activation
from axsolve.network.propagation import Propagation
from tests.support.rule_cases import path_graph

SUMS = Propagation(normalize=False)


def test_one_layer_and_two_give_their_own_hop_weights():
    linear = axkit.LinearModel(np.eye(2), [1, -2, 3], propagation=SUMS)
    relu = ReluModel(checked_layer(np.eye(2), [1, 2]), checked_layer(np.eye(2), [0, 3]), propagation=SUMS)
    assert near_definition(linear, path_graph()) == (SUMS, (1, -2, 3))
    assert near_definition(relu, path_graph()) == (SUMS, (0, 3, 6))
    assert (linear_weights(linear).tolist(), linear_weights(relu)) == ([[1, 0], [0, 1]], None)


@pytest.mark.parametrize(("weight", "propagation"), [(1, Propagation()), (-1, SUMS)])
def test_any_other_network_gets_a_plain_average(weight, propagation):
    model, graph = axkit.LinearModel(np.eye(2), [1, -2, 3], propagation=SUMS), path_graph()
    vars(model)["network"] = Network(activation(model.network.output, "relu"))  # as no stored kind has
    assert near_definition(model, graph.replace(adjacency=graph.adjacency * weight)) == (
        propagation,
        (0, 0, 1),
    )
    assert linear_weights(model) is None
