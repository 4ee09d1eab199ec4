"""Edge and node masks, to PyG and from it."""

import numpy as np
import pytest

import axkit

torch = pytest.importorskip("torch")
from torch_geometric.data import Data  # noqa: E402
from torch_geometric.explain import Explainer, Explanation, fidelity  # noqa: E402
from torch_geometric.nn import GraphSAGE  # noqa: E402

CONFIG = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}


@pytest.fixture(scope="module")
def case():
    """A symmetric graph whose edge_index is shuffled, and the node that needs the most edges."""
    torch.manual_seed(0)
    ends = torch.triu_indices(9, 9, 1)[:, torch.randperm(36)[:13]]
    data = Data(x=3 * torch.randn(9, 4), edge_index=torch.cat([ends, ends.flip(0)], 1)[:, torch.randperm(26)])
    module = GraphSAGE(4, 8, 2, 3).eval()
    model = axkit.from_pyg(module, data)
    found = axkit.explain(model, data, domain="edges")
    assert found.sizes.max() > 0
    return module, model, data, found[found.sizes.argmax()]


@pytest.mark.parametrize("domain", [None, "nodes"])
def test_the_explainers_masks_hold_on_the_module_and_suit_pyg(case, domain, tmp_path):
    module, model, data, axp = case
    types = {"edge_mask_type": "object", "node_mask_type": domain and "object"}
    explainer = Explainer(module, axkit.AXpExplainer(domain=domain), "model", CONFIG, **types)
    explanation = explainer(data.x, data.edge_index, index=axp.target)
    kept = data.edge_index[:, explanation.edge_mask > 0]
    assert 0 < kept.shape[1] < 26 and module(data.x, kept)[axp.target].argmax() == axp.prediction
    verdict = axkit.verify(model, data, axp.target, explanation)
    assert verdict.minimal and verdict.domain == (domain or "edges")
    assert fidelity(explainer, explanation) == fidelity(explainer, explanation.axps[axp.target].to_pyg())
    explanation.visualize_graph(str(tmp_path / "graph.png"), backend="networkx")


def test_a_mask_follows_the_users_edge_index_and_keeps_either_direction(case):
    module, model, data, axp = case
    mask = axp.to_pyg().edge_mask
    assert data.edge_index.T[mask > 0].sort().values.unique(dim=0).tolist() == axp.edges.tolist()
    one_way = mask * (data.edge_index[0] > data.edge_index[1])
    flipped = Explanation(edge_mask=one_way.flip(0), edge_index=data.edge_index.flip(1))
    for graph in (data, axkit.Graph.from_pyg(data)):
        for claim in (one_way, one_way.bool().numpy(), one_way.long().tolist(), flipped):
            verdict = axkit.verify(model, graph, axp.target, claim)
            assert verdict.minimal and verdict.size == axp.size and "PyG's masks only scale" in str(verdict)
    soft = one_way + torch.linspace(0.01, 0.5, 26)
    audit = axkit.audit(model, data, {axp.target: soft}, top=axp.size)[axp.target]
    assert audit.verdict.minimal and audit.prefix == axp.size and "PyG's masks only scale" in str(audit)
    gone = axkit.verify(model, data, axp.target, torch.zeros(26)).removed.tolist()
    left = [sorted(ends) not in gone for ends in data.edge_index.T.tolist()]
    assert module(data.x, data.edge_index[:, left])[axp.target].argmax() != axp.prediction
    assert axkit.verify(model, data, axp.target, torch.ones(9)).domain == "nodes"


def test_a_mask_that_cannot_be_placed_or_checked_whole_is_refused(case):
    _, model, data, _ = case
    graph = axkit.Graph.from_pyg(data)
    with pytest.raises(axkit.InputError, match="pass the PyG Data as the graph"):
        axkit.verify(model, axkit.Graph(graph.adjacency, graph.features), 0, torch.ones(26))
    both = Explanation(edge_mask=torch.rand(26), node_mask=torch.rand(9, 4), edge_index=data.edge_index)
    for domain in (None, "edges"):
        with pytest.raises(axkit.InputError, match="cannot be checked together"):
            axkit.verify(model, data, 0, both, domain=domain)


def test_top_counts_the_masks_own_units(case):
    _, model, data, axp = case
    scores, options = np.array([[1.0, 3, 2, 4]]), {"top": 2, "time_limit": 0}
    features = axkit.audit(model, data, {axp.target: scores}, **options)[axp.target].verdict
    assert features.size == axkit.verify(model, data, axp.target, scores > 2, time_limit=0).size > 2
    assert (
        axkit.audit(model, data, {axp.target: scores.repeat(9, 0)}, **options)[axp.target].verdict.size == 2
    )
