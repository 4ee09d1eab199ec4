"""Explanations of a 2-layer PyG GCN on Cora: sizes, times, proofs of minimality, and a check by MILP."""

import time

import numpy as np
from common import load, print_table, timed

import axkit
from axkit.problems.posing import pose
from tests.support.pyg_models import GCN, trained
from tests.support.relu_milp import Milp

SAMPLE, SECONDS = 100, 2.0
MILP_NODES, MILP_CANDIDATES, TOLERANCE = 10, 60, 1e-6


def candidates(model, graph, nodes):
    setting = pose(model, graph)
    return np.array([setting.problem(node)[0].n_variables for node in nodes])


def explain_row(width, model, graph, nodes, time_limit):
    start = time.process_time()
    found, seconds = timed(lambda: axkit.explain(model, graph, nodes, time_limit=time_limit))
    cpu_seconds, counts = time.process_time() - start, candidates(model, graph, nodes)
    minimal = np.array([bool(explanation.minimal) for explanation in found])
    # Every set is proved again, and so is every claim of minimality, with the default limits.
    setting = pose(model, graph)
    repeated = 0
    for explanation in (each for each in found if each.exists):
        if explanation.minimal:
            repeated += axkit.verify(model, graph, explanation.target, explanation).minimal is True
        else:
            problem, variables = setting.problem(explanation.target)
            repeated += problem.check(variables.locate(explanation.members)[0]).sufficient is True
    return (
        width,
        f"{len(nodes):,}",
        f"{time_limit:g} s" if time_limit else "default",
        f"{seconds:.1f} ({cpu_seconds:.1f})",
        f"{found.sizes[found.sizes >= 0].mean():.1f} of {counts.mean():.0f}",
        f"{np.mean(found.sizes / counts):.1%}",
        f"{minimal.mean():.0%}",
        f"{repeated:,} of {np.sum(found.sizes >= 0):,}",
    )


def milp_row(width, model, graph):
    """Each explanation, and the same without one member, on nodes with few candidates."""
    random, program = np.random.default_rng(0), Milp(model, graph)
    small = np.flatnonzero(candidates(model, graph, range(graph.n_nodes)) <= MILP_CANDIDATES)
    ends, agreed, asked = (program.features, 0 * program.features), 0, 0
    for found in axkit.explain(model, graph, random.permutation(small)[:MILP_NODES], time_limit=SECONDS):
        for pairs in (found.pairs, random.permutation(found.pairs)[1:]):
            least = program.over_pairs(found.target, found.prediction, pairs, ends)
            verdict = axkit.verify(model, graph, found.target, pairs)
            agreed += verdict.sufficient == (least > 0) and verdict.worst_margin <= least + TOLERANCE
            asked += 1
    return width, asked, int(agreed)


def main():
    graph = load("Cora")
    models = {width: axkit.from_pyg(*trained(GCN, graph, width=width)) for width in (16, 64)}
    everyone = np.arange(graph.n_nodes)
    sample = np.random.default_rng(0).permutation(everyone)[:SAMPLE]
    axkit.explain(models[16], graph, sample[:10])  # compiles
    print_table(
        ["Units", "Nodes", "Limit", "Seconds (CPU)", "Mean size", "Mean share", "Minimal", "Proved again"],
        (
            explain_row(width, model, graph, nodes, time_limit)
            for width, model in models.items()
            for nodes, time_limit in ((everyone, None), (sample, SECONDS))
        ),
    )
    print_table(["Units", "Sets", "The MILP agrees"], [milp_row(16, models[16], graph)])


if __name__ == "__main__":
    main()
