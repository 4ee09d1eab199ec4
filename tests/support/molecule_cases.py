import numpy as np

import axkit

TYPES = ["C", "N", "O", 'odd "type"']


def molecules(count, seed=0):
    """Random trees; every other one gets a nitro group."""
    random, graphs = np.random.default_rng(seed), []
    for index in range(count):
        types = [0, *random.choice(4, random.integers(0, 7), p=[0.5, 0.2, 0.2, 0.1])]
        parents = [random.integers(node) for node in range(1, len(types))]
        if index % 2:
            parents, types = [*parents, 0, len(types), len(types)], [*types, 1, 2, 2]
        edges = np.zeros((len(types), len(types)))
        edges[parents, range(1, len(types))] = 1
        graphs.append((edges + edges.T, np.eye(4)[types]))
    return axkit.GraphCollection.from_graphs(graphs, np.arange(count) % 2, feature_names=TYPES)
