"""Every layer, against PyG itself, on the data and on subgraphs."""

import copy

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.transforms import NormalizeFeatures

from axkit import Graph, InputError, from_pyg
from tests.support.pyg_cases import NETWORKS, gcn, output_of, randomised

QUIRKS = ("directed", "self loops", "duplicate edges", "weighted, once", "sparse adj_t")
REFUSED = {("Cheb", quirk): "undirected graph" for quirk in QUIRKS if quirk != "self loops"} | {
    (name, "sparse adj_t"): "fails on these data|away from"
    for name in NETWORKS
    if "max" in name or "Sequential" in name or "reversed" in name or "Cheb" in name
}


@pytest.mark.parametrize("name", NETWORKS)
def test_logits_match(name, graphs):
    module, looped = randomised(NETWORKS[name](6, 3)), graphs["self loops"]
    graphs["weighted, once"] = copy.copy(looped).update({"edge_weight": 0.5 + torch.rand(looped.num_edges)})
    for quirk in QUIRKS:
        data = graphs[quirk]
        expected = lambda data: output_of(copy.deepcopy(module), data)  # noqa: E731
        if cause := REFUSED.get((name, quirk)):
            with pytest.raises(InputError, match=cause):
                from_pyg(module, data)
        elif "weighted" in quirk and torch.equal(expected(data), expected(looped)):
            with pytest.raises(InputError, match=r"not given data\.edge_weight"):
                from_pyg(module, data)
        else:
            model = from_pyg(module, data)
            assert model.kind == "network"
            np.testing.assert_allclose(
                model.logits(Graph.from_pyg(data)), expected(data), atol=2e-5, rtol=1e-5
            )


@pytest.mark.parametrize(
    ("name", "quirk", "cause"),
    [
        ("SAGE", "duplicate loops", "several self loops"),
        ("GraphConv, mean", "weighted", "repeated edges"),
        ("some layers weighted", "weighted", "repeated edges"),
        ("some layers weighted", "loops of weight 0", "weight 0"),
        ("Cheb, reversed", "negative weights", "negative"),
    ],
)
def test_edges_that_a_graph_cannot_tell_apart_are_refused(name, quirk, cause, graphs):
    with pytest.raises(InputError, match=cause):
        from_pyg(NETWORKS[name](6, 3), graphs[quirk])


def test_normalised_features_are_part_of_the_model(data):
    module, graph = randomised(gcn(6, 3)), Graph.from_pyg(data)
    model = from_pyg(module, data, normalize_features=True)
    for x in (data.x, data.x * (torch.rand(14, 6) < 0.5)):
        expected = output_of(module, NormalizeFeatures()(Data(x, data.edge_index)))
        np.testing.assert_allclose(model.logits(graph.replace(features=x.numpy())), expected, atol=1e-5)
    with pytest.raises(InputError, match="already sum to 1"):
        from_pyg(module, NormalizeFeatures()(data), normalize_features=True)
    with pytest.raises(InputError, match="row-normalised"):
        model.predict(Graph.from_pyg(NormalizeFeatures()(data)))
    with pytest.raises(InputError, match="subtract the least"):
        from_pyg(module, Data(data.x - 1, data.edge_index), normalize_features=True)
