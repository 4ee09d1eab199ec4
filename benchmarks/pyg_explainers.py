"""GNNExplainer and a gradient ranking, audited at the size of axkit's explanation. Times are CPU time."""

import sys
import time
from functools import partial

import numpy as np
import torch
from common import load, print_table
from torch_geometric.explain import Explainer, GNNExplainer

import axkit
from tests.support.pyg_models import GCN, SGC, around, trained

SAMPLE = int(sys.argv[1]) if len(sys.argv) > 1 else 20


def gnnexplainer(module, x, edges, node):
    """PyG's defaults: 100 epochs at a rate of 0.01."""
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "log_probs"}
    explainer = Explainer(module, GNNExplainer(), "model", config, node_mask_type="attributes")
    return explainer(x, edges, index=node).node_mask


def gradient(module, x, edges, node):
    """Input times the gradient of the predicted class's log-probability, the most helpful first."""
    x = x.clone().requires_grad_()
    (slopes,) = torch.autograd.grad(module(x, edges)[node].max(), x)
    return slopes * x.detach()


def ranking(method, module, data, node):
    """Every present pair near the node, by falling score."""
    nodes, edges, place = around(data, node)
    x = data.x[nodes]
    scores, pairs = method(module, x, edges, place), x.nonzero()
    pairs = pairs[scores[x != 0].argsort(descending=True, stable=True)]
    return torch.stack([nodes[pairs[:, 0]], pairs[:, 1]], dim=1).numpy()


def per_node(function, nodes):
    """The function's result at each node, and the mean time as text."""
    start = time.process_time()
    results = {node: function(node) for node in nodes}
    return results, f"{1000 * (time.process_time() - start) / len(nodes):,.1f}"


def rows(kind, graph):
    module, data = trained(kind, graph)
    model = axkit.from_pyg(module, data)
    nodes = np.random.default_rng(0).choice(graph.n_nodes, SAMPLE, replace=False).tolist()
    axps = axkit.explain(model, graph, nodes)  # also loads the kernels
    proved = sum(bool(axkit.verify(model, graph, axp.target, axp, time_limit=2)) for axp in axps)
    _, ours = per_node(lambda node: axkit.explain(model, graph, [node]), nodes)
    yield (
        kind.__name__,
        "axkit",
        f"{proved} of {SAMPLE}",
        SAMPLE - proved,
        f"{axps.sizes.mean():.0f}",
        "1.00",
        ours,
    )
    for name, method in (("GNNExplainer", gnnexplainer), ("gradient x input", gradient)):
        torch.manual_seed(0)
        rankings, theirs = per_node(partial(ranking, method, module, data), nodes)
        audits = axkit.audit(model, graph, rankings, top=axps, time_limit=2)
        verdicts = [audits[node].verdict.sufficient for node in nodes]
        needed = np.array([audits[node].prefix for node in nodes])
        ratio = np.median(np.maximum(needed, 1) / np.maximum(axps.sizes, 1))
        cells = f"{verdicts.count(True)} of {SAMPLE}", verdicts.count(None), f"{needed.mean():.0f}"
        yield kind.__name__, name, *cells, f"{ratio:.2f}", theirs


if __name__ == "__main__":
    cora = load("Cora")
    header = ["Model", "Method", "Sufficient at the AXp's size", "Undecided", "Pairs needed, mean"]
    header += ["Over the AXp, median", "ms a node"]
    print_table(header, (row for kind in (SGC, GCN) for row in rows(kind, cora)))
