"""Proofs about whole graphs, with default limits: python benchmarks/molecules.py [PART ...] [--sample N]

Samples are random and seeded. Times are CPU seconds, after a first call has loaded the kernels.
"""

import argparse
import time
from functools import partial
from itertools import combinations
from math import comb

import numpy as np
import torch
from common import data_path, load, print_table
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.loader import DataLoader

import axkit

MOST_CASES = 2000  # for brute force
PATIENCE = 10  # seconds, within which a published model's graph should be decided


class Classifier(nn.Module):
    """Three layers, add pooling and a linear head. The names are those in SCIP-MPNN's files."""

    def __init__(self, conv, n_features, width, n_classes, last_relu):
        super().__init__()
        self.conv1, self.conv2, self.conv3 = (conv(inputs, width) for inputs in (n_features, width, width))
        self.lin, self.last_relu = nn.Linear(width, n_classes), last_relu

    def forward(self, x, edge_index, batch=None):
        x = self.conv3(self.conv2(self.conv1(x, edge_index).relu(), edge_index).relu(), edge_index)
        return self.lin(gnn.global_add_pool(x.relu() if self.last_relu else x, batch))


def gin_layer(inputs, width):
    return gnn.GINConv(nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width)))


def as_data(data, index):
    graph = data.graph(index)
    x, ends = torch.tensor(graph.features.toarray()).float(), np.array(graph.adjacency.nonzero())
    return Data(x, torch.tensor(ends).long(), y=torch.tensor([data.labels[index]]))


def trained_gin(data, epochs, batch_size):
    """A PyG GIN 3 x 32, its frozen model, and its test accuracy."""
    torch.manual_seed(0)
    module = Classifier(gin_layer, data.n_features, 32, len(data.class_names), last_relu=True)
    batches = list(DataLoader([as_data(data, index) for index in data.split.train], batch_size, shuffle=True))
    optimiser = torch.optim.Adam(module.parameters(), 3e-3)
    for batch in batches * epochs:
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(batch.x, batch.edge_index, batch.batch), batch.y).backward()
        optimiser.step()
    model = axkit.from_pyg(module.eval(), data)
    print(f"Test accuracy: {np.mean((model.predict(data) == data.labels)[data.split.test]):.1%}\n")
    return module, model


def sampled(graphs, count):
    return np.sort(np.random.default_rng(0).permutation(graphs)[:count])


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def explain_both_ways(model, data, graphs):
    def row(domain):
        axkit.explain(model, data, graphs[:2], domain=domain, budget=3)
        found, seconds = timed(axkit.explain, model, data, graphs, domain=domain)
        sizes = found.sizes[found.sizes >= 0]
        counts = len(graphs), len(sizes), found.minimal.sum()
        return domain, *counts, f"{sizes.mean():.1f}", f"{seconds:.1f}", f"{seconds / len(graphs):.3f}"

    header = ["Domain", "Graphs", "Proved sufficient", "Proved minimal", "Kept", "CPU s", "A graph"]
    print_table(header, map(row, ("nodes", "edges")))


def mutag(sample=188):
    data = load("tu/MUTAG")
    explain_both_ways(trained_gin(data, 100, 32)[1], data, sampled(len(data), sample))


