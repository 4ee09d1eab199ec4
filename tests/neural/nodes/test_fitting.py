import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.functional import elu
from torch_geometric.nn import GATConv, GCNConv

from axkit.neural.nodes.fitting import trainer_for

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def awkward(citations):
    """Directed and weighted, with loops, a lone node and dense features."""
    random = np.random.default_rng(1)
    weights = random.random((180, 180)) * (random.random((180, 180)) < 0.02)
    weights[0], weights[:, 0], weights[1, 1] = 0, 0, 2
    return citations.replace(adjacency=weights, features=random.normal(size=(180, 30)))


@pytest.mark.parametrize("name", ["gcn", "gat", "sgc"])
@pytest.mark.parametrize("data", ["citations", "awkward"])
def test_frozen_backbones_agree_with_torch_on_any_part_of_the_graph(name, data, request):
    graph = request.getfixturevalue(data)
    trainer = trainer_for(name, graph, device=CPU, seed=0, epochs=10)
    logits, network = trainer.fit(1e-4).logits(graph), trainer.network
    for nodes in (graph.targets(), np.array([0, 1, 77])):
        assert np.abs(network(network.inputs(graph, nodes)).detach().numpy() - logits[nodes]).max() < 1e-5


@pytest.mark.parametrize("name", ["gcn", "gat"])
def test_backbones_compute_what_pyg_layers_do(awkward, name):
    graph = awkward.replace(adjacency=awkward.adjacency - sparse.diags_array(awkward.adjacency.diagonal()))
    trainer = trainer_for(name, graph, device=CPU, seed=0, epochs=10)
    model, network = trainer.fit(1e-4), trainer.network
    edges = [torch.tensor(np.array(graph.adjacency.nonzero())).long()]
    if name == "gcn":
        layers, activation = (GCNConv(30, 64), GCNConv(64, 3)), torch.relu
        edges.append(torch.tensor(graph.adjacency.data).float())
    else:
        layers, activation = (GATConv(30, 8, 8), GATConv(64, 3)), lambda values: elu(values, 0.2)
        for layer, attention in zip(layers, (network.attention, network.last_attention), strict=True):
            layer.att_src.data, layer.att_dst.data = attention[:, None]
    layers[0].lin.weight.data, layers[0].bias = network.weights.T / network.unit, network.hidden_bias
    layers[1].lin.weight.data, layers[1].bias = network.prototypes.T, network.bias
    logits = layers[1](activation(layers[0](torch.tensor(graph.features.toarray()).float(), *edges)), *edges)
    assert np.abs(logits.detach().numpy() - model.logits(graph)).max() < 1e-5
