"""Frozen models against the PyG modules they came from: logits, counterexamples and worst cases."""

import copy

import numpy as np
import torch
from common import load, print_table

import axkit
from tests.support.pyg_cases import MODULES, obstacle, output_of, quirky_graphs, randomised
from tests.support.pyg_models import GCN, SGC, around, as_data, trained

SAMPLE = 50


def gap(module, data):
    """The largest difference between frozen logits and the module's own, in float32."""
    output = output_of(copy.deepcopy(module), data).numpy()
    logits = axkit.from_pyg(module, data).logits(axkit.Graph.from_pyg(data))
    return np.abs(logits[:, -output.shape[1] :] - output).max()


def logit_rows(cora):
    """Random weights on Cora's edges, with 64 of its features."""
    data = as_data(cora)
    graphs = quirky_graphs(data.x[:, data.x.sum(0).topk(64).indices], data.edge_index)
    for name, make in MODULES.items():
        torch.manual_seed(0)
        module = randomised(make(64, 7))
        gaps = {quirk: gap(module, each) for quirk, each in graphs.items() if not obstacle(name, quirk)}
        worst = max(gaps, key=gaps.get)
        yield name, f"{len(gaps)} of {len(graphs)}", f"{gaps[worst]:.1e}", worst


def worst_lead(module, data, axp, steps):
    """The module's least lead over the completions that its own gradients point to, for each rival in turn.

    One step reaches the true worst case of a linear module. For a GCN this is a search, not a proof.
    """
    nodes, edges, place = around(data, axp.target)
    free = data.x != 0
    free[tuple(axp.pairs.T)] = False
    whole, free, least = data.x[nodes], free[nodes], np.inf
    rivals = [other for other in range(int(data.y.max()) + 1) if other != axp.prediction]
    for rival in rivals:
        x = whole
        for _ in range(steps):
            x = x.detach().requires_grad_()
            scores = module(x, edges)[place]
            (slopes,) = torch.autograd.grad(scores[axp.prediction] - scores[rival], x)
            x = whole * ~(free & (slopes > 0))
            with torch.no_grad():
                scores = module(x, edges)[place]
            least = min(least, (scores[axp.prediction] - scores[rivals].max()).item())
    return least


def replay_row(kind, cora):
    module, data = trained(kind, cora)
    model = axkit.from_pyg(module, data)
    with torch.no_grad():
        output = module(data.x, data.edge_index).numpy()
    difference = np.abs(np.log(model.probabilities(cora)) - output).max()
    nodes = np.random.default_rng(0).choice(cora.n_nodes, SAMPLE, replace=False)

    refuted = changed = 0
    for axp in axkit.explain(model, cora, nodes):
        # Without one pair a minimal explanation only just fails, so these are the closest calls.
        verdict = axkit.verify(model, cora, axp.target, axp.pairs[1:], time_limit=2)
        if verdict.sufficient is False:
            near, edges, place = around(data, axp.target)
            x = torch.tensor(verdict.counterexample[near.numpy()].toarray(), dtype=torch.float32)
            with torch.no_grad():
                changed += int(module(x, edges)[place].argmax()) != axp.prediction
            refuted += 1

    axps = [axp for axp in axkit.explain(model, cora, nodes) if axp.size >= 0]
    leads = np.array([worst_lead(module, data, axp, 1 if kind is SGC else 3) for axp in axps])
    return (
        kind.__name__,
        f"{difference:.1e}",
        f"{changed} of {refuted}",
        f"{np.sum(leads <= 0)} of {len(leads)}",
        f"{leads.min():.2e}",
    )


if __name__ == "__main__":
    cora = load("Cora")
    print_table(["Module", "Graph quirks", "Largest gap", "On"], logit_rows(cora))
    header = ["Trained on Cora", "Largest gap", "Counterexamples that flip it"]
    header += ["Worst cases that flip it", "Least lead"]
    print_table(header, (replay_row(kind, cora) for kind in (SGC, GCN)))
