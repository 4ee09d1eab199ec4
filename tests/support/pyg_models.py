"""PyG modules as users write them, and their training. Nothing here knows how axkit freezes them."""

import warnings

import torch
import torch.nn.functional as F
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv, SGConv
from torch_geometric.utils import k_hop_subgraph, to_torch_csr_tensor


class SGC(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.conv = SGConv(features, classes, K=2)

    def forward(self, x, edge_index):
        return F.log_softmax(self.conv(x, edge_index), dim=1)


class GCN(torch.nn.Module):
    def __init__(self, features, classes, width=16):
        super().__init__()
        self.conv1 = GCNConv(features, width)
        self.conv2 = GCNConv(width, classes)

    def forward(self, x, edge_index, edge_weight=None):
        x = self.conv1(x, edge_index, edge_weight).relu()
        x = F.dropout(x, training=self.training)
        return F.log_softmax(self.conv2(x, edge_index, edge_weight), dim=1)


class GAT(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.conv1 = GATConv(features, 8, heads=8, dropout=0.6)
        self.conv2 = GATConv(64, classes, dropout=0.6)

    def forward(self, x, edge_index):
        x = F.elu(self.conv1(x, edge_index))
        x = F.dropout(x, 0.6, training=self.training)
        return F.log_softmax(self.conv2(x, edge_index), dim=1)


def as_data(graph):
    """An axkit Graph as PyG data, in float32."""
    edges = graph.adjacency.tocoo()
    data = Data(
        x=torch.tensor(graph.features.toarray(), dtype=torch.float32),
        edge_index=torch.stack([torch.tensor(edges.row), torch.tensor(edges.col)]).long(),
        y=torch.tensor(graph.labels),
    )
    for name, nodes in zip(("train_mask", "val_mask", "test_mask"), graph.split, strict=True):
        data[name] = torch.isin(torch.arange(graph.n_nodes), torch.tensor(nodes))
    return data


def around(data, node):
    """The nodes within three hops, their sparse adjacency, and the node's place among them.

    On an undirected graph without loops, a two-hop module gives the node the same logits there, much faster.
    The third hop is for the degrees.
    """
    nodes, edges, place, _ = k_hop_subgraph(node, 3, data.edge_index, relabel_nodes=True)
    with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors a beta
        return nodes, to_torch_csr_tensor(edges, size=len(nodes)), int(place)


def trained(kind, graph, *, seed=0, epochs=100, **options):
    """``module, data = trained(GCN, graph, width=64)``: fitted with Adam, and left in evaluation mode."""
    torch.manual_seed(seed)
    data, module = as_data(graph), kind(graph.n_features, len(graph.class_names), **options)
    rate, decay = (0.2, 5e-3) if kind is SGC else (0.01, 5e-4)  # those of PyG's examples
    optimiser = torch.optim.Adam(module.parameters(), lr=rate, weight_decay=decay)
    convolutions = [layer for layer in module.modules() if hasattr(layer, "cached")]
    for layer in convolutions:
        layer.cached = True
    for _ in range(epochs):
        optimiser.zero_grad()
        F.nll_loss(module(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    for layer in convolutions:
        layer.cached, layer._cached_x, layer._cached_edge_index = False, None, None
    return module.eval(), data
