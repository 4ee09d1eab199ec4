"""Small random networks over all operations, and the worst case of a question by trying every case."""

from itertools import product

import numpy as np
from scipy import sparse

from axsolve.general.solver import GeneralSolver
from axsolve.network.activations import CURVES
from axsolve.network.aggregation import Aggregate, Attention
from axsolve.network.inputs import Inputs, Intervals
from axsolve.network.network import Network
from axsolve.network.operations import (
    Input,
    Normalize,
    Product,
    activation,
    add,
    affine,
    concatenate,
    filtered,
    maximum,
)
from axsolve.network.propagation import Propagation
from axsolve.network.rewriting import weights_first

WIDTH, CLASSES = 4, 3


def _linear(random, source, width=WIDTH):
    return affine(source, random.normal(size=(source.width, width)), random.normal(size=width) / 2)


def _gathering(random, source):
    def pick(*options):
        return options[random.integers(len(options))]

    reverse = random.random() < 0.15
    plain = Propagation(loops="none", normalize=False, reverse=reverse)
    match pick("filter", "filter", "sum", "mean", "max", "attention"):
        case "filter":
            loops, weight = pick("add", "fill", "fill", "replace", "none"), pick(1, 1, 2, 0)
            propagation = Propagation(
                loops=loops, loop_weight=weight, reverse=reverse, normalize=random.random() < 0.9
            )
            hop_weights = pick([0, 1], [0, 1], random.normal(size=2), random.normal(size=3))
            return filtered(source, hop_weights, propagation, pick(0, random.normal(size=source.width)))
        case "sum":
            return Aggregate((source,), plain, pick("counts", "ignored"), "sum")
        case "mean":
            return Aggregate((source,), plain, pick("counts", "scales", "ignored"), "mean")
        case "max":
            return Aggregate((source,), plain, "ignored", "max")
    mix = random.normal(size=(pick(1, 2), pick(1, 2)))
    sources = _linear(random, source), _linear(random, source, mix.size), _linear(random, source, mix.size)
    propagation = Propagation(loops=pick("none", "replace", "replace"), normalize=False, reverse=reverse)
    return Attention(sources, propagation, pick("counts", "ignored"), mix, 0.2)


def _bent(random, source):
    match random.integers(12):
        case 0:
            return Normalize((source,), int(random.integers(1, 3)), *random.permutation([0, 1e-3]))
        case 1:
            return Product((source, activation(_linear(random, source, source.width), "sigmoid")))
        case 2:
            return maximum(source, _linear(random, source, source.width))
    curve = random.choice([*CURVES, "relu", "relu"])
    return activation(source, str(curve), random.normal(size=source.width))


def random_network(random, n_features, normalized=False):
    value = Input((), n_features, normalized)
    for _ in range(random.integers(1, 4)):
        gathered = _linear(
            random, _gathering(random, value if random.random() < 0.3 else _linear(random, value))
        )
        if random.random() < 0.4:
            gathered = add(
                [gathered, _linear(random, value)], random.normal(size=(2, random.choice([1, WIDTH])))
            )
        bent = _bent(random, gathered)
        value = concatenate([bent, value]) if random.random() < 0.15 else bent
    return Network(_linear(random, _gathering(random, value) if random.random() < 0.4 else value, CLASSES))


def random_adjacency(random, n_nodes, n_edges):
    weights = random.choice([1, 2, 0.3], n_edges) if random.random() < 0.4 else np.ones(n_edges)
    matrix = np.zeros((n_nodes, n_nodes))
    matrix[tuple(random.integers(n_nodes, size=(2, n_edges)))] = weights
    return sparse.csr_array(np.maximum(matrix, matrix.T) if random.random() < 0.6 else matrix)


def present(features):
    zeros = np.zeros(features.shape[1])
    return Inputs(
        features, Intervals(features.data, features.data, 0 * features.data), Intervals(zeros, zeros, zeros)
    )


class Case:
    """A question about node 0 of a random graph. Its variables are all of the graph's, not the solver's."""

    def __init__(self, seed, kind):
        self.random, self.kind = (random := np.random.default_rng([seed, len(kind), ord(kind[0])])), kind
        structural = kind in ("edges", "nodes")
        n_nodes = int(random.integers(3, 8 if structural else 5))
        self.adjacency = random_adjacency(random, n_nodes, random.integers(3, 9 if kind == "edges" else 14))
        normalized = random.random() < 0.15
        features = random.normal(size=(n_nodes, 2)) * (random.random((n_nodes, 2)) < 0.8)
        self.features = sparse.csr_array(np.abs(features) if normalized else features)
        network = random_network(random, 2, normalized)
        self.network = weights_first(network) if random.random() < 0.7 else network
        self.budget = int(random.integers(4)) if structural and random.random() < 0.4 else None
        self.binary = structural or random.random() < 0.5
        dense = self.adjacency.toarray()
        self.symmetric = np.array_equal(dense, dense.T)
        self.variables = {
            "edges": np.argwhere(np.triu(dense) if self.symmetric else dense),
            "nodes": np.arange(1, n_nodes)[:, None],
            "rows": np.arange(n_nodes)[:, None],
            "pairs": np.argwhere(features),
        }[kind]

    def logits(self, rows, factors):
        """At node 0, when each of these variables is multiplied by its factor."""
        adjacency, features = self.adjacency.toarray(), self.features.toarray()
        for row, factor in zip(map(tuple, rows), factors, strict=True):
            if self.kind == "edges":
                adjacency[row] *= factor
                adjacency[row[::-1]] *= factor if self.symmetric else 1
            elif self.kind == "nodes":
                adjacency[row[0]] *= factor
                adjacency[:, row[0]] *= factor
            else:
                features[row] *= factor
        return self.network.forward(sparse.csr_array(adjacency), sparse.csr_array(features))[0]

    def lead(self, rows, factors, prediction):
        logits = self.logits(rows, factors)
        return logits[prediction] - np.delete(logits, prediction).max()

    def worst(self, free, prediction):
        """The least lead over all corners and, where values may lie between their ends, some other points."""
        corners = [
            each
            for each in product((0, 1), repeat=len(free))
            if self.budget is None or each.count(0) <= self.budget
        ]
        inside = [] if self.binary else list(self.random.random((20, len(free))))
        return min(self.lead(free, factors, prediction) for factors in corners + inside)

    def raise_class(self, label, amount):
        self.network = Network(add([self.network.output], 1.0, amount * np.eye(CLASSES)[label]))

    def problem(self, required=0.0):
        options = {"kind": self.kind, "required": required, "binary": self.binary, "budget": self.budget}
        return GeneralSolver(self.network, self.adjacency, present(self.features), **options).problem(0)


def holds(rows, among):
    """Which rows are among others."""
    return np.array([row in among.tolist() for row in rows.tolist()], bool)
