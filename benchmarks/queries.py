"""Explanations that survive added features; the queries on real nodes; auditing two simple rankings."""

import time

import numpy as np
from common import load, print_table

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.problems.posing import pose

SAMPLE = 100


def spent(function):
    """The function's result, and its CPU seconds."""
    start = time.process_time()
    return function(), time.process_time() - start


def additions(name, model, graph):
    plain = axkit.explain(model, graph)
    for domain in ("present", "present+1", "present+5"):
        axkit.explain(model, graph, [0], domain=domain)  # loads the kernels
        pose(model, graph, "rows")  # so that setting is timed too
        found, seconds = spent(lambda domain=domain: axkit.explain(model, graph, domain=domain))
        survive = np.mean([bool(each) for each in axkit.verify_all(model, graph, plain, domain=domain)])
        has = found.sizes >= 0
        sizes = (f"{np.median(each[has]):g} / {each[has].mean():.1f}" for each in (found.sizes, plain.sizes))
        yield name, domain, f"{1 - has.mean():.1%}", *sizes, f"{survive:.1%}", f"{seconds:.2f} s"


def queries(model, graph, nodes):
    logits = model.logits(graph)
    ranks = np.argsort(-logits, axis=1)

    def strongest(node):
        pairs = axkit.why(model, graph, node).pairs
        return np.bincount(pairs[:, 1], minlength=1).argmax()

    commonest = {node: strongest(node) for node in nodes}
    asked = {
        "why": lambda node: axkit.why(model, graph, node),
        "why, by feature": lambda node: axkit.why(model, graph, node, by="feature"),
        "why, by node": lambda node: axkit.why(model, graph, node, by="node"),
        "why, without its commonest feature": lambda node: axkit.why(
            model, graph, node, avoid={"features": [commonest[node]]}
        ),
        "why, hop 2 at cost 5": lambda node: axkit.why(model, graph, node, costs={"hops": {2: 5}}),
        "why_not": lambda node: axkit.why_not(model, graph, node),
        "why_not, boolean": lambda node: axkit.why_not(model, graph, node, domain="boolean"),
        "why_not, towards the runner-up": lambda node: axkit.why_not(
            model, graph, node, towards=ranks[node, 1]
        ),
        "why_not, towards the last class": lambda node: axkit.why_not(
            model, graph, node, towards=ranks[node, -1]
        ),
    }
    for name, query in asked.items():
        query(nodes[0])
        answers, seconds = zip(
            *(spent(lambda node=node, query=query: query(node)) for node in nodes), strict=True
        )
        found = [each for each in answers if each]
        fates = [each.exists for each in answers]
        yield (
            name,
            f"{len(found)} ({sum(each.lower_bound == each.cost for each in found)})",
            fates.count(False),
            fates.count(None),
            f"{np.median([each.size for each in found]):g}",
            f"{1000 * np.median(seconds):.1f} / {1000 * max(seconds):.0f} ms",
        )


def enumeration(model, graph, nodes):
    for query in (axkit.why, axkit.why_not):
        sets, seconds = spent(
            lambda query=query: [list(query(model, graph, node).enumerate(limit=20)) for node in nodes]
        )
        count = sum(map(len, sets))
        yield query.__name__, count, f"{1000 * seconds / count:.1f} ms"


def relevance(model, graph, nodes):
    for by in ("pair", "feature", "node"):
        found, seconds = zip(
            *(spent(lambda node=node, by=by: axkit.relevance(model, graph, node, by=by)) for node in nodes),
            strict=True,
        )
        roles = ("necessary", "relevant", "irrelevant", "undecided")
        counts = (f"{sum(len(getattr(each, role)) for each in found):,}" for role in roles)
        yield (
            by,
            *counts,
            sum(not len(each.undecided) for each in found),
            f"{1000 * np.median(seconds):.0f} ms",
        )


def audits(model, graph, nodes):
    own, step = axkit.explain(model, graph, nodes), propagation_matrix(graph, model.propagation)
    rows, classes = step @ step, model.predict(graph)
    rankings = {
        "gradient x input": lambda node: graph.features * rows[[node]].T * model.weights[:, classes[node]],
        "the class's weights": lambda node: model.weights[None, :, classes[node]],
    }
    for name, ranking in rankings.items():
        masks = {node: ranking(node) for node in nodes}
        found, seconds = spent(lambda masks=masks: axkit.audit(model, graph, masks, top=own))
        figures = [(each.verdict.size, each.prefix, len(each.repair), len(each.trim)) for each in found]
        means = (f"{mean:.1f}" for mean in np.mean(figures, axis=0))
        yield name, sum(bool(each.verdict) for each in found), *means, f"{1000 * seconds / len(nodes):.0f} ms"


def main():
    graphs = {name: load(name) for name in ("Cora", "CiteSeer")}
    models = {name: axkit.SGC.fit(graph) for name, graph in graphs.items()}
    print_table(
        [
            "Data",
            "Domain",
            "No explanation",
            "Median / mean size",
            "In present",
            "present's hold",
            "CPU time",
        ],
        (row for name in graphs for row in additions(name, models[name], graphs[name])),
    )
    known = models["Cora"], graphs["Cora"]
    nodes = np.random.default_rng(0).choice(graphs["Cora"].n_nodes, SAMPLE, replace=False).tolist()
    print_table(
        ["Query", "Found (proved best)", "Impossible", "Undecided", "Median size", "Median / worst CPU time"],
        queries(*known, nodes),
    )
    print_table(["First 20 sets of", "Sets", "CPU time a set"], enumeration(*known, nodes[:20]))
    print_table(
        ["By", "Necessary", "Relevant", "Irrelevant", "Undecided", "Nodes fully decided", "Median CPU time"],
        relevance(*known, nodes[:20]),
    )
    print_table(
        ["Ranking", "Sufficient", "Claimed", "Prefix", "Repair", "Trim", "CPU time a node"],
        audits(*known, nodes),
    )


if __name__ == "__main__":
    main()
