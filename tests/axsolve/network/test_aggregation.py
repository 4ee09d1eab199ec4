"""Pools and messages with edge features."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from axsolve.network.aggregation import Messages, Pool
from axsolve.network.network import Network
from axsolve.network.operations import Input, add, affine, concatenate
from axsolve.network.propagation import Propagation
from axsolve.network.rewriting import weights_first
from tests.support.networks import random_adjacency, random_classifier

FEATURES = Input((), 1)
MESSAGES = Messages(
    (FEATURES,), Propagation(loops="none", normalize=False), "ignored", np.array([[2.0]]), np.ones(1)
)
ADJACENCY, VALUES = (
    sparse.csr_array([[0, 0, 1.0], [0, 0, 1], [1, 0, 0]]),
    sparse.csr_array([[1.0], [-2], [-4]]),
)


def test_messages_are_cut_before_they_are_summed():
    edge_features = np.array([[1.0], [-1], [3]])
    assert Network(MESSAGES).forward(ADJACENCY, VALUES, None, edge_features).tolist() == [[3], [0], [4]]
    with pytest.raises(ValueError, match="1 features for each of 3 edges"):
        Network(MESSAGES).forward(ADJACENCY, VALUES)


def test_pools_give_a_row_for_each_graph():
    network = Network(concatenate([Pool((FEATURES,), reduce) for reduce in ("sum", "mean", "max")]))
    assert network.forward(ADJACENCY, VALUES, np.array([0, 1, 1])).tolist() == [[1, 1, 1], [-6, -3, -2]]


def test_a_pooled_value_cannot_return_to_the_nodes():
    with pytest.raises(ValueError, match="back to the nodes"):
        Network(add([FEATURES, Pool((FEATURES,), "sum")]))


@pytest.mark.parametrize(("reduce", "last"), [("sum", "Pool"), ("mean", "Pool"), ("max", "Affine")])
def test_weights_move_in_front_of_linear_pools(reduce, last):
    network = weights_first(Network(affine(Pool((FEATURES,), reduce), [[1, 2]])))
    assert type(network.output).__name__ == last


def test_a_collection_is_its_graphs_one_by_one():
    for seed in range(10):
        random = np.random.default_rng(seed)
        network, graphs = random_classifier(random), [random_adjacency(random, 4, 6) for _ in range(3)]
        features = [sparse.csr_array(random.normal(size=(4, 2))) for _ in graphs]
        edges = [random.normal(size=(each.nnz, 2)) for each in graphs]
        alone = list(map(network.forward, graphs, features, [None] * 3, edges))
        whole = (
            sparse.block_diag(graphs, "csr"),
            sparse.vstack(features),
            np.arange(12) // 4,
            np.vstack(edges),
        )
        assert np.allclose(
            pickle.loads(pickle.dumps(weights_first(network))).forward(*whole), np.vstack(alone)
        )
