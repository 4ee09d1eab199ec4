"""The edge masks of GNNExplainer and PGExplainer, audited against deleting edges. Times are CPU time.

The nodes are random ones that need some edge: for the others every mask suffices. GNNExplainer has PyG's
defaults, and PGExplainer trains for 30 epochs on 20 nodes.
"""

import sys
import time

import numpy as np
import torch
from common import print_table
from subgraph_models import TITLES, trained
from torch_geometric.explain import Explainer, GNNExplainer, PGExplainer
from torch_geometric.utils import k_hop_subgraph

import axkit

SAMPLE = int(sys.argv[1]) if len(sys.argv) > 1 else 20
PG_NODES, PG_EPOCHS = 20, 30
CONFIG = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}


def around(data, model, node):
    """The part that holds every candidate: x, edge_index, the node's place, and a mask of its edges."""
    nodes, edges, place, inside = k_hop_subgraph(
        int(node), model.hops + 1, data.edge_index, relabel_nodes=True
    )
    return data.x[nodes], edges, int(place), inside


def gnnexplainer(module, data, model, pool):
    """PyG's defaults: 100 epochs at a rate of 0.01."""
    explainer = Explainer(module, GNNExplainer(), "model", CONFIG, edge_mask_type="object")
    return lambda x, edges, place: explainer(x, edges, index=place).edge_mask


def pgexplainer(module, data, model, pool):
    """30 epochs at a rate of 0.003, as in PyG's documentation, against the module's own classes."""
    algorithm = PGExplainer(epochs=PG_EPOCHS, lr=0.003)
    explainer = Explainer(module, algorithm, "phenomenon", CONFIG, edge_mask_type="object")
    parts = [around(data, model, node)[:3] for node in pool[-PG_NODES:]]
    classes = [module(x, edges).argmax(1) for x, edges, _ in parts]
    for epoch in range(PG_EPOCHS):
        for (x, edges, place), target in zip(parts, classes, strict=True):
            algorithm.train(epoch, module, x, edges, target=target, index=place)
    return lambda x, edges, place: (
        explainer(x, edges, target=module(x, edges).argmax(1), index=place).edge_mask
    )


def at_random(module, data, model, pool):
    """The baseline: the node's own edges first, and otherwise any order."""
    return lambda x, edges, place: torch.rand(edges.shape[1]) + (edges[1] == place)


def ranking(method, data, model, node):
    """Every edge near the node, by falling score. Those that the explainer leaves at 0 come last."""
    x, edges, place, inside = around(data, model, node)
    scores = method(x, edges, place)
    return data.edge_index[:, inside].T[scores.argsort(descending=True, stable=True)].numpy()


def rows(name):
    module, data, source = trained(name)
    model, graph = axkit.from_pyg(module, data), axkit.Graph.from_pyg(data)
    module.requires_grad_(False)
    pool = np.random.default_rng(0).permutation(np.flatnonzero(source.labels >= (name == "shapes")))
    needy = (
        node
        for node in pool.tolist()
        if axkit.verify(model, graph, node, [], domain="edges").sufficient is False
    )
    nodes = [next(needy) for _ in range(SAMPLE)]
    start = time.process_time()
    ours = axkit.explain(model, graph, nodes, domain="edges")
    each = f"{1000 * (time.process_time() - start) / SAMPLE:,.0f}"
    yield (
        TITLES[name],
        "axkit",
        np.sum(ours.sizes >= 0),
        0,
        f"{np.median(ours.sizes):g}",
        f"{ours.sizes.mean():.1f}",
        each,
    )
    methods = {"GNNExplainer": gnnexplainer, "PGExplainer": pgexplainer, "own edges first": at_random}
    for title, prepare in methods.items():
        torch.manual_seed(0)
        method, start = prepare(module, data, model, pool), time.process_time()
        rankings = {node: ranking(method, data, model, node) for node in nodes}
        each = f"{1000 * (time.process_time() - start) / SAMPLE:,.0f}"
        audits = axkit.audit(model, graph, rankings, top=ours, domain="edges", time_limit=0.25)
        verdicts, needed = [a.verdict.sufficient for a in audits], [a.prefix for a in audits]
        cells = verdicts.count(True), verdicts.count(None), f"{np.median(needed):g}", f"{np.mean(needed):.1f}"
        yield "", title, *cells, each


if __name__ == "__main__":
    header = ["Model", "Method", f"Sufficient at axkit's size, of {SAMPLE}", "Undecided"]
    header += ["Edges needed, median", "Mean", "ms a node"]
    print_table(header, (row for name in sys.argv[2:] or ("sage", "gcn", "shapes") for row in rows(name)))
