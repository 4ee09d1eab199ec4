"""Every kind of module that freezes, and every quirk of a PyG graph. The tests use them too."""

import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.utils import to_torch_csr_tensor, to_undirected


class Chain(nn.Module):
    """Layers in a row. "relu" stands for a functional ReLU and dropout."""

    def __init__(self, *steps):
        super().__init__()
        self.steps = nn.ModuleList(nn.Identity() if step == "relu" else step for step in steps)

    def forward(self, x, edge_index, edge_weight=None):
        for step in self.steps:
            if isinstance(step, nn.Identity):
                x = F.dropout(F.relu(x), training=self.training)
            else:
                x = step(x, edge_index, edge_weight) if isinstance(step, gnn.MessagePassing) else step(x)
        return x


def gcn(f, c, **options):
    return Chain(gnn.GCNConv(f, 8, **options), "relu", gnn.GCNConv(8, c, **options))


REVERSED = "target_to_source"
#: Each takes the numbers of features and classes.
MODULES = {
    "SGConv": lambda f, c: Chain(gnn.SGConv(f, c, K=2)),
    "SGConv, K=0": lambda f, c: Chain(gnn.SGConv(f, c, K=0)),
    "SGConv, cached, no bias": lambda f, c: Chain(gnn.SGConv(f, c, K=3, cached=True, bias=False)),
    "SGConv, no loops": lambda f, c: Chain(gnn.SGConv(f, c, K=2, add_self_loops=False)),
    "SGConv, reversed flow": lambda f, c: Chain(gnn.SGConv(f, c, K=2, flow=REVERSED)),
    "SSGConv, cached": lambda f, c: Chain(gnn.SSGConv(f, c, alpha=0.2, K=3, cached=True)),
    "Linear, APPNP": lambda f, c: Chain(nn.Linear(f, c), gnn.APPNP(10, 0.1, dropout=0.5, cached=True)),
    "APPNP unnormalised, Linear": lambda f, c: Chain(gnn.APPNP(1, 0.7, normalize=False), gnn.Linear(f, c)),
    "MLP, APPNP": lambda f, c: Chain(nn.Linear(f, 8), "relu", nn.Linear(8, c), gnn.APPNP(10, 0.1)),
    "PyG's MLP, APPNP": lambda f, c: Chain(gnn.MLP([f, 8, c], dropout=0.5), gnn.APPNP(3, 0.2)),
    "GCNConv": lambda f, c: Chain(gnn.GCNConv(f, c)),
    "GCNConv unnormalised": lambda f, c: Chain(gnn.GCNConv(f, c, normalize=False)),
    "two GCNConv, no ReLU": lambda f, c: Chain(gnn.GCNConv(f, 8), gnn.GCNConv(8, c)),
    "GCN": gcn,
    "GCN, cached": lambda f, c: gcn(f, c, cached=True),
    "GCN, improved": lambda f, c: gcn(f, c, improved=True),
    "GCN, no loops": lambda f, c: gcn(f, c, add_self_loops=False),
    "GCN, reversed flow": lambda f, c: gcn(f, c, flow=REVERSED),
    "GCN, single logit": lambda f, c: gcn(f, 1),
    "SGConv, single logit": lambda f, c: Chain(gnn.SGConv(f, 1, K=2)),
    "PyG's GCN": lambda f, c: gnn.GCN(f, 8, 2, c, dropout=0.5),
}


def randomised(module, seed=0):
    """A module whose biases and batch statistics differ from their zeros and ones, as after training."""
    generator = torch.Generator().manual_seed(seed)
    for name, values in module.state_dict().items():
        if values.ndim == 1:
            values.copy_(torch.rand(len(values), generator=generator) + (0.5 if "var" in name else -0.5))
    return module


