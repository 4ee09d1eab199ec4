"""What the benchmarks of the neural models share."""

import numpy as np
import torch

import axkit


def spread(values, digits=1):
    """The mean, and the standard deviation in brackets."""
    return f"{np.mean(values):.{digits}f} ({np.std(values, ddof=len(values) > 1):.{digits}f})"


def logit_gap(network, inputs, model, graph):
    """How far the frozen logits are from the torch network's, in both precisions."""
    with torch.no_grad():
        single, double = (
            np.abs(network.to(precision)(inputs()).cpu().numpy() - model.logits(graph)).max()
            for precision in (torch.float32, torch.float64)
        )
    return f"Largest logit gap to torch: {single:.1e} in float32, {double:.1e} in float64."


def verified(model, graph, count, domain="present", time_limit=1.0):
    """Explain sampled nodes, and check each explanation with `verify`."""
    if not count:
        return ""
    nodes = np.random.default_rng(0).choice(graph.n_nodes, count, replace=False)
    found = axkit.explain(model, graph, nodes, domain=domain, time_limit=time_limit)
    verdicts = [axkit.verify(model, graph, each.target, each, time_limit=time_limit) for each in found]
    return (
        f"{sum(map(bool, verdicts))} of {count} explanations proved sufficient and "
        f"{sum(verdict.minimal is True for verdict in verdicts)} minimal; "
        f"median size {np.median(found.sizes):g} (scope {found.scope}, domain {found.domain})."
    )
