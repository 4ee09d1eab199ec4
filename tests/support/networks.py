"""Small random networks over all operations, and the worst case of a question by trying every case."""

from itertools import product

import numpy as np
from scipy import sparse

from axsolve.general.pooled import PooledSolver
from axsolve.general.solver import GeneralSolver
from axsolve.network.activations import CURVES
from axsolve.network.aggregation import Aggregate, Attention, Messages, Pool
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
from axsolve.tables.solver import GraphSolver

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


def random_classifier(random):
    """A network that pools. It reads two features of each node, and perhaps two of each edge."""
    value, layers, plain = Input((), 2), [], Propagation(loops="none", normalize=False)
    for _ in range(random.integers(1, 4)):
        own = _linear(random, value)
        match random.integers(4):
            case 0:
                edge = random.normal(size=(2, WIDTH)), random.normal(size=WIDTH)
                gathered = Messages((own,), plain, str(random.choice(["counts", "ignored"])), *edge)
            case 1:
                gathered = Aggregate((own,), plain, "ignored", "sum")
            case _:
                gathered = _gathering(random, own)
        value = _linear(random, add([gathered, own]))
        layers.append(value := value if random.random() < 0.2 else _bent(random, value))
    reduces = random.choice(["sum", "sum", "mean", "mean", "max"], random.choice([1, 1, 2]))
    value = concatenate(
        [Pool((each,), str(reduce)) for each, reduce in zip(layers[::-1] * 2, reduces, strict=False)]
    )
    for _ in range(random.choice([0, 0, 1, 2])):
        value = _linear(random, value)
        value = activation(value, "relu") if random.random() < 0.7 else _bent(random, value)
    network = Network(_linear(random, value, CLASSES))
    return weights_first(network) if random.random() < 0.7 else network


class GraphCase(Case):
    """A question about a whole random graph, whose nodes and edges are of few kinds."""

    def __init__(self, seed, kind):
        self.random, self.kind = (random := np.random.default_rng([seed, ord(kind[0])])), kind
        structural = kind in ("edges", "nodes")
        n_nodes = int(random.integers(1, 7 if structural else 4))
        self.adjacency = random_adjacency(random, n_nodes, random.integers(9))
        self.features = sparse.csr_array(random.normal(size=(2, 2))[random.integers(2, size=n_nodes)])
        self.edge_features = random.normal(size=(2, 2))[random.integers(2, size=(n_nodes, n_nodes))]
        self.network, self.binary = random_classifier(random), True
        self.budget = int(random.integers(4)) if structural and random.random() < 0.4 else None

    def logits(self, rows, factors):
        adjacency, features = self.adjacency.toarray(), self.features.toarray()
        symmetric, stays = np.array_equal(adjacency, adjacency.T), np.ones(len(features), bool)
        for row, factor in zip(map(tuple, rows), factors, strict=True):
            if self.kind == "edges":
                adjacency[row] *= factor
                adjacency[row[::-1]] *= factor if symmetric else 1
            elif self.kind == "nodes":
                stays[row] = factor
            else:
                features[row] *= factor
        adjacency, edge_features = adjacency[stays][:, stays], self.edge_features[stays][:, stays]
        graph = sparse.csr_array(adjacency), sparse.csr_array(features[stays])
        return self.network.forward(*graph, edge_features=edge_features[adjacency != 0])[0]

    def lead(self, rows, factors, prediction):
        emptied = self.kind == "nodes" and list(factors).count(0) == self.adjacency.shape[0]
        return np.inf if emptied else super().lead(rows, factors, prediction)

    def problem(self, required=0.0, general=False):
        inputs, edge_features = present(self.features), self.edge_features[self.adjacency.toarray() != 0]
        options = {"kind": self.kind, "required": required, "binary": True, "budget": self.budget}
        if general:
            solver = PooledSolver(
                self.network, self.adjacency, inputs, edge_features=edge_features, **options
            )
            return solver.graph_problem()
        return GraphSolver(self.network, **options).problem(self.adjacency, inputs, edge_features)

    def verdict_near_the_worst_case(self, general=False):
        """Ask with a margin just either side of the worst case, and check the answer."""
        rows, random = self.problem()[1], self.random
        fixed = random.permutation(len(rows)) >= random.integers(2, 7)
        prediction, gap = int(self.logits([], []).argmax()), random.choice([1e-5, -1e-5, 0.05, -0.05])
        self.raise_class(prediction, 1 + gap - self.worst(rows[~fixed], prediction))
        problem, own = self.problem(1.0, general)
        fixed = holds(own, rows[fixed])
        sufficient, bound, _, point = problem.decider.decide(fixed, 1e7)
        assert bound <= 1 + gap + 1e-9 and (sufficient is None or sufficient is bool(gap > 0))
        if sufficient is False:
            factors = point / problem.intervals.value
            assert np.all(factors[fixed] == 1) and self.lead(own, factors, prediction) <= 1 + 1e-9
            assert self.budget is None or np.sum(factors == 0) <= self.budget
        return sufficient
