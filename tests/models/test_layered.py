import numpy as np
import pytest

import axkit
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axsolve.network.propagation import Propagation


@pytest.mark.parametrize("rectified", [False, True])
def test_the_network_is_the_models_function_and_cannot_change(rectified):
    random, rule = np.random.default_rng(0), Propagation(loops="fill", reverse=True)
    graph = axkit.Graph(random.random((6, 6)) < 0.4, random.normal(size=(6, 3)))
    layers = [checked_layer(*map(random.standard_normal, [(3, 3), 3, (3, 3)])) for _ in range(1 + rectified)]
    model = (ReluModel if rectified else axkit.LinearModel).from_layers(layers, propagation=rule)
    assert np.array_equal(model.network.forward(graph.adjacency, graph.features), model.logits(graph))
    assert model.hops == 2 * len(layers)
    with pytest.raises(ValueError, match="read-only"):
        model.network.output.hop_weights[0] = 1
