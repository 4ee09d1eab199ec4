"""The frozen model is the function that the user runs, or it is refused."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.explain import Explainer

import axkit
from axkit import Graph, InputError, distill, from_pyg
from axkit.pyg.calling import module_scores


class Takes(nn.Module):
    """Reads its edge weights from an attribute of the data."""

    def __init__(self, name):
        super().__init__()
        self.conv, self.name = gnn.GCNConv(6, 3), name

    def forward(self, data, scale=1.0):
        return self.conv(data.x, data.edge_index, data[self.name]) * scale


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
    assert_logits(axps.setting.model, axps.setting.graph, module(data.x, data.edge_index, weights))
    assert axps.margin > 0
