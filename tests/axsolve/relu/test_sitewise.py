import numpy as np

import axkit
from tests.support.relu_cases import random_relu


def test_a_hidden_layer_without_hops_is_solved_node_by_node():
    random = np.random.default_rng(0)
    graph = axkit.Graph(random.random((25, 25)) < 0.15, random.random((25, 12)) < 0.4)
    model = random_relu(random, 12, units=12, hops=(0, 6))  # 300 units: too many to branch on together
    for found in axkit.explain(model, graph, range(3)):
        verdict = axkit.verify(model, graph, found.target, found)
        assert found.minimal and verdict.sufficient and verdict.minimal
