"""Proved subgraph explanations of four trained modules, in the domain edges with the default limits.

Times are CPU time of all threads, after compiling. Figures marked * are of the checked nodes only.
"""

import argparse
import time

import numpy as np
from common import print_table
from scipy import sparse
from subgraph_models import TITLES, trained

import axkit
from axkit.problems.posing import pose

HUB_EDGES, HUB_SECONDS = 5000, 2


def sampled(nodes, count):
    return np.sort(np.random.default_rng(0).permutation(nodes)[:count])


def cpu_timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def overlap(graph, explanation):
    """Jaccard's index, precision and recall against the edges of the true motif."""
    kept, true = (
        set(map(tuple, e.tolist())) for e in (explanation.edges, graph.motif_edges(explanation.target))
    )
    both = len(kept & true)
    return both / len(kept | true), both / max(len(kept), 1), both / len(true)


def verified_again(module, data, model, explanation):
    """Whether `verify` proves it. The module must also keep its class with only the kept edges."""
    verdict = axkit.verify(model, data, explanation.target, explanation)
    ends = np.sort(data.edge_index.numpy(), axis=0)
    kept = np.isin([data.num_nodes, 1] @ ends, explanation.edges @ [data.num_nodes, 1])
    alone = module(data.x, data.edge_index[:, kept])[explanation.target].argmax()
    assert verdict.sufficient is not False, verdict
    assert alone == explanation.prediction, explanation
    return verdict.sufficient is True


def row(name, sample, checked):
    module, data, source = trained(name)
    model, graph = axkit.from_pyg(module, data), axkit.Graph.from_pyg(data)
    nodes = sampled(np.flatnonzero(source.labels > 0) if name == "shapes" else graph.targets(), sample)
    axkit.explain(model, graph, nodes[:1], domain="edges")  # compiles
    found, seconds = cpu_timed(lambda: axkit.explain(model.replace(), graph, nodes, domain="edges"))
    sizes, setting = found.sizes[found.sizes >= 0], pose(model, graph, "edges")
    candidates = np.mean([len(setting.problem(node)[1]) for node in nodes])
    few = [found[node] for node in sampled(found.targets[found.sizes >= 0], checked)]
    guesses = [setting.problem(each.target)[0].guess().sum() for each in few]
    overlaps = [overlap(source, each) for each in found if name == "shapes" and each.size >= 0]
    return (
        TITLES[name],
        f"{np.mean((model.predict(graph) == graph.labels)[source.split.test]):.1%}",
        f"{len(sizes):,} of {len(nodes):,}",
        f"{candidates:.1f}",
        f"{sizes.mean():.2f} ({sizes.mean() / candidates:.1%})",
        f"{np.median(sizes):g}",
        f"{np.mean(found.sizes == 0):.1%}",
        f"{found.minimal.mean():.1%}",
        f"{seconds:.1f}",
        f"{np.mean([each.size for each in few]):.2f}",
        f"{np.mean(guesses):.2f}, {np.median(guesses):g}",
        f"{sum(verified_again(module, data, model, each) for each in few)} of {len(few)}",
        ", ".join(f"{mean:.2f}" for mean in np.mean(overlaps, axis=0)) if overlaps else "",
    )


def hub_row(name):
    """A new node, with the features of the first, joined to 5,000 nodes of two copies of Cora."""
    module, data, _ = trained(name)
    model, cora = axkit.from_pyg(module, data), axkit.Graph.from_pyg(data)
    hub = 2 * cora.n_nodes
    spokes = np.isin(np.arange(hub), sampled(hub, HUB_EDGES))[None] * 1.0
    graph = axkit.Graph(
        sparse.block_array([[sparse.block_diag([cora.adjacency] * 2), spokes.T], [spokes, None]]),
        sparse.vstack([cora.features, cora.features, cora.features[:1]]),
    )
    axkit.explain(model, cora, [0], domain="edges")  # compiles
    (found,), seconds = cpu_timed(
        lambda: axkit.explain(model, graph, [hub], domain="edges", time_limit=HUB_SECONDS)
    )
    candidates = len(found.setting.problem(hub)[1])
    return (
        TITLES[name],
        f"{candidates:,}",
        f"{found.size:,}",
        "yes" if found.minimal else "no",
        f"{seconds:.1f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*TITLES, "hub"], help=f"of {', '.join(TITLES)} and hub")
    parser.add_argument("--sample", type=int, help="explain this many random nodes; default: all")
    parser.add_argument(
        "--checked", type=int, default=100, help="of which this many are searched and verified again"
    )
    given = parser.parse_args()
    if unknown := set(given.names) - {*TITLES, "hub"}:
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    header = ["Model", "Test accuracy", "Explained", "Candidates", "Kept, mean", "Median", "Need no edge"]
    header += ["Proved minimal", "CPU s", "Kept, mean*", "Search only: mean, median*", "Verified again*"]
    header += ["Motif: Jaccard, precision, recall"]
    if names := [name for name in given.names if name != "hub"]:
        print_table(header, (row(name, given.sample, given.checked) for name in names))
    if "hub" in given.names:
        header = [
            f"A hub of {HUB_EDGES:,} edges, limit {HUB_SECONDS} s",
            "Candidates",
            "Kept",
            "Proved minimal",
            "CPU s",
        ]
        print_table(header, map(hub_row, ("sage", "gcn", "gat")))
