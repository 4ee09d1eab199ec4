import gzip
import shutil

import numpy as np
import pytest

from axkit import InputError, load_graph
from axkit.data.collection import GraphCollection

TU = {
    "T_A.txt": "1, 2\n2, 1\n2, 3\n",
    "T_graph_indicator.txt": "1\n1\n1\n3\n",
    "T_graph_labels.txt": "-1\n1\n1\n",
    "T_node_labels.txt": "0\n1\n0\n1\n",
    "T_node_attributes.txt": "0.5\n1.5\n2.5\n3.5\n",
    "README.txt": "Node labels:\n\n  0  C\n  1  N\n  2  Cl\n\nEdge labels:\n\n  0  single\n",
}
OGB = {
    "raw/num-node-list": "2\n1\n1\n",
    "raw/num-edge-list": "1\n0\n0\n",
    "raw/edge": "0,1\n",
    "raw/node-feat": "".join(f"{code},0,1,5,0,0,2,0,0\n" for code in (5, 7, 16, 6)),
    "raw/graph-label": "0,1\n1,\n0,0\n",
    "mapping/mol": 'liver,"ear, nose",smiles,mol_id\n',
    "split/scaffold/train": "2\n",
    "split/scaffold/valid": "0\n",
    "split/scaffold/test": "1\n",
}


def write(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_ogb(folder, changes=()):
    files = OGB | dict(changes)
    return write(folder, {f"{name}.csv.gz": gzip.compress(text.encode()) for name, text in files.items()})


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


def test_ogb(tmp_path):
    found = load_graph(write_ogb(tmp_path), task="ear, nose")
    assert [found.node_captions(graph) for graph in range(3)] == [["C 0", "O 1"], ["Cl 0"], ["N 0"]]
    assert (found.labels.tolist(), found.n_edges, found.is_directed) == ([1, -1, 0], 1, False)
    assert [part.tolist() for part in found.split] == [[2], [0], [1]]
    assert load_graph(f"{tmp_path}#0").labels.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match=r"2 tasks \('liver', 'ear, nose'\)"):
        load_graph(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("raw/edge", "0,2\n", "line 1: an atom's number must be from 0 to 1"),
        ("raw/node-feat", "200,0,1,5,0,0,2,0,0\n" * 4, "code 1 of atom 1 must be from 0 to 118"),
        ("raw/graph-label", "0,1\n", "expected 3 lines"),
        ("raw/graph-label", "0,1\n0\n0,1\n", "line 2: expected a number or an empty cell"),
        ("split/scaffold/test", "3\n", "must be from 0 to 2"),
    ],
)
def test_inconsistent_ogb(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name.split('/')[-1]}.csv.gz.*{message}"):
        load_graph(write_ogb(tmp_path, {name: text}), task=0)


def test_an_option_of_another_layout_is_refused(tmp_path):
    with pytest.raises(InputError, match="task does not apply to TU"):
        load_graph(write(tmp_path, TU), task=0)


def test_graph_list(tmp_path):
    text = "2\n2 7\n0 1 1\n4 1 0\n1 3\n0 0\n"
    found = load_graph(write(tmp_path / "L", {"L.txt": text}))
    assert (found.sizes.tolist(), found.labels.tolist(), found.n_edges) == ([2, 1], [1, 0], 1)
    assert found.node_captions(0) == ["type0 0", "type4 1"]
    for broken, message in ((text[:-4], "end of the file"), (text.replace("0 1 1", "0 1 2"), "line 3")):
        with pytest.raises(InputError, match=message):
            load_graph(write(tmp_path / "L", {"L.txt": broken}))


def test_zip(tmp_path):
    def zipped(files):
        write(tmp_path / "in" / "T" / "raw", files)
        return shutil.make_archive(tmp_path / "T", "zip", tmp_path / "in")

    assert load_graph(zipped(TU)).fingerprint == load_graph(tmp_path / "in" / "T").fingerprint
    with pytest.raises(InputError, match=r"T\.zip.T.raw.T_A\.txt, line 1"):
        load_graph(zipped({"T_A.txt": "x"}))
    with pytest.raises(InputError, match="cannot be unzipped"):
        load_graph(write(tmp_path, {"T.zip": "text"}) / "T.zip")


def test_mutag_as_pyg_reads_it(data_dir, tmp_path):
    from torch_geometric.datasets import TUDataset

    ours = load_graph(shutil.copytree(data_dir / "tu" / "MUTAG", tmp_path / "MUTAG"))
    theirs = GraphCollection.from_pyg(TUDataset(tmp_path, "MUTAG"))
    assert ours.fingerprint == theirs.fingerprint
    assert np.array_equal(ours.labels, theirs.labels)
    assert ours.feature_names == ("C", "N", "O", "F", "I", "Cl", "Br")


def test_bace(data_dir):
    bace = load_graph(data_dir / "ogb" / "ogbg_molbace")
    assert [len(part) for part in bace.split] == [1210, 151, 152]
    assert bace.node_captions(0)[:5] == ["O 0", "C 1", "C 2", "C 3", "N 4"]  # O1CC[C@@H](N...
