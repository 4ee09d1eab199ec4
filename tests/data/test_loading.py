import numpy as np
import pytest

from axkit import Graph, InputError, load_graph
from axkit.data.loading import DEMO_DATA
from axkit.data.propagation import propagation_matrix
from tests.support.collection_files import TU, write


@pytest.mark.parametrize("n", [0, 1, 5])
def test_graphs_without_edges(n):
    graph = Graph(np.zeros((n, n)), np.ones((n, 2)))
    assert np.array_equal(propagation_matrix(graph).toarray(), np.eye(n))
    assert sorted(np.concatenate(graph.split)) == list(range(n))


def test_demo_data():
    graph = load_graph(DEMO_DATA)
    assert graph.is_boolean
    assert graph.class_names[graph.labels[graph.index("email.parser")]] == "email"
    assert not set(graph.class_names) & set(graph.feature_names)


@pytest.mark.parametrize(
    ("folder", "sizes"),
    [
        ("planetoid/CiteSeer", (3327, 4552, 3703)),
        ("linqs/cora", (2708, 5278, 1433)),
        ("amazon/Photo", (7650, 119081, 745)),
        ("twitch/ENGB", (7126, 35324, 3170)),
    ],
)
def test_public_data(data_dir, folder, sizes):
    graph = load_graph(data_dir / folder)
    assert (graph.n_nodes, graph.n_edges, graph.n_features) == sizes


def test_an_option_of_another_layout_is_refused(tmp_path):
    with pytest.raises(InputError, match="task does not apply to TU"):
        load_graph(write(tmp_path, TU), task=0)


def test_a_folder_of_data_sets_is_told_to_name_one(tmp_path):
    (tmp_path / "Cora").mkdir()
    with pytest.raises(InputError, match=r"holds only folders; .* such as .*Cora"):
        load_graph(tmp_path)


def test_an_unknown_id_among_numbered_ones_gets_their_range():
    graph = Graph(np.eye(90), np.ones((90, 1)), node_ids=range(1, 91))
    with pytest.raises(InputError, match=r"unknown node '0'; ids in .* run from 1 to 90"):
        graph.index(0)
