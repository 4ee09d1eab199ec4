"""The default margin of PyG's stock models on Cora, beside the rounding errors that float32 really makes."""

import time

import numpy as np
import torch
import torch.nn.functional as F
from common import load, print_table
from torch_geometric import nn

import axkit
from axkit.problems.domains import as_domain
from axkit.problems.rounding import default_margin
from tests.support.pyg_models import as_data

MODULES = {
    "GCN 3 x 32": lambda f, c: nn.GCN(f, 32, 3, c),
    "GraphSAGE 2 x 32": lambda f, c: nn.GraphSAGE(f, 32, 2, c),
    "GAT, 8 heads of 8": lambda f, c: nn.GAT(f, 64, 2, c, heads=8, act="elu"),
    "GIN 2 x 32, batch norm": lambda f, c: nn.GIN(f, 32, 2, c, norm="batch_norm"),
}
EPOCHS, SHARES = 30, (1, 0.9, 0.5, 0.1)


def trained(make, data):
    torch.manual_seed(0)
    module = make(data.num_features, int(data.y.max()) + 1)
    optimiser = torch.optim.Adam(module.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        F.cross_entropy(module(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    return module.eval().requires_grad_(False)


def error(module, model, data):
    """The largest, over all nodes, of the error in a difference of two logits."""
    gaps = model.logits(axkit.Graph.from_pyg(data)) - module(data.x, data.edge_index).numpy()
    return np.ptp(gaps, axis=1).max()


def row(name, cora):
    module = trained(MODULES[name], data := as_data(cora))
    start = time.process_time()
    model = axkit.from_pyg(module, data).replace(contract=None)
    cells = [name, f"{time.process_time() - start:.1f}"]
    for domain, thinned in {
        "edges": lambda share: data.edge_subgraph(torch.rand(data.num_edges) < share),
        "present": lambda share: data.clone().update({"x": data.x * (torch.rand(data.x.shape) < share)}),
    }.items():
        largest = max(error(module, model, thinned(share)) for share in SHARES)
        cells += [f"{default_margin(model, cora, as_domain(domain)):.0e}", f"{largest:.0e}"]
    leads = np.diff(np.sort(model.logits(cora))[:, -2:])
    return *cells, np.sum(leads <= float(cells[2]))


if __name__ == "__main__":
    cora = load("Cora")
    header = ["Module", "Freezing, CPU s", "Margin, edges", "Error", "Margin, present", "Error"]
    print_table([*header, "Leads within the first margin"], (row(name, cora) for name in MODULES))
