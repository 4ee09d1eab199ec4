import numpy as np
import pytest

from axkit import InputError
from axkit.data.collection import GraphCollection

PATH = np.array([[0, 1, 0], [1, 0, 2], [0, 2, 0]])


@pytest.fixture
def three():
    """A path, a graph without nodes and a single node."""
    graphs = [(PATH, np.eye(2)[[0, 1, 0]]), (np.zeros((0, 0)), np.zeros((0, 2))), ([[0]], [[0, 1]])]
    options = {"feature_names": "CN", "graph_ids": "abc", "truth": [0, 1, 0, 1], "split": [[0], [1], [2]]}
    return GraphCollection.from_graphs(graphs, ["x", "", "y"], **options)


def test_graphs_lie_side_by_side(three):
    assert three.offsets.tolist() == [0, 3, 3, 4]
    assert three.labels.tolist() == [0, -1, 1]
    assert np.array_equal(three.graph(0).adjacency.toarray(), PATH)
    assert [three.node_captions(graph) for graph in range(3)] == [["C 0", "N 1", "C 2"], [], ["N 0"]]
    assert repr(three) == (
        "<GraphCollection: 3 graphs with on average 1.3 nodes and 0.7 edges, 2 Boolean features, 2 classes>"
    )


def test_a_subset_keeps_what_belongs_to_each_graph(three):
    part = three.subset([2, 0])
    assert (part.ids, part.labels.tolist(), part.truth.tolist()) == (("c", "a"), [1, 0], [1, 0, 1, 0])
    assert [indices.tolist() for indices in part.split] == [[1], [], [0]]
    assert np.array_equal(part.graph(1).adjacency.toarray(), PATH)
    assert len(three.subset([])) == 0


def test_types_survive_a_change_of_columns(three):
    wider = three.replace(features=np.c_[three.features.toarray()[:, ::-1], [2] * 4], feature_names="NCw")
    assert wider.node_types.tolist() == wider.binarized().node_types.tolist() == [0, 1, 0, 1]


def test_the_fingerprint_knows_where_graphs_end(three):
    assert three.replace(sizes=[3, 1, 0]).fingerprint != three.fingerprint
    assert three.replace(labels=None).fingerprint == three.fingerprint


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sizes": [2, 1, 1]}, "an edge joins graph 'a' to graph 'b'"),
        ({"sizes": [3, 0, 2]}, "add up to the 4 rows"),
        ({"sizes": [3.0, 0.5, 0.5]}, "list of integers"),
        ({"labels": [0, 1]}, "one per graph"),
        ({"truth": [1]}, "each of 4 nodes"),
        ({"type_names": ["O"]}, "not among the features"),
    ],
)
def test_inconsistent_parts(three, change, message):
    with pytest.raises(InputError, match=message):
        three.replace(**change)
