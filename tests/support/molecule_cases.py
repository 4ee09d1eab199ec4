import numpy as np
import pandas
from scipy import sparse

import axkit
from axkit.models.head import Gates, HeadModel

TYPES = ["C", "N", "O", 'odd "type"']


class NitroModel(HeadModel):
    kind, gate_noun, held_fixed, hops = "nitro", "nodes", "Embeddings", 1
    noun = "graph"
    from_arrays = None

    def arrays(self):
        return {}

    def gates(self, bound):
        around = (bound.adjacency @ bound.features).toarray()
        nitro = (bound.node_types == 1) & np.all(around == [1, 0, 2, 0], axis=1)
        items = np.arange(bound.n_nodes) - bound.offsets[bound.graph_of]
        return Gates(bound.offsets, items, np.outer(nitro, [0.0, 2.0]), np.array([1.0, 0.0]))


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


def tables_of(data):
    """A collection as the tables that exported SQL reads. An undirected edge is listed once."""
    ids, names = np.array(data.ids, object), np.array([*data.type_names, None], object)
    own = np.arange(data.n_nodes) - data.offsets[data.graph_of]
    sources, targets = (data.adjacency if data.is_directed else sparse.triu(data.adjacency)).nonzero()
    return {
        "graphs": pandas.DataFrame({"id": ids}),
        "nodes": pandas.DataFrame({"graph": ids[data.graph_of], "id": own, "type": names[data.node_types]}),
        "edges": pandas.DataFrame(
            {"graph": ids[data.graph_of[sources]], "source": own[sources], "target": own[targets]}
        ),
    }


def labelled_chains(below, *further):
    """Chains of carbon with one other atom, which is the label: 90 of sizes from 3, then `further` ones."""
    random, graphs, labels = np.random.default_rng(0), [], np.arange(90 + len(further)) % 3
    for label, size in zip(labels, [*random.integers(3, below, 90), *further], strict=True):
        types = random.permutation([label + 1, *[0] * (size - 1)][:size]).astype(int)
        graphs.append((np.eye(size, k=1) + np.eye(size, k=-1), np.eye(4)[types]))
    split = np.split(np.arange(len(labels)), [60, 75])
    return axkit.GraphCollection.from_graphs(graphs, labels, feature_names="CNOS", split=split)
