"""Graphs that a trainer learns only if it centres, scales and weights."""

import numpy as np
from scipy import sparse

import axkit

OFFSETS = [(20180130, 1), (-40.7, 0.01), (1.7e12, 1e5)]  # a date, a latitude and a time stamp


def linked(labels):
    """Edges within the classes, with very unequal degrees."""
    random, n = np.random.default_rng(0), len(labels)
    sources = np.repeat(np.arange(n), random.choice([0, 1, 5], n))
    targets = [random.choice(np.flatnonzero(labels == labels[node])) for node in sources]
    links = sparse.coo_array((np.ones(len(sources)), (sources, targets)), (n, n))
    return (links + links.T) > 0


def offset_graph(offset, unit):
    labels, noise = np.random.default_rng(0).integers(0, 2, (2, 200))
    return axkit.Graph(linked(labels), np.c_[offset + unit * labels, noise], labels)


def rare_graph(edges):
    random = np.random.default_rng(0)
    labels = (random.random(2500) < 0.03).astype(int)
    adjacency = linked(labels) if edges else sparse.csr_array((2500, 2500))
    return axkit.Graph(adjacency, random.normal(size=(2500, 2)) + 1.1 * labels[:, None], labels)


def recalls(model, data):
    return [np.mean(model.predict(data)[data.labels == label] == label) for label in (0, 1)]
