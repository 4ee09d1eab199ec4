import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.utils.smiles import x_map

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


def test_folds_test_each_labelled_graph_once():
    labels = np.array([0] * 8 + [1] * 4 + [-1])
    folds = GraphCollection(np.zeros((13, 13)), np.ones((13, 1)), [1] * 13, labels).folds(4)
    assert sorted(np.concatenate([fold.split.test for fold in folds])) == list(range(12))
    for fold in folds:
        assert [np.bincount(labels[part]).tolist() for part in fold.split] == [[4, 2], [2, 1], [2, 1]]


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


def test_pyg_takes_one_task_and_keeps_graphs_without_its_label():
    edges = torch.tensor([[0], [1]])
    graphs = [Data(edge_index=edges, num_nodes=2, y=torch.tensor([[0, y]])) for y in (1, torch.nan, 0)]
    with pytest.raises(InputError, match="there are 2 tasks"):
        GraphCollection.from_pyg(graphs)
    collection = GraphCollection.from_pyg(graphs, task=1)
    assert collection.labels.tolist() == [1, -1, 0]
    assert 1 not in np.concatenate(collection.split)
    assert np.argwhere(collection.adjacency.toarray()).tolist() == [[0, 1], [2, 3], [4, 5]]


def test_moleculenet_codes_get_names():
    atom = (7, "CHI_TETRAHEDRAL_CW", 3, 1, 0, 0, "SP2", True, False)
    x = torch.tensor([[values.index(value) for values, value in zip(x_map.values(), atom, strict=True)]])
    collection = GraphCollection.from_pyg([Data(x=x, smiles="[N+]")])
    assert ", ".join(collection.feature_names[column] for column in collection.features.indices) == (
        "N, chirality=clockwise, degree=3, charge=1, hydrogens=0, radical electrons=0, hybridisation=sp2, "
        "aromatic, not in a ring"
    )


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        ([], "expected a PyG data set"),
        (Data(num_nodes=2), "expected a PyG data set"),
        ([Data(num_nodes=2, edge_index=torch.tensor([[0], [2]]))], "indices of its 2 nodes"),
        ([Data(num_nodes=1, y=torch.tensor([0.5]))], "regression is not supported"),
        ([Data(x=torch.ones(1, 2)), Data(x=torch.ones(1, 3))], "same columns"),
    ],
)
def test_bad_pyg_data(graphs, message):
    with pytest.raises(InputError, match=message):
        GraphCollection.from_pyg(graphs)
