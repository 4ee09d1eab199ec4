import shutil
from pathlib import Path

import numpy as np
import pytest

from axkit import GraphCollection, InputError, load_graph
from tests.support.collection_files import TU, write


def test_edge_labels_follow_their_edges_and_leave_other_models_fingerprints_alone(tmp_path):
    files = {"A": "3,2\n1,2\n4,5", "graph_indicator": "1\n1\n1\n2\n2", "edge_labels": "2\n1\n2"}
    for part, text in files.items():
        (tmp_path / f"T_{part}.txt").write_text(text)
    data = load_graph(tmp_path)
    assert data.edge_features.argmax(axis=1).tolist() == [0, 0, 1, 1, 1, 1]
    assert data.subset([1, 0]).edge_features.argmax(axis=1).tolist() == [1, 1, 0, 0, 1, 1]
    (tmp_path / "T_edge_labels.txt").unlink()
    assert data.reading(atoms=False, edge_features=False).fingerprint == load_graph(tmp_path).fingerprint


def test_tu(tmp_path):
    found = load_graph(write(tmp_path, TU))
    assert (found.ids, found.sizes.tolist(), found.n_edges) == (("1", "2", "3"), [3, 0, 1], 2)
    assert (found.class_names, found.labels.tolist()) == (("-1", "1"), [0, 1, 1])
    assert (found.feature_names, found.node_types.tolist()) == (("C", "N", "Cl"), [0, 1, 0, 1])
    assert load_graph(tmp_path, directed=True).n_edges == 3
    assert load_graph(tmp_path, attributes=True).features.toarray()[:, 0].tolist() == [0.5, 1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    "changes",
    [
        {name: "\ufeff" + text.replace("\n", "\r\n") + "\r\n" for name, text in TU.items()},
        {"T_A.txt": "1.0e+00,2.0\n2,3"},
        {"T_A.txt": "1\t2\n\n 2   3"},
        {"T_A.txt": "2,3\n3,4", "T_graph_indicator.txt": "3\n1\n1\n1", "T_node_labels.txt": "1\n0\n1\n0"},
    ],
)
def test_tu_saved_otherwise(tmp_path, changes):
    clean, other = write(tmp_path / "a", TU), write(tmp_path / "b", TU | changes)
    assert load_graph(other).fingerprint == load_graph(clean).fingerprint


def test_tu_with_only_edges_and_graphs(tmp_path):
    found = load_graph(write(tmp_path, {"T_A.txt": "", "T_graph_indicator.txt": "1\n2\n"}))
    assert (found.labels, found.n_edges, found.features.toarray().tolist()) == (None, 0, [[1], [1]])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("T_A.txt", "1, 2\n\n3, 4\n", "line 3: this edge joins graph 1 to graph 3"),
        ("T_A.txt", "0, 1\n", "line 1: a node's number must be from 1 to 4, got 0"),
        ("T_A.txt", "1, 2\n" * 5000 + "2\n", "line 5001: expected 2 whole numbers"),
        ("T_graph_indicator.txt", None, "no such file"),
        ("T_graph_indicator.txt", "", "lists no nodes"),
        ("T_graph_indicator.txt", "1\n1\n1\n9999999999\n", "line 4: a graph's id"),
        ("T_graph_labels.txt", "1\n1\n", "expected 3 lines, one for each graph"),
        ("T_graph_labels.txt", "1\n0.5\n1\n", "line 2: expected one whole number"),
        ("T_node_labels.txt", "1\n", "expected 4 lines, one for each node"),
        ("T_node_attributes.txt", "1\nnan\n1\n1\n", "line 2: numbers must be finite"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_inconsistent_tu(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_graph(write(tmp_path, TU | {name: text}), attributes=True)


def test_mutag_as_pyg_reads_it(data_dir, tmp_path):
    from torch_geometric.datasets import TUDataset

    ours = load_graph(shutil.copytree(data_dir / "tu" / "MUTAG", tmp_path / "MUTAG"))
    theirs = GraphCollection.from_pyg(TUDataset(tmp_path, "MUTAG"))
    assert ours.fingerprint == theirs.fingerprint
    assert np.array_equal(ours.labels, theirs.labels)
    assert ours.feature_names == ("C", "N", "O", "F", "I", "Cl", "Br")


datasets = pytest.importorskip("torch_geometric.datasets")


@pytest.mark.parametrize("attributes", [False, True])
def test_tu_against_pyg(tmp_path, attributes):
    raw = shutil.copytree(Path(__file__).parents[2] / "samples" / "molecules", tmp_path / "molecules" / "raw")
    n_nodes = len((raw / "molecules_graph_indicator.txt").read_text().split())
    np.savetxt(raw / "molecules_node_attributes.txt", np.arange(2 * n_nodes).reshape(-1, 2), "%d", ",")
    ours = load_graph(raw, attributes=attributes)
    theirs = GraphCollection.from_pyg(datasets.TUDataset(tmp_path, "molecules", use_node_attr=attributes))
    assert (ours.fingerprint, ours.labels.tolist()) == (theirs.fingerprint, theirs.labels.tolist())
