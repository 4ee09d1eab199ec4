"""Every layer, against PyG itself, on the data and on subgraphs."""

import copy

import numpy as np
import pytest
import torch
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.transforms import NormalizeFeatures
from torch_geometric.utils import to_undirected

import axkit
from axkit import Graph, InputError, from_pyg
from axkit.problems.domains import Edges, Present
from axkit.problems.rounding import default_margin
from tests.support.pyg_cases import NETWORKS, gcn, output_of, randomised
from tests.support.pyg_models import as_data

QUIRKS = ("self loops", "duplicate edges", "weighted, once", "sparse adj_t")  # all but the first are directed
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


@pytest.mark.parametrize("kind", [gnn.GCN, gnn.GraphSAGE, gnn.GAT, gnn.GIN])
def test_the_default_margin_covers_the_rounding_at_a_hub(kind):
    torch.manual_seed(0)
    leaves, module = torch.arange(1, 3000), kind(6, 8, 3, 3).eval()
    data = Data(x=torch.full((3000, 6), 100.1), edge_index=torch.stack([leaves, 0 * leaves]))
    model, graph = from_pyg(module, data), Graph.from_pyg(data)
    margin = min(default_margin(model, graph, domain) for domain in (Edges(), Present()))
    for count in (2999, 1000, 1):
        rest = Data(data.x, data.edge_index[:, :count])
        error = np.abs(model.logits(Graph.from_pyg(rest)) - output_of(module, rest).numpy()).max()
        assert 0 < 2 * error < margin < 0.01 * np.abs(model.logits(graph)).max()


def test_rules_students_and_proofs_come_from_a_frozen_network(citations):
    torch.manual_seed(0)
    module, data = gnn.GraphSAGE(citations.n_features, 4, 2, 3).eval(), as_data(citations)
    model = from_pyg(module, citations)
    assert len(axkit.extract_rules(model, citations, max_rules=3))
    assert axkit.distill(model, citations).notes["teacher"]["agreement"] > 0.5
    for axp in axkit.explain(model, citations, range(5), domain="edges"):
        kept = to_undirected(torch.tensor(axp.edges.T).long())
        assert module(data.x, kept)[axp.target].argmax() == axp.prediction


def test_normalised_features_are_part_of_the_model(data):
    module, graph = randomised(gcn(6, 3)), Graph.from_pyg(data)
    model = from_pyg(module, data, normalize_features=True)
    for x in (data.x, data.x * (torch.rand(14, 6) < 0.5)):
        expected = output_of(module, NormalizeFeatures()(Data(x, data.edge_index)))
        np.testing.assert_allclose(model.logits(graph.replace(features=x.numpy())), expected, atol=1e-5)
    assert (
        "normalised again after a change" in axkit.explain(model, graph, [0], domain="present")[0].describe()
    )
    with pytest.raises(InputError, match="already sum to 1"):
        from_pyg(module, NormalizeFeatures()(data), normalize_features=True)
    with pytest.raises(InputError, match="row-normalised"):
        model.predict(Graph.from_pyg(NormalizeFeatures()(data)))
    with pytest.raises(InputError, match="subtract the least"):
        from_pyg(module, Data(data.x - 1, data.edge_index), normalize_features=True)
