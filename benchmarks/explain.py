"""SGC accuracy, and explaining all of Cora: speed against a NumPy baseline, size against the optimum."""

import numpy as np
from common import load, peak_megabytes, print_table, timed
from scipy.optimize import LinearConstraint, milp

import axkit
from axkit.data.propagation import propagation_matrix


def accuracy(name):
    graph = load(name)
    model, seconds = timed(lambda: axkit.SGC.fit(graph))
    test = graph.split.test
    majority = np.bincount(graph.labels[test]).max() / len(test)
    return (
        name,
        f"{np.mean(model.predict(graph)[test] == graph.labels[test]):.1%}",
        f"{majority:.1%}",
        f"{seconds:.1f} s",
    )


class Baseline:
    """Per node: build the loss matrix, sort by largest loss, delete in a Python loop. Set-up is not timed."""

    def __init__(self, model, graph, domain):
        step = propagation_matrix(graph, model.propagation)
        self.rows, self.features = step @ step, graph.features.toarray()
        self.weights, self.logits, self.domain = model.weights, model.logits(graph), domain
        per_node = (
            np.diff(graph.features.indptr)
            if domain == "present"
            else np.full(graph.n_nodes, graph.n_features)
        )
        self.pair_counts = (self.rows != 0) @ per_node

    def system(self, node):
        row = slice(*self.rows.indptr[node : node + 2])
        values, own = self.features[self.rows.indices[row]], self.logits[node].argmax()
        near, feature = np.nonzero(values if self.domain == "present" else np.ones_like(values))
        moves = self.rows.data[row][near] * (2 * values[near, feature] - 1)
        contrasts = self.weights[feature, own, None] - np.delete(self.weights[feature], own, axis=1)
        return np.maximum(moves[:, None] * contrasts, 0), self.logits[node, own] - np.delete(
            self.logits[node], own
        )

    def size(self, node):
        loss, room = self.system(node)
        kept = 0
        for pair in loss[np.argsort(loss.max(axis=1))]:
            if (pair < room).all():
                room -= pair
            else:
                kept += 1
        return kept

    def optimum(self, node):
        loss, slack = self.system(node)
        enough = LinearConstraint(loss.T, lb=loss.sum(axis=0) - slack)
        ones = np.ones(len(loss))
        return milp(
            ones, constraints=enough, integrality=ones, bounds=(0, 1), options={"presolve": False}
        ).fun


def speed(model, graph, domain, sample):
    axkit.explain(model, graph, [0], domain=domain)
    baseline, seconds, sampled = Baseline(model, graph, domain), np.inf, np.inf
    for _ in range(5):  # in turns, as the speed of a shared machine drifts
        # A fresh copy of the model has nothing cached, so each run starts from the arrays.
        copies = [model.replace() for _ in range(20 if domain == "present" else 1)]
        found, own = timed(
            lambda copies=copies: axkit.explain(copies.pop(), graph, domain=domain), len(copies)
        )
        seconds, sampled = min(seconds, own), min(sampled, timed(lambda: list(map(baseline.size, sample)))[1])
    scaled = sampled * baseline.pair_counts.sum() / baseline.pair_counts[sample].sum()
    return (
        domain,
        f"{seconds:.3f} s",
        f"{scaled:.1f} s",
        f"{scaled / seconds:,.0f}x",
        f"{found.sizes.mean():,.1f}",
    )


if __name__ == "__main__":
    graph = load("Cora")
    model, nodes = axkit.SGC.fit(graph), np.random.default_rng(0).permutation(graph.n_nodes)
    print_table(
        ["All of Cora", "axkit", "NumPy baseline", "Ratio", "Mean size"],
        [speed(model, graph, "present", nodes[:500]), speed(model, graph, "boolean", nodes[:10])],
    )
    print(f"Peak memory so far: {peak_megabytes():,.0f} MB")
    baseline = Baseline(model, graph, "present")
    ours, best = axkit.explain(model, graph).sizes.mean(), np.mean([baseline.optimum(node) for node in nodes])
    print(f"Mean size in present: {ours:.2f}; MILP optimum {best:.2f} ({ours / best - 1:+.1%})\n")
    print_table(
        ["SGC", "Test accuracy", "Majority class", "Fit"], map(accuracy, ["Cora", "CiteSeer", "PubMed"])
    )
