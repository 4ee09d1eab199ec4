"""Small random PyG modules over every layer and activation that freezes, and graphs for them."""

import inspect

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.data import Data

FEATURES, WIDTH, CLASSES = 2, 4, 3


def pick(random, *options):
    return options[random.integers(len(options))]


def _layer(random, n_in):
    def coin(chance=0.5):
        return bool(random.random() < chance)

    flow = {"flow": "target_to_source"} if coin(0.1) else {}
    hops, loops = pick(random, 1, 2, 3), {"add_self_loops": coin(0.7), **flow}
    reduce = {"aggr": pick(random, "sum", "mean", "max"), **flow}
    attention = {"heads": 2, "concat": (joined := coin()), "residual": coin(0.2), **loops}
    mlp = [n_in, WIDTH, WIDTH]
    return pick(
        random,
        lambda: pyg.GCNConv(n_in, WIDTH, improved=coin(0.2), **loops),
        lambda: pyg.GCNConv(n_in, WIDTH, normalize=coin(0.7), **flow),
        lambda: pyg.SAGEConv(n_in, WIDTH, **reduce),
        lambda: pyg.SAGEConv(n_in, WIDTH, normalize=coin(), root_weight=coin(), project=coin(), **reduce),
        lambda: pyg.GraphConv(n_in, WIDTH, **reduce),
        lambda: pyg.GINConv(pyg.MLP(mlp, norm=pick(random, None, "batch_norm")), train_eps=coin(), **flow),
        lambda: pyg.GATConv(n_in, WIDTH // (1 + joined), **attention),
        lambda: pyg.GATv2Conv(n_in, WIDTH // (1 + joined), share_weights=coin(), **attention),
        lambda: pyg.SGConv(n_in, WIDTH, hops, **loops),
        lambda: pyg.SSGConv(n_in, WIDTH, 0.2, hops, **loops),
        lambda: pyg.APPNP(hops, 0.2, **loops),
        lambda: pyg.TAGConv(n_in, WIDTH, hops, normalize=coin(0.8)),
        lambda: pyg.ChebConv(n_in, WIDTH, hops),
        lambda: pyg.GCN2Conv(WIDTH, 0.2, 0.5, 2, shared_weights=coin(), **loops),
    )()


class _Normalized(nn.Module):
    def __init__(self, power):
        super().__init__()
        self.power = power

    def forward(self, x):
        return functional.normalize(x, self.power)


def _bend(random):
    norm = pick(
        random, *[nn.Identity()] * 8, nn.BatchNorm1d(WIDTH), nn.LayerNorm(WIDTH), *map(_Normalized, (1, 2))
    )
    straight = nn.ReLU(), nn.ReLU(), nn.ReLU(), nn.LeakyReLU(0.2), nn.PReLU(WIDTH)
    curved = nn.ELU(), nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.Tanh(), nn.Sigmoid()
    return nn.Sequential(norm, pick(random, *straight, *curved))


class Stack(nn.Module):
    """One to three graph layers, perhaps with residuals and jumping knowledge."""

    def __init__(self, random):
        super().__init__()
        depth, self.jump = pick(random, 1, 2, 2, 3), pick(random, None, None, None, "cat", "max")
        self.embed = nn.Linear(FEATURES, WIDTH)
        self.layers = nn.ModuleList(_layer(random, WIDTH) for _ in range(depth))
        self.bends = nn.ModuleList(_bend(random) for _ in range(depth))
        self.residual = (random.random(depth) < 0.25).tolist()
        self.weighs = ["edge_weight" in inspect.signature(each.forward).parameters for each in self.layers]
        self.knowledge = self.jump and pyg.JumpingKnowledge(self.jump)
        self.head = nn.Linear(WIDTH * (depth if self.jump == "cat" else 1), CLASSES)
        self.supports_edge_weight = any(self.weighs)

    def forward(self, x, edge_index, edge_weight=None):
        rows = [self.embed(x)]
        for layer, bend, residual, weighs in zip(
            self.layers, self.bends, self.residual, self.weighs, strict=True
        ):
            inputs = [rows[-1], rows[0]] if isinstance(layer, pyg.GCN2Conv) else [rows[-1]]
            h = bend(layer(*inputs, edge_index, **{"edge_weight": edge_weight} if weighs else {}))
            rows.append(h + rows[-1] if residual else h)
        return self.head(self.knowledge(rows[1:]) if self.jump else rows[-1])


def random_module(random):
    """In float64, to tell the two sides of a near tie. Most favour a class, and so keep a lead."""
    if random.random() < 0.2:
        stock, depth = pick(random, pyg.GCN, pyg.GraphSAGE, pyg.GAT, pyg.GIN), pick(random, 1, 2, 2, 3)
        module = stock(FEATURES, WIDTH, depth, CLASSES, jk=pick(random, None, None, "cat", "max"))
    else:
        module = Stack(random)
    module.double().eval().requires_grad_(False)
    for name, values in module.state_dict().items():
        if values.is_floating_point():
            drawn = torch.tensor(random.normal(scale=0.7, size=values.shape))
            values.copy_(drawn.abs() + 0.1 if name.endswith("running_var") else drawn)
    *_, last = (values for name, values in module.named_parameters() if name.endswith("bias"))
    last[random.integers(CLASSES)] += pick(random, 0, 3, 10, 30)
    return module


def random_data(random, weighted):
    """Directed or not, and perhaps with weights, self loops and repeated edges."""
    n_nodes, pairs = int(random.integers(3, 7)), {}
    loops, repeats, symmetric = random.random(3) < (0.4, 0.25, 0.6)
    for source, target in random.integers(n_nodes, size=(random.integers(4, 11), 2)).tolist():
        if loops or source != target:
            pairs.setdefault(tuple(sorted((source, target))) if symmetric else (source, target), None)
    columns = []
    for source, target in pairs or [(0, 1)]:
        for _ in range(pick(random, 1, 1, 2, 3) if repeats else 1):
            weight = pick(random, 1, 2, 0.25, 0.5) if weighted else 1
            columns += [(source, target, weight), (target, source, weight)][
                : 1 + (symmetric and source != target)
            ]
    table = torch.tensor(random.permutation(np.array(columns, float))).T
    stored = random.random((n_nodes, FEATURES)) < 0.7
    x = stored * (1.0 if random.random() < 0.4 else random.normal(size=stored.shape))
    return Data(x=torch.tensor(x), edge_index=table[:2].long(), edge_weight=table[2] if weighted else None)
