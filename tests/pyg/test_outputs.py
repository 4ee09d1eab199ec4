"""The frozen model is the function that the user runs, or it is refused."""

import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn

from axkit import InputError, distill, from_pyg
from tests.support.pyg_cases import Chain, Wired


class Pooled(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = gnn.GCNConv(6, 3)

    def forward(self, x, edge_index, batch):
        return gnn.global_mean_pool(self.conv(x, edge_index), batch)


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


@pytest.mark.parametrize("taker", [from_pyg, distill])
def test_link_predictors_and_heterogeneous_models_are_named(taker, data):
    class Links(nn.Module):
        def forward(self, x, edge_index, edge_label_index): ...

    typed, encoder = data.to_heterogeneous(), gnn.GraphSAGE(6, 4, 1)
    for module, given, cause in [
        (Links(), data, "link predictor"),
        (gnn.GAE(encoder), data, "link predictor"),
        (Wired(lambda conv, x, e, w: conv(x, e)[e].prod(0).sum(1), encoder), data, "link predictor"),
        (gnn.HeteroConv({("a", "to", "a"): gnn.SAGEConv(6, 3)}), data, "heterogeneous model"),
        (gnn.to_hetero(encoder, (["a"], [("a", "to", "a")])), data, "heterogeneous model"),
        (encoder, typed, "heterogeneous"),
    ]:
        with pytest.raises(InputError, match=cause):
            taker(module, given)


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
