"""The modules that the subgraph benchmarks explain, trained as PyG's examples train them, with seed 1.

The examples are gcn.py, gat.py and explain/gnn_explainer_ba_shapes.py; GraphSAGE follows gcn.py. The last
epoch's weights are kept in a temporary folder, until this file changes.
"""

import tempfile
import zlib
from pathlib import Path

import torch
import torch.nn.functional as F
from common import load
from torch_geometric import nn
from torch_geometric.transforms import NormalizeFeatures

import axkit
from tests.support.pyg_models import as_data

CACHE = Path(tempfile.gettempdir()) / f"axkit-subgraphs-{zlib.crc32(Path(__file__).read_bytes()):08x}"
TITLES = {
    "sage": "SAGE mean 2 x 32, Cora",
    "gcn": "GCN 2 x 16, Cora",
    "gat": "GAT, 8 heads of 8, Cora",
    "shapes": "GCN 3 x 20, BA-Shapes",
}


class TwoLayers(torch.nn.Module):
    def __init__(self, first, second, activation, dropout):
        super().__init__()
        self.first, self.second, self.activation, self.dropout = first, second, activation, dropout

    def forward(self, x, edge_index):
        x = self.activation(self.first(F.dropout(x, self.dropout, self.training), edge_index))
        return self.second(F.dropout(x, self.dropout, self.training), edge_index)


def _recipe(name, features, classes):
    """A module, its optimiser and its epochs."""
    if name == "shapes":
        module = nn.GCN(features, 20, 3, classes)
        return module, torch.optim.Adam(module.parameters(), lr=0.001, weight_decay=0.005), 2000
    if name == "gat":
        layers = nn.GATConv(features, 8, heads=8, dropout=0.6), nn.GATConv(64, classes, dropout=0.6)
        module = TwoLayers(*layers, F.elu, 0.6)
        return module, torch.optim.Adam(module.parameters(), lr=0.005, weight_decay=5e-4), 200
    layer, width = {"sage": (nn.SAGEConv, 32), "gcn": (nn.GCNConv, 16)}[name]
    module = TwoLayers(layer(features, width), layer(width, classes), F.relu, 0.5)
    groups = (
        {"params": module.first.parameters(), "weight_decay": 5e-4},
        {"params": module.second.parameters()},
    )
    return module, torch.optim.Adam(groups, lr=0.01), 200


def trained(name):
    """The module in evaluation mode, its PyG data, and the graph that those came from."""
    graph = axkit.ba_shapes(seed=1) if name == "shapes" else load("Cora")
    data = NormalizeFeatures()(as_data(graph)) if name != "shapes" else as_data(graph)
    if name == "shapes":
        data.train_mask = ~data.test_mask  # 80:20
    torch.manual_seed(1)
    module, optimiser, epochs = _recipe(name, graph.n_features, len(graph.class_names))
    if not (path := CACHE / f"{name}.pt").exists():
        for _ in range(epochs):
            optimiser.zero_grad()
            logits = module(data.x, data.edge_index)
            F.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
            optimiser.step()
        CACHE.mkdir(exist_ok=True)
        torch.save(module.state_dict(), path)
    module.load_state_dict(torch.load(path, weights_only=True))
    return module.eval(), data, graph