def mutagenicity(sample=500):
    """The overlap is on a fifth as many mutagens, which hold NO2 or NH2 and are predicted rightly."""
    data, prefix = load("tu/Mutagenicity"), data_path("tu/Mutagenicity") / "raw" / "Mutagenicity"
    module, model = trained_gin(data, 25, 64)
    explain_both_ways(model, data, sampled(len(data), sample))
    marked = np.loadtxt(f"{prefix}_A.txt", int, delimiter=",")[np.loadtxt(f"{prefix}_edge_gt.txt") == 1] - 1
    owners = data.graph_of[marked[:, 0]]
    mutagens = np.flatnonzero((data.labels == 0) & (model.predict(data) == 0))
    graphs = sampled(np.intersect1d(owners, mutagens), max(sample // 5, 1))
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}
    explainer, figures = Explainer(module, GNNExplainer(), "model", config, edge_mask_type="object"), {}
    for each in axkit.explain(model, data, graphs, domain="edges"):
        graph, own = as_data(data, each.target), marked[owners == each.target] - data.offsets[each.target]
        truth, ends = (
            {tuple(sorted(edge)) for edge in own.tolist()},
            np.sort(graph.edge_index.T.numpy(), axis=1),
        )
        mask = explainer(graph.x, graph.edge_index).edge_mask.numpy()
        ranked, shuffled = (
            list(dict.fromkeys(map(tuple, ends[order].tolist())))
            for order in (np.argsort(-mask), np.random.default_rng(each.target).permutation(len(ends)))
        )
        sets = {
            "axkit": list(map(tuple, each.edges.tolist())),
            "GNNExplainer, as many edges": ranked[: max(each.size, 0)],
            "GNNExplainer, told the motif's size": ranked[: len(truth)],
            "Random, as many edges": shuffled[: max(each.size, 0)],
        }
        for name, edges in sets.items():
            shared, verdict = (
                len(truth & set(edges)),
                axkit.verify(model, data, each.target, edges, domain="edges"),
            )
            overlap = shared / len(truth | set(edges)), shared / len(truth), bool(verdict)
            figures.setdefault(name, []).append((len(edges), *overlap))
    header = [f"On {len(graphs)} mutagens", "Edges", "Jaccard", "Motif edges found", "Proved sufficient"]
    print_table(
        header, ([name, *(f"{mean:.2f}" for mean in np.mean(own, axis=0))] for name, own in figures.items())
    )


@torch.no_grad()
def worst_lead(module, graph, budget):
    """The module's least lead over every deletion within the budget; None if those are too many."""
    edges, slots = np.unique(np.sort(graph.edge_index.T.numpy(), axis=1), axis=0, return_inverse=True)
    if sum(comb(len(edges), size) for size in range(budget + 1)) > MOST_CASES:
        return None
    cases = [case for size in range(budget + 1) for case in combinations(range(len(edges)), size)]
    kept = np.ones((len(cases), len(edges)), bool)
    for row, case in zip(kept, cases, strict=True):
        row[list(case)] = False
    copies, columns = map(torch.tensor, np.nonzero(kept[:, slots.ravel()]))
    batch = torch.arange(len(cases)).repeat_interleave(graph.num_nodes)
    logits = module(
        graph.x.repeat(len(cases), 1), graph.edge_index[:, columns] + copies * graph.num_nodes, batch
    )
    own = int(logits[0].argmax())
    return float((logits[:, own].numpy() - np.delete(logits.numpy(), own, axis=1).max(axis=1)).min())


def published(sample=600):
    def rows(name):
        data = load(f"tu/{name}")
        sage = partial(gnn.SAGEConv, aggr="sum")
        module = Classifier(sage, data.n_features, 16, len(data.class_names), last_relu=False).eval()
        state = np.load(data_path("scip-mpnn") / f"{name}.npz")
        module.load_state_dict({key: torch.tensor(state[key]) for key in state})
        model, graphs = axkit.from_pyg(module, data), sampled(len(data), sample)
        axkit.explain(model, data, graphs[:2], domain="edges", budget=2)
        for budget in range(1, 6):
            runs = [
                timed(axkit.verify, model, data, graph, [], domain="edges", budget=budget) for graph in graphs
            ]
            answers, seconds = (
                [verdict.sufficient for verdict, _ in runs],
                np.array([spent for _, spent in runs]),
            )
            leads = [(worst_lead(module, as_data(data, each.target), budget), each) for each, _ in runs]
            equal = [each.sufficient is (lead > each.margin) for lead, each in leads if lead is not None]
            in_time = np.mean(np.not_equal(answers, None) & (seconds <= PATIENCE))
            counts = (answers.count(answer) for answer in (True, False, None))
            times = f"{in_time:.1%}", f"{seconds.mean():.3f}", f"{seconds.max():.2f}"
            yield name, budget, *counts, *times, f"{sum(equal)} of {len(equal)}"

    header = [
        "Model",
        "Budget",
        "Robust",
        "Refuted",
        "Undecided",
        f"Decided in {PATIENCE} s",
        "Mean s",
        "Most s",
    ]
    print_table(
        [*header, "Equal to brute force"], (row for name in ("MUTAG", "ENZYMES") for row in rows(name))
    )


def sgr(sample=30, part="validation"):
    """Validation graphs are as small as those of training, and test graphs five times larger."""
    data = axkit.spurious_motif(0.9, counts=(3000, 600, 600), seed=100)
    model = axkit.train(data, "sgr", seed=100, device="cpu")

    def row():
        graphs = data.subset(sampled(getattr(data.split, part), sample))
        rationales = enumerate(model.rationales(graphs))
        answers = [axkit.verify(model, graphs, graph, nodes).sufficient for graph, nodes in rationales]
        found, seconds = timed(axkit.explain, model, graphs)
        inside = [graphs.truth[graphs.rows(each.target)][each.items] for each in found if each.size > 0]
        return (
            f"{len(graphs)} {part}",
            f"{np.mean(model.predict(graphs) == graphs.labels):.0%}",
            *(f"{answers.count(answer) / len(graphs):.0%}" for answer in (True, False, None)),
            f"{found.sizes[found.sizes >= 0].mean():.1f} of {graphs.sizes[found.sizes >= 0].mean():.1f}",
            f"{found.minimal.mean():.0%}",
            f"{sum(each.all() for each in inside)} of {len(inside)}",
            f"{np.mean([each.sum() / 5 for each in inside]):.0%}",
            f"{seconds / len(graphs):.1f}",
        )

    header = [
        "Graphs",
        "Accuracy",
        "Rationales proved",
        "Refuted",
        "Undecided",
        "Nodes kept",
        "Proved minimal",
    ]
    print_table([*header, "Within the motif", "Of the motif kept", "CPU s a graph"], [row()])


def sgr_test(sample=10):
    sgr(sample, "test")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mutag, mutagenicity, published, sgr, sgr_test)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--sample", type=int, help="graphs for each row; by default 188, 500, all, 30, 10")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    torch.set_num_threads(1)
    for name in arguments.parts or parts:
        print(f"## {name}\n", flush=True)
        print(f"{timed(parts[name], *filter(None, [arguments.sample]))[1]:.0f} CPU s in all\n", flush=True)
