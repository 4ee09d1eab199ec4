"""Small PyG classifiers of whole graphs, their data, and every way of deleting from one graph."""

from itertools import product

import numpy as np
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data


def molecules(count=6, codes=False, seed=0):
    """Rings with a tail. The last graph is a single node."""
    random, graphs = np.random.default_rng(seed), []
    for index in range(count):
        size = 1 if index == count - 1 else int(random.integers(4, 7))
        ends = [(node, node + 1) for node in range(size - 1)] + [(0, 2)] * (size > 2)
        one_way = torch.tensor(ends, dtype=torch.long).reshape(-1, 2).T
        types, bonds = (torch.tensor(random.integers(3, size=(n, 2))) for n in (size, len(ends)))
        x, edge_attr = (types, bonds) if codes else (torch.eye(3)[types[:, 0]], bonds.float())
        edge_index = torch.cat([one_way, one_way.flip(0)], dim=1)
        graphs.append(Data(x, edge_index, edge_attr.repeat(2, 1), y=torch.tensor([index % 2])))
    return graphs


def mlp(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 6), nn.BatchNorm1d(6), nn.ReLU(), nn.Linear(6, outputs))


class Pooled(nn.Module):
    def __init__(
        self, pool, width=6, conv=lambda inputs: gnn.GINConv(mlp(inputs, 6)), head=nn.Linear, classes=2
    ):
        super().__init__()
        self.first, self.second, self.pool, self.head = conv(3), conv(6), pool, head(width, classes)

    def forward(self, x, edge_index, batch=None):
        x = self.second(self.first(x, edge_index).relu(), edge_index).relu()
        return self.head(self.pool(x, batch))


class Embedded(nn.Module):
    """With encoders like OGB's."""

    def __init__(self):
        super().__init__()
        self.atoms, self.bonds = (nn.ModuleList(nn.Embedding(n, 6) for n in (3, 4)) for _ in range(2))
        self.convs = nn.ModuleList(
            [gnn.GINEConv(mlp(6, 6), train_eps=True), gnn.GINEConv(mlp(6, 6), edge_dim=6)]
        )
        self.head = nn.Linear(6, 1)

    def forward(self, data):
        x = bonds = 0
        for column in range(2):
            x += self.atoms[column](data.x[:, column])
            bonds += self.bonds[column](data.edge_attr[:, column])
        for conv in self.convs:
            x = conv(x, data.edge_index, bonds).relu()
        return self.head(gnn.global_mean_pool(x, data.batch)).view(-1)


def logits_of(module, graphs):
    batch = Batch.from_data_list(graphs)
    with torch.no_grad():
        if isinstance(module, Embedded):
            return np.column_stack([np.zeros(len(graphs)), module(batch)])
        return module(batch.x, batch.edge_index, batch.batch).numpy()


def centred(make, graphs, seed=0):
    """A module whose classes split these graphs, so that deletions matter."""
    torch.manual_seed(seed)
    module = make().eval()
    logits = logits_of(module, graphs)
    *_, bias = module.head.parameters()
    bias.data -= torch.tensor(logits.mean(axis=0)[-len(bias) :], dtype=bias.dtype)
    return module


def without(graph, domain, removed):
    removed = np.asarray(removed, int)
    if domain == "nodes":
        return graph.subgraph(torch.tensor(~np.isin(np.arange(graph.num_nodes), removed)))
    gone = set(map(tuple, removed.tolist()))
    return graph.edge_subgraph(
        torch.tensor([tuple(sorted(e)) not in gone for e in graph.edge_index.T.tolist()], dtype=bool)
    )


def suffices(module, graph, domain, kept, budget=None):
    """By running the module on every case."""
    every = (
        range(graph.num_nodes)
        if domain == "nodes"
        else {tuple(sorted(e)) for e in graph.edge_index.T.tolist()}
    )
    free = [each for each in every if (each if domain == "nodes" else list(each)) not in kept.tolist()]
    cases = [
        [each for each, gone in zip(free, case, strict=True) if gone]
        for case in product((0, 1), repeat=len(free))
    ]
    parts = [
        without(graph, domain, case) for case in cases if len(case) <= (99 if budget is None else budget)
    ]
    classes = logits_of(module, [part for part in parts if part.num_nodes]).argmax(axis=1)
    return bool(np.all(classes == classes[0]))
