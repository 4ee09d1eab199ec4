import numpy as np
import pytest
from scipy import sparse

from axkit import Graph, InputError

PATH = [[0, 1, 0], [1, 0, 2], [0, 2, 0]]
FEATURES = [[1, 0], [0, 0.5], [0, 0]]


def test_defaults():
    graph = Graph(PATH, FEATURES, ["b", "", "a"])
    assert (graph.node_ids, graph.feature_names) == (("0", "1", "2"), ("0", "1"))
    assert (graph.class_names, graph.labels.tolist()) == (("a", "b"), [1, -1, 0])
    assert repr(graph) == "<Graph: 3 nodes, 2 edges, 2 real features, 2 classes>"


@pytest.mark.parametrize(
    ("adjacency", "directed", "edges"),
    [([[1, 1], [1, 0]], False, 2), ([[1, 1], [0, 0]], True, 2), ([[0, 1], [2, 0]], True, 2)],
)
def test_direction_and_edge_count(adjacency, directed, edges):
    graph = Graph(adjacency, np.eye(2))
    assert (graph.is_directed, graph.n_edges) == (directed, edges)


def test_a_graph_cannot_change():
    features = sparse.csr_array(np.array(FEATURES))
    graph = Graph(PATH, features)
    features.data[:] = 9
    assert graph.features.toarray().tolist() == FEATURES
    with pytest.raises(ValueError, match="read-only"):
        graph.features.data[0] = 9
    with pytest.raises(AttributeError, match="replace"):
        graph.features = features


def test_binarized_keeps_all_but_the_values():
    graph = Graph(PATH, FEATURES, [0, 1, 0], "uv", "xy", "abc", split=([2], [0], [1]))
    binary = graph.binarized()
    assert binary.features.toarray().tolist() == [[1, 0], [0, 1], [0, 0]]
    assert (binary.is_boolean, graph.is_boolean) == (True, False)
    assert (binary.ids, binary.feature_names, binary.class_names) == (graph.ids, ("u", "v"), ("x", "y"))
    assert [part.tolist() for part in binary.split] == [[2], [0], [1]]


def test_fingerprint_follows_values_and_not_storage():
    graph = Graph(PATH, FEATURES)
    scattered = sparse.coo_array(([0.25, 0, 1, 0.25], ([1, 2, 0, 1], [1, 0, 0, 1])), shape=(3, 2))
    assert Graph(sparse.csc_matrix(PATH), scattered, node_ids="abc").fingerprint == graph.fingerprint
    assert graph.binarized().fingerprint != graph.fingerprint
    assert graph.replace(adjacency=np.eye(3)).fingerprint != graph.fingerprint


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"adjacency": np.eye(2)}, "must be 3 x 3"),
        ({"adjacency": np.diag([0, np.inf, 0])}, "the edge to 'b' of node 'b' is inf"),
        ({"features": [[0, 0], [0, 0], [0, np.nan]]}, "feature '1' of node 'c' is nan"),
        ({"features": [1, 2, 3]}, "matrix of numbers"),
        ({"features": sparse.coo_array((3, 10**7))}, "the limit"),
        ({"labels": [0, 1]}, "expected 3 labels"),
        ({"labels": [0, 0.5, 1]}, "whole numbers"),
        ({"labels": [0, 1, 2], "class_names": ["x", "y"]}, "label 2 has no name"),
        ({"node_ids": "aab"}, "repeated: 'a'"),
        ({"feature_names": ["u"]}, "expected 2 feature names"),
    ],
)
def test_bad_arguments(changes, told):
    with pytest.raises(InputError, match=told):
        Graph(PATH, FEATURES, node_ids="abc").replace(**changes)
