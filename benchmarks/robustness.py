"""Robustness of SCIP-MPNN's published Cora model to deleted edges: axkit against a big-M MILP on HiGHS.

python benchmarks/robustness.py [SAMPLE]

axkit decides every node. The MILP gets a seeded sample of so many, or all, and times are compared on those.
"""

import sys
import time

import numpy as np
import torch
from common import data_path, print_table
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from torch_geometric.nn import GraphSAGE

import axkit

BUDGETS = 1, 2, 5, 10


def published():
    """The weights, their frozen model, and Cora with messages running from cited to citing."""
    cites = axkit.load_graph(data_path("linqs/cora"), directed=True)
    graph = axkit.Graph(cites.adjacency.T, cites.features)
    state = {name: each.astype(float) for name, each in np.load(data_path("scip-mpnn/Cora.npz")).items()}
    module = GraphSAGE(1433, 32, 2, 7, aggr="sum").double()
    module.load_state_dict({f"convs.{int(k[4]) - 1}{k[5:]}": torch.tensor(v) for k, v in state.items()})
    return state, axkit.from_pyg(module, graph), graph


class Milp:
    """A feasibility problem for each rival, the closest first, over the target's receptive field alone.

    Big-M constants are the tightest intervals within the budget, and a stable ReLU gets no binary. The last
    layer is folded to one number a neighbour, so an edge into the target needs one product, and not 32.
    """

    def __init__(self, state, graph):
        self.senders = graph.adjacency.T.tolil().rows
        self.sent = graph.features @ state["conv1.lin_l.weight"].T
        self.own = graph.features @ state["conv1.lin_r.weight"].T + state["conv1.lin_l.bias"]
        self.last = [state[f"conv2.{name}"] for name in ("lin_l.weight", "lin_r.weight", "lin_l.bias")]
        hidden = np.maximum(self.own + graph.adjacency.T @ self.sent, 0)
        self.logits = graph.adjacency.T @ hidden @ self.last[0].T + hidden @ self.last[1].T + self.last[2]
        self.seconds = 0.0  # inside HiGHS and SciPy's wrapper

    def robust(self, target, budget):
        ranked = np.argsort(-self.logits[target])
        if not (near := self.senders[target]):
            return True
        nodes, width = [target, *near], self.own.shape[1]
        # Columns: a binary for each edge, those into the target first; then for each node its units, their
        # binaries, and what it adds to the lead.
        starts = np.cumsum([0] + [len(self.senders[node]) for node in nodes])
        n_edges, n_units = starts[-1], len(nodes) * width
        sent = [self.sent[self.senders[node]] for node in nodes]
        whole = self.own[nodes] + [each.sum(axis=0) for each in sent]
        low = whole - [np.sort(each.clip(min=0), axis=0)[-budget:].sum(axis=0) for each in sent]
        high = whole - [np.sort(each.clip(max=0), axis=0)[:budget].sum(axis=0) for each in sent]
        low, high, own = low.ravel(), high.ravel(), self.own[nodes].ravel()
        inputs = sparse.block_diag([sparse.csr_array(each.T) for each in sent], "csr")
        units, on, open_ = sparse.eye_array(n_units, format="csr"), low >= 0, (low < 0) & (high > 0)
        count = int(open_.sum())
        relus = sparse.block_array(
            [
                [-inputs[on], units[on], None],
                [-inputs[open_], units[open_], None],
                [-inputs[open_], units[open_], sparse.diags_array(-low[open_], shape=(count, count))],
                [None, units[open_], sparse.diags_array(-high[open_], shape=(count, count))],
                [np.ones((1, n_edges)), None, None],
            ],
            format="csr",
        )
        relus.resize(relus.shape[0], n_columns := relus.shape[1] + len(near))
        shared = LinearConstraint(
            relus,
            np.r_[own[on], own[open_], np.full(2 * count, -np.inf), n_edges - budget],
            np.r_[own[on], np.full(count, np.inf), (own - low)[open_], np.zeros(count), np.inf],
        )
        least, most = low.clip(min=0), high.clip(min=0)
        integral = np.r_[np.ones(n_edges), np.zeros(n_units), np.ones(count), np.zeros(len(near))]
        for rival in ranked[1:]:
            gain, root, bias = (each[ranked[0]] - each[rival] for each in self.last)
            ends = np.stack([least, most]).reshape(2, -1, width)[:, 1:] * gain
            lower, upper = ends.min(axis=0).sum(axis=1), ends.max(axis=0).sum(axis=1)
            # Only the lower envelope of edge x message is needed, as the lead is to be small.
            rows, at = np.zeros((2 * len(near) + 1, n_columns)), np.arange(len(near))
            rows[at, at], rows[len(near) + at, at] = -lower, -upper
            rows[:, n_columns - len(near) :] = np.vstack([np.eye(len(near))] * 2 + [-np.ones(len(near))])
            rows[len(near) : -1, n_edges + width : n_edges + n_units] = np.kron(np.eye(len(near)), -gain)
            rows[-1, n_edges : n_edges + width] = -root
            lead = LinearConstraint(sparse.csr_array(rows), np.r_[0 * lower, -upper, bias], np.inf)
            bounds = Bounds(
                np.r_[np.zeros(n_edges), least, np.zeros(count), lower.clip(max=0)],
                np.r_[np.ones(n_edges), most, np.ones(count), upper.clip(min=0)],
            )
            start = time.process_time()
            result = milp(
                np.zeros(n_columns), integrality=integral, bounds=bounds, constraints=[shared, lead]
            )
            self.seconds += time.process_time() - start
            if result.status != 2:  # infeasible
                return False if result.status == 0 else None
        return True


def decided(function, nodes):
    """Each node's verdict, and its CPU time."""
    verdicts, clock = [], [time.process_time()]
    for node in nodes:
        verdicts.append(function(node))
        clock.append(time.process_time())
    return np.array(verdicts, object), np.diff(clock)


def row(state, model, graph, budget, sample):
    def ours(node):
        return axkit.verify(model, graph, node, [], domain="edges", budget=budget, margin=0).sufficient

    program = Milp(state, graph)
    verdicts, seconds = decided(ours, range(graph.n_nodes))
    theirs, their_seconds = decided(lambda node: program.robust(node, budget), sample)
    return [
        budget,
        *(f"{np.sum(verdicts == outcome):,}" for outcome in (True, False, None)),
        f"{seconds.sum():.2f}",
        f"{np.sum(verdicts[sample] == theirs):,} of {len(sample):,}",
        f"{seconds[sample].sum():.2f}",
        f"{their_seconds.sum():.1f} ({program.seconds:.1f})",
        f"{their_seconds.sum() / seconds[sample].sum():.0f}",
    ]


def main(count=None):
    state, model, graph = published()
    sample = np.random.default_rng(0).permutation(graph.n_nodes)[: count and int(count)].tolist()
    for node in sample[:20]:  # compile, or load what is compiled
        axkit.verify(model, graph, node, [], domain="edges")
    print_table(
        [
            *("budget", "robust", "refuted", "undecided", "axkit CPU s"),
            *("equal verdicts", "there: axkit CPU s", "MILP CPU s (in the solver)", "ratio"),
        ],
        (row(state, model, graph, budget, sample) for budget in BUDGETS),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
