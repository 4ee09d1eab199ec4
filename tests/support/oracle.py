"""Small random cases, and slow answers in fractions that share no code with the solvers."""

from fractions import Fraction
from itertools import product
from math import sqrt

import numpy as np

import axkit


def random_graph(random, n_nodes=4, n_features=3, real=False):
    """A small graph, sometimes directed and weighted, often with isolated nodes and empty rows."""
    adjacency = (random.random((n_nodes, n_nodes)) < 0.3) * random.choice(
        [1, 1, 1, 0.5, 3], (n_nodes, n_nodes)
    )
    if random.random() < 0.7:
        adjacency = np.maximum(adjacency, adjacency.T)
    features = random.random((n_nodes, n_features)) < 0.5
    return axkit.Graph(adjacency, features * random.normal(size=features.shape) if real else features)


def random_model(random, n_features=3, ties=False):
    """A linear model with hop weights of both signs. With `ties`, small integers make margins meet."""
    n_classes, hops = random.integers(2, 5), random.integers(0, 4)
    draw = (
        (lambda *shape: random.integers(-2, 3, shape)) if ties else (lambda *shape: random.normal(size=shape))
    )
    biases = draw(hops + 1, n_classes) * (0.25 if random.random() < 0.5 else 0)
    return axkit.LinearModel(draw(n_features, n_classes), draw(hops + 1), biases)


def fractions(values):
    return np.vectorize(lambda value: Fraction(float(value)), otypes=[object])(values)


class Oracle:
    """One node's logits as an exact affine function of the features."""

    def __init__(self, model, graph, node):
        weights = graph.adjacency.toarray().T + np.eye(graph.n_nodes)
        degree = [sum(row) for row in weights]
        steps = fractions(
            [
                [w / sqrt(d * e) for w, e in zip(row, degree, strict=True)]
                for row, d in zip(weights, degree, strict=True)
            ]
        )
        power, self.row, self.bias = fractions(np.eye(graph.n_nodes)[node]), 0, 0
        for weight, bias in zip(model.layer.hop_weights, model.layer.hop_biases, strict=True):
            self.row = self.row + Fraction(weight) * power
            self.bias = self.bias + power.sum() * fractions(bias)
            power = power @ steps
        self.weights, self.features = fractions(model.weights), graph.features.toarray()
        self.prediction = int(np.argmax(self.logits(self.features)))

    def logits(self, features):
        return self.row @ fractions(features) @ self.weights + self.bias

    def margin(self, features):
        logits = self.logits(features)
        return logits[self.prediction] - max(np.delete(logits, self.prediction))

    def brute_force(self, pairs, ends):
        """The least margin over every corner of the free pairs' intervals."""
        choices = [
            {self.features[pair]} if pair in pairs else {end[pair] for end in ends}
            for pair in np.ndindex(self.features.shape)
        ]
        return min(self.margin(np.reshape(corner, self.features.shape)) for corner in product(*choices))

    def naive(self, pairs, ends):
        """The same, a rival at a time, by moving each free pair to its harmful end."""
        margins = []
        for rival in np.delete(np.arange(self.weights.shape[1]), self.prediction):
            slopes = np.outer(self.row, self.weights[:, self.prediction] - self.weights[:, rival])
            worst = np.where(slopes > 0, np.minimum(*ends), np.maximum(*ends))
            for pair in pairs:
                worst[pair] = self.features[pair]
            margins.append((slopes * fractions(worst)).sum() + self.bias[self.prediction] - self.bias[rival])
        return min(margins)


def domain_and_ends(name, graph, random):
    """A domain, and the two ends of every pair's interval in it."""
    values = graph.features.toarray()
    if name == "present":
        return name, (values, 0 * values)
    if name == "boolean":
        return name, (0 * values, 0 * values + 1)
    if name == "around":
        return axkit.Box.around(0.125), (values - 0.125, values + 0.125)
    if name == "per feature":
        lower, upper = values.min(axis=0) - random.integers(0, 2), values.max(axis=0) + 0.5
        return axkit.Box(lower, upper), (0 * values + lower, 0 * values + upper)
    lower, upper = (values + sign * random.choice([0, 0.5], values.shape) for sign in (-1, 1))
    return axkit.Box(lower, upper), (lower, upper)


def as_set(pairs):
    return set(map(tuple, np.asarray(pairs).tolist()))
