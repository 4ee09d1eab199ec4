import numpy as np
import pytest
import torch

from axkit.neural.matcha.fitting import GPRNetwork
from axkit.neural.training.loop import seeded

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def awkward(citations):
    """Directed and weighted, with loops, a lone node and dense features."""
    random = np.random.default_rng(1)
    weights = random.random((180, 180)) * (random.random((180, 180)) < 0.02)
    weights[0], weights[:, 0], weights[1, 1] = 0, 0, 2
    return citations.replace(adjacency=weights, features=random.normal(size=(180, 30)))


@pytest.mark.parametrize("relu", [False, True])
def test_frozen_gpr_agrees_with_torch(awkward, relu):
    with seeded(0, CPU):
        network = GPRNetwork(30, 3, 8, 9, relu, 0.5)
        inputs = network.inputs(awkward)
        network(inputs)  # moves the BatchNorm statistics
        for parameter in (network.hop_weights, *network.norm.parameters()):
            parameter.data.uniform_(-1, 1)
    assert np.abs(network.eval()(inputs).detach().numpy() - network.frozen().logits(awkward)).max() < 1e-5
