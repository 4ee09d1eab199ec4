"""On data that it was not frozen on, a model is still its module, or refuses."""

import numpy as np
import pandas
import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_torch_csr_tensor

import axkit

PATH = [(0, 1), (1, 0), (1, 2), (2, 1), (2, 3), (3, 2)]
QUIRKS = {"repeats": [(0, 1), (1, 0)], "loop": [(1, 1)], "loops": [(1, 1), (1, 1)]}
# For each layer: whether it takes weights, and what a model of nodes and one of graphs must refuse.
LAYERS = {
    "gcn": (lambda: gnn.GCNConv(3, 2), True, [], ["loops"]),
    "sum": (lambda: gnn.GraphConv(3, 2), True, ["loops"], []),
    "mean": (lambda: gnn.GraphConv(3, 2, aggr="mean"), True, ["repeats", "loops"], ["repeats", "loops"]),
    "gin": (lambda: gnn.GINConv(nn.Linear(3, 2)), False, ["repeats", "loops"], ["repeats", "loops"]),
}


class Net(nn.Module):
    def __init__(self, layer, weighted, pools):
        super().__init__()
        self.first, self.layer, self.weighted, self.pools = gnn.GCNConv(3, 3), layer, weighted, pools

    def forward(self, data):
        if self.weighted:
            h = self.layer(data.x, data.edge_index, data.edge_weight)
        else:
            h = self.layer(self.first(data.x, data.edge_index, data.edge_weight), data.edge_index)
        return gnn.global_add_pool(h, data.batch) if self.pools else h


def graph_of(edges):
    ends = torch.tensor(edges).T
    return Data(x=torch.randn(4, 3), edge_index=ends, edge_weight=0.3 + ends.sum(0) / 4)


@pytest.mark.parametrize("pools", [False, True])
@pytest.mark.parametrize("name", LAYERS)
def test_repeated_edges_are_refused_where_the_module_would_differ(name, pools, tmp_path):
    torch.manual_seed(0)
    make, weighted, *refused = LAYERS[name]
    module = Net(make(), weighted, pools)
    axkit.from_pyg(module, [graph_of(PATH)] * 2 if pools else graph_of(PATH)).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    for quirk, more in QUIRKS.items():
        data = graph_of(PATH + more)
        if quirk in refused[pools]:
            with pytest.raises(axkit.InputError, match="coalesce"):
                model.logits(data)
        else:
            expected = module(Batch.from_data_list([data])).detach()
            np.testing.assert_allclose(model.logits(data), expected, atol=1e-5)


def test_a_module_freezes_on_tables_and_reads_others_by_their_columns():
    nodes = pandas.DataFrame({"age": [20, 30, 45, 60], "plan": [*"abab"], "split": "train"})
    edges = pandas.DataFrame(PATH, columns=["source", "target"])
    graph, turned = (
        axkit.Graph.from_pandas(table, edges, categories=["plan"]) for table in (nodes, nodes.iloc[:, ::-1])
    )
    module = gnn.GraphSAGE(3, 4, 2, 2)
    expected = module(torch.tensor(graph.features.toarray()).float(), torch.tensor(PATH).T).detach()
    np.testing.assert_allclose(axkit.from_pyg(module, graph).logits(turned), expected, atol=1e-4)


@pytest.mark.parametrize("taken", ["edge_attr", None])
def test_other_numbers_on_the_edges_are_not_taken_for_the_weights(taken):
    module, data = gnn.GCN(3, 4, 2, 2), Data(x=torch.randn(4, 3), edge_index=torch.tensor(PATH * 2).T)
    weights = torch.arange(1.0, 13) if taken else None
    data.edge_attr = weights
    model = axkit.from_pyg(module, data, edge_weight=weights)
    data.edge_weight = torch.rand(12)
    with pytest.raises(axkit.InputError, match=f"weight={taken!r}"):
        model.logits(data)
    expected = module(data.x, data.edge_index, weights).detach()
    np.testing.assert_allclose(model.logits(axkit.Graph.from_pyg(data, weight=taken)), expected, atol=1e-5)


def test_a_module_that_counts_the_nodes_is_refused():
    class Counting(gnn.GCN):
        def forward(self, x, edge_index):
            return super().forward(x / x.size(0), edge_index)

    with pytest.raises(axkit.InputError, match="with nodes added"):
        axkit.from_pyg(Counting(3, 4, 1, 2), Data(x=torch.randn(4, 3), edge_index=torch.tensor(PATH).T))


def test_chebyshev_filters_of_whole_graphs_refuse_directed_ones():
    model = axkit.from_pyg(Net(gnn.ChebConv(3, 2, 3), True, True), [graph_of(PATH)] * 2)
    with pytest.raises(axkit.InputError, match="these are directed"):
        model.logits(graph_of(PATH[1:]))


def test_edges_in_another_form_are_refused(tmp_path):
    ends, x = torch.tensor([*PATH, (1, 1)]).T, torch.randn(4, 3)
    listed, matrix = Data(x=x, edge_index=ends), Data(x=x, adj_t=to_torch_csr_tensor(ends))
    module = gnn.GCN(3, 4, 2, 2)
    for own, edges, other in ((listed, ends, matrix), (matrix, matrix.adj_t, listed)):
        axkit.from_pyg(module, own).save(tmp_path / "model.npz")
        model = axkit.load_model(tmp_path / "model.npz")
        np.testing.assert_allclose(model.logits(own), module(x, edges).detach(), atol=1e-5)
        with pytest.raises(axkit.InputError, match="freeze the module on these data"):
            model.logits(other)
    with pytest.raises(axkit.InputError, match="not an adj_t"):
        axkit.GraphCollection.from_pyg([listed, matrix])


def test_a_classifier_of_graphs_remembers_where_its_weights_were():
    module, data = Net(gnn.GraphConv(3, 2), True, True), graph_of(PATH)
    model = axkit.from_pyg(module, [data] * 2)
    other = Data(x=data.x, edge_index=data.edge_index, edge_attr=data.edge_weight)
    with pytest.raises(axkit.InputError, match=r"data\.edge_weight, but these have those of data\.edge_attr"):
        model.logits([other] * 2)
    named = axkit.GraphCollection.from_pyg([other], weight="edge_attr")
    np.testing.assert_allclose(model.logits(named), model.logits([data]))
