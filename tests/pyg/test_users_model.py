"""The frozen model is the function that the user runs, or it is refused."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.explain import Explainer, Explanation

import axkit
from axkit import Graph, InputError, distill, from_pyg
from axkit.pyg.calling import module_scores
from tests.support.pyg_cases import Chain


class Takes(nn.Module):
    """Reads its edge weights from an attribute of the data."""

    def __init__(self, name):
        super().__init__()
        self.conv, self.name = gnn.GCNConv(6, 3), name

    def forward(self, data, scale=1.0):
        return self.conv(data.x, data.edge_index, data[self.name]) * scale


class Pooled(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = gnn.GCNConv(6, 3)

    def forward(self, x, edge_index, batch):
        return gnn.global_mean_pool(self.conv(x, edge_index), batch)


def weighed(data, *names):
    for name in names:
        data[name] = 5 * torch.rand(data.num_edges)
    return data


def assert_logits(model, graph, output):
    np.testing.assert_allclose(model.logits(graph), output.detach(), atol=1e-5)


@pytest.mark.filterwarnings("ignore:every edge weighs 1")
@pytest.mark.parametrize("name", ["weight", "edge_attr", "strength"])
def test_weights_under_another_name_are_asked_about_and_then_used(name, data):
    module, data = gnn.GCNConv(6, 3), weighed(data, name)
    for taker in (from_pyg, distill):
        with pytest.raises(InputError, match=f"edge_weight=data.{name}, or edge_weight=None"):
            taker(module, data)
    weighted, plain = Graph.from_pyg(data, weight=name), Graph.from_pyg(data, weight=None)
    for given, right, wrong in ((data[name], weighted, plain), (None, plain, weighted)):
        model, output = from_pyg(module, data, edge_weight=given), module(data.x, data.edge_index, given)
        assert_logits(model, right, output)
        np.testing.assert_allclose(module_scores(module, data, edge_weight=given), output.detach(), atol=1e-6)
        with pytest.raises(InputError, match="weighted edges"):
            model.predict(wrong)


def test_weights_that_forward_reads_itself_and_extra_arguments(data):
    module, data = Takes("edge_attr"), weighed(data, "edge_attr")
    assert_logits(from_pyg(module, data, scale=-2.0), Graph.from_pyg(data), module(data, -2.0))
    with pytest.raises(InputError, match=r"from data.edge_attr, but .* would take data.edge_weight"):
        from_pyg(module, weighed(data, "edge_weight"))


def test_the_explainer_takes_weights_under_any_name(data):
    module, weights = (
        gnn.Sequential("x, edge_index, w", [(gnn.GCNConv(6, 3), "x, edge_index, w -> x")]),
        weighed(data, "w").w,
    )
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(module, axkit.AXpExplainer(), "model", config, node_mask_type="attributes")
    axps = explainer(data.x, data.edge_index, w=weights).axps
    assert_logits(axps.lowering.model, axps.lowering.graph, module(data.x, data.edge_index, weights))
    assert axps.margin > 0


@pytest.mark.parametrize("taker", [from_pyg, distill])
def test_what_classifies_no_nodes_is_refused_without_advice_to_distil(taker, data):
    classes, conv = torch.arange(14) % 3, gnn.GCNConv(6, 3)
    for module, y, cause in [
        (gnn.GCNConv(6, 16), classes, "16 outputs for each node, but the labels have 3"),
        (gnn.GATConv(6, 16), classes, "16 outputs"),
        (gnn.GCNConv(6, 1), classes, "1 output for"),
        (gnn.GCNConv(6, 1), torch.rand(14), "regression"),
        (conv, torch.ones(14, 3), "multi-label"),
        (Chain(conv, nn.Sigmoid()), None, "multi-label"),
        (Pooled(), None, "whole graphs"),
    ]:
        data.y = y
        with pytest.raises(InputError, match=cause) as refused:
            taker(module, data)
        assert "axkit.distill" not in str(refused.value)
    with pytest.raises(InputError, match=r"axkit\.train"):
        taker(Pooled(), Batch.from_data_list([data, data]))


def test_classifiers_that_the_labels_allow(data):
    classes = torch.arange(14) % 3
    for width, extra in [
        (3, {"y": torch.eye(3)[classes]}),
        (1, {"y": (classes == 1).float()}),
        (2, {"y": classes, "train_mask": classes < 2}),
        (3, {"y": torch.tensor([7])}),
    ]:
        assert from_pyg(gnn.GCNConv(6, width), data.clone().update(extra)).n_classes == max(width, 2)
    data.y = classes
    assert from_pyg(Chain(gnn.GCNConv(6, 5), nn.LogSoftmax(1)), data).n_classes == 5


def test_an_untrained_module_says_that_it_is_useless(data):
    module, data.y = gnn.SGConv(6, 2), torch.arange(14) % 2
    module.lin.bias.data[0] = 100
    assert "majority class" in from_pyg(module, data).caveat


def test_parts_of_an_explanation_that_cannot_be_checked(data):
    model, graph = from_pyg(gnn.GCNConv(6, 3), data), Graph.from_pyg(data)
    classes, edges = torch.tensor(model.predict(graph)), torch.ones(data.num_edges)
    whole = {
        "node_mask": torch.ones(14, 6),
        "index": torch.tensor([4]),
        "target": classes,
        "edge_mask": edges,
    }
    whole |= {"x": data.x, "edge_index": data.edge_index}
    assert axkit.verify(model, graph, 4, Explanation(**whole))
    for part, value, cause in [
        ("edge_mask", edges / 2, "edge_mask cannot be checked"),
        ("target", (classes + 1) % 3, "but the model predicts"),
        ("target", (classes[4:5] + 1) % 3, "but the model predicts"),
        ("index", torch.arange(14) == 5, "not of 4"),
        ("x", 1 - data.x, "x is not this graph's"),
        ("edge_index", data.edge_index[:, 2:], "edge_index is not"),
    ]:
        claim = Explanation(**whole | {part: value})
        with pytest.raises(InputError, match=cause):
            axkit.verify(model, graph, 4, claim)
        with pytest.raises(InputError, match=cause):
            axkit.audit(model, graph, {4: claim})
    with pytest.raises(InputError, match="same node"):
        axkit.audit(model, graph, [Explanation(**whole)] * 2)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e6])
def test_the_default_margin_covers_the_rounding_at_a_hub(dtype, scale):
    torch.manual_seed(0)
    leaves = torch.arange(1, 3000)
    data = Data(x=torch.full((3000, 6), 0.1 * scale).to(dtype), edge_index=torch.stack([leaves, 0 * leaves]))
    for module in (gnn.SGConv(6, 3, K=2).to(dtype), gnn.GCN(6, 8, 2, 3).to(dtype)):
        model, graph = from_pyg(module, data), Graph.from_pyg(data)
        error = np.abs(model.logits(graph) - module(data.x, data.edge_index).detach().double().numpy()).max()
        assert 0 < 2 * error < model.default_margin(graph)


def test_every_question_takes_the_default_margin(data, tmp_path):
    module, graph = gnn.SGConv(6, 3), Graph.from_pyg(data)
    from_pyg(module, data).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    margin, axps = model.default_margin(graph), axkit.explain(model, graph)
    answers = [axps, axkit.verify(model, graph, 0, []), axkit.audit(model, graph, {0: []})[0].verdict]
    answers += [query(model, graph, 0) for query in (axkit.why, axkit.why_not, axkit.relevance)]
    assert {each.margin for each in answers} == {margin} and 0 < margin < 1e-4
    assert axkit.explain(model, graph, margin=0).margin == 0 and axkit.explain(model, graph).margin == margin
    assert model.default_margin(graph, "box:-100:100") > 10 * margin
    assert from_pyg(module.double(), data).default_margin(graph) == 0