def quirky_graphs(x, edges, seed=0):
    """Variations on one graph, by name. `edges` has no self loop."""
    generator = torch.Generator().manual_seed(seed)
    n, both = len(x), to_undirected(edges)
    one_way, loops = both[:, both[0] < both[1]], torch.arange(0, n, 3).repeat(2, 1)

    def graph(*parts, weighted=False):
        joined = torch.cat(parts, dim=1)
        weights = 0.5 + torch.rand(joined.shape[1], generator=generator) if weighted else None
        return Data(x=x, edge_index=joined, edge_weight=weights)

    graphs = {
        "undirected": graph(both),
        "directed": graph(one_way),
        "no edges": graph(both[:, :0]),
        "isolated nodes": graph(both[:, both.max(dim=0).values < n // 2]),
        "self loops": graph(both, loops),
        "duplicate edges": graph(both, one_way[:, ::2]),
        "duplicate loops": graph(both, loops, loops),
        "weighted": graph(both, one_way[:, ::2], loops, weighted=True),
        "weighted duplicate loops": graph(both, loops, loops, weighted=True),
        "loops of weight 0": graph(loops, one_way, weighted=True),
        "negative weights": graph(one_way[:, :2], both, weighted=True),
    }
    graphs["loops of weight 0"].edge_weight[: loops.shape[1]] = 0
    graphs["negative weights"].edge_weight[:2] = -0.2
    graphs["negative weights"].edge_index[0, :2] = (one_way[1, :2] + 1) % n
    listed = graph(one_way, loops, weighted=True)
    with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors a beta
        graphs["sparse adj_t"] = Data(
            x=x, adj_t=to_torch_csr_tensor(listed.edge_index, listed.edge_weight, n)
        )
    return graphs


def output_of(module, data):
    """What the module itself computes, in evaluation mode."""
    with torch.no_grad():
        edges = data.adj_t if data.edge_index is None else data.edge_index
        return module.eval()(data.x, edges, data.edge_weight)


def obstacle(module_name, graph_name):
    """Why a combination cannot be compared, if it cannot."""
    if "reversed" in module_name and "sparse" in graph_name:
        return "PyG refuses"
    if "duplicate loops" in graph_name and ("no loops" in module_name or "unnormalised" in module_name):
        return "axkit asks to coalesce"
    return None


class Wired(nn.Module):
    """Layers, and a function of them, the features and the edges."""

    def __init__(self, run, *layers):
        super().__init__()
        self.run, self.layers = run, nn.ModuleList(layers)

    def forward(self, x, edge_index, edge_weight=None):
        return self.run(*self.layers, x, edge_index, edge_weight)


def twice(layer, f, c, *, weighted=False, **options):
    def run(first, second, x, *edges):
        edges = edges[: 1 + weighted]
        return second(F.elu(first(x, *edges)), *edges)

    wide = 4 * options.get("heads", 1)
    return Wired(
        run, layer(f, 4, **options), layer(wide, c, **options | ({"concat": False} if wide > 4 else {}))
    )


def _gcnii(f, c, **options):
    def run(start, first, second, end, x, *edges):
        x = start(x).relu()
        return end(second(first(x, x, *edges).relu(), x, *edges))

    layers = (gnn.GCN2Conv(5, 0.2, 0.5, depth, **options) for depth in (1, 2))
    return Wired(run, nn.Linear(f, 5), *layers, nn.Linear(5, c))


def _joined(conv, gate, other, end, x, edges, weights):
    h = conv(x, edges, weights)
    h += other(x)
    gated = torch.sigmoid(gate(h)) * h - 0.5 * F.normalize(h, p=1) + (1 - F.gelu(h, approximate="tanh"))
    layers = torch.stack([h, gated, torch.maximum(h, gated).tanh()])
    return end(torch.cat([layers.mean(0), layers.amax(dim=0)[:, 1:], x], dim=1))


def _mixed(first, second, third, x, edges, weights):
    return third(second(first(x, edges).relu(), edges, weights).tanh(), edges)


#: Those that fold to no fast shape.
NETWORKS = {
    "SAGE": lambda f, c: twice(gnn.SAGEConv, f, c),
    "SAGE, max": lambda f, c: twice(gnn.SAGEConv, f, c, aggr="max", project=True, normalize=True),
    "SAGE, sum": lambda f, c: twice(gnn.SAGEConv, f, c, aggr="sum", root_weight=False, bias=False),
    "GraphConv, reversed": lambda f, c: twice(gnn.GraphConv, f, c, weighted=True, flow=REVERSED),
    "GraphConv, mean": lambda f, c: twice(gnn.GraphConv, f, c, weighted=True, aggr="mean"),
    "GAT": lambda f, c: twice(gnn.GATConv, f, c, heads=2, residual=True, negative_slope=0.1),
    "GAT, no loops, reversed": lambda f, c: twice(gnn.GATConv, f, c, add_self_loops=False, flow=REVERSED),
    "GAT, two maps": lambda f, c: Wired(lambda conv, x, e, w: conv(x, e), gnn.GATConv((f, f), c, bias=False)),
    "GATv2": lambda f, c: twice(gnn.GATv2Conv, f, c, heads=3, residual=True),
    "GATv2, shared": lambda f, c: twice(gnn.GATv2Conv, f, c, share_weights=True, add_self_loops=False),
    "TAG": lambda f, c: twice(gnn.TAGConv, f, c, weighted=True, K=2),
    "TAG, unnormalised": lambda f, c: Chain(gnn.TAGConv(f, c, K=2, normalize=False, bias=False)),
    "Cheb": lambda f, c: twice(gnn.ChebConv, f, c, weighted=True, K=4),
    "Cheb, reversed": lambda f, c: Wired(
        lambda conv, x, e, w: conv(x, e, w, lambda_max=1.5), gnn.ChebConv(f, c, 3, flow=REVERSED)
    ),
    "GCNII": lambda f, c: _gcnii(f, c, cached=True),
    "GCNII, unshared": lambda f, c: _gcnii(f, c, shared_weights=False, add_self_loops=False),
    "joined paths": lambda f, c: Wired(
        _joined, gnn.GCNConv(f, 4), nn.Linear(4, 1), nn.Linear(f, 4), nn.Linear(7 + f, c)
    ),
    "some layers weighted": lambda f, c: Wired(
        _mixed, gnn.GATConv(f, 4), gnn.GCNConv(4, 4), gnn.SSGConv(4, c, 0.1, 2)
    ),
    "two conventions": lambda f, c: Chain(
        gnn.GCNConv(f, 4, improved=True), nn.PReLU(4), nn.LayerNorm(4), gnn.SGConv(4, c)
    ),
    "PyG's GCN, deep": lambda f, c: gnn.GCN(f, 5, 3, c, norm="batch_norm", jk="cat", act="leaky_relu"),
    "PyG's GraphSAGE": lambda f, c: gnn.GraphSAGE(
        f, 5, 3, c, jk="max", act="silu", norm="layer_norm", norm_kwargs={"mode": "node"}
    ),
    "PyG's GAT": lambda f, c: gnn.GAT(f, 6, 2, c, heads=2, v2=True, act="gelu", dropout=0.5),
    "PyG's GIN": lambda f, c: gnn.GIN(f, 5, 2, c, train_eps=True, norm="batch_norm", jk="last"),
    "PyG's Sequential": lambda f, c: gnn.Sequential(
        "x, e, w",
        [
            (gnn.GINConv(gnn.MLP([f, 4, 4], act="tanh"), eps=0.3), "x, e -> a"),
            (gnn.GraphConv(4, 4, aggr="max"), "a, e -> b"),
            (lambda a, b: [a, b], "a, b -> xs"),
            (gnn.JumpingKnowledge("cat"), "xs -> x"),
            nn.Linear(8, c),
        ],
    ),
}
