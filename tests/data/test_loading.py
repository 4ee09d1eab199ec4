import pickle

import numpy as np
import pytest
from scipy import sparse

from axkit import Graph, InputError, load_graph
from axkit.data.loading import DEMO_DATA
from axkit.data.propagation import propagation_matrix
from axkit.data.readers.pickles import as_csr, describe
from axkit.data.tables.csv_files import read_table, write_table

NODES = "id,label,a,b\n007,x,0.5,1\nNA,y,2,0\n"
EDGES = "source,target\n007,NA\nNA,007\n"


def load(folder, nodes=NODES, edges=EDGES):
    (folder / "nodes.csv").write_bytes(nodes.encode())
    (folder / "edges.csv").write_bytes(edges.encode())
    return load_graph(folder)


@pytest.mark.parametrize(
    "nodes", [NODES, "\ufeffMy nodes\r\n\r\nID;Label;a;b\r\n007;x;0,5;TRUE\r\n;;;\r\nNA;y;2;FALSE"]
)
def test_files_as_people_save_them(tmp_path, nodes):
    graph = load(tmp_path, nodes)
    assert (graph.ids, graph.class_names) == (("007", "NA"), ("x", "y"))
    assert graph.features.toarray().tolist() == [[0.5, 1], [2, 0]]
    assert graph.adjacency.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("nodes", "edges", "told"),
    [
        (NODES, "source,target\n\n7,NA\n", "line 3: unknown node '7'"),
        (NODES, "source,target,weight\n007,NA,1\nNA,007,2\n", "line 3: .* two weights"),
        (NODES, 'source,target\n"007,NA\n', "line 2: a quote"),
        (NODES + "z,x,nan,0\n", EDGES, "line 4: column 'a' must be a number"),
        ("id;a\n007;1.234\nNA;1\n", EDGES, "thousands"),
        ("id" + ",a" * 300_000, EDGES, "the limit"),
    ],
    ids=range(6),
)
def test_bad_tables(tmp_path, nodes, edges, told):
    with pytest.raises(InputError, match=told):
        load(tmp_path, nodes, edges)


def test_written_text_stays_text(tmp_path):
    cells = ["=1+1", "-1", "'@a", 'x;"y"\nz']
    write_table(tmp_path / "t.csv", ["a"], [[cell] for cell in cells])
    assert (tmp_path / "t.csv").read_text().startswith("a\n'=1+1\n-1\n")
    assert [row[0] for _, row in read_table(tmp_path / "t.csv", ["a"])] == cells


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickled_matrix(protocol):
    matrix = sparse.csr_matrix([[0, 1.5], [2, 0]])
    assert (as_csr(describe(pickle.dumps(matrix, protocol))) != matrix).nnz == 0


def test_pickle_that_would_run_code(tmp_path):
    (tmp_path / "ind.a.graph").touch()
    (tmp_path / "ind.a.allx").write_bytes(f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode())
    with pytest.raises(InputError, match="not allowed"):
        load_graph(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_npz_too_large_or_truncated(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, adj_data=[1], adj_indices=[0], adj_indptr=[0, 1], adj_shape=[1, 10**12])
    with pytest.raises(InputError, match="the limit"):
        load_graph(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a whole"):
        load_graph(path)


def test_pandas_parquet_and_networkx_match_csv(tmp_path):
    pd, nx, _ = map(pytest.importorskip, ["pandas", "networkx", "pyarrow"])
    expected = load(tmp_path)
    nodes = pd.DataFrame({"id": ["007", "NA"], "label": ["x", "y"], "a": [0.5, 2], "b": [True, False]})
    edges = pd.DataFrame({"source": ["007"], "target": ["NA"]})
    (folder := tmp_path / "parquet").mkdir()
    nodes.to_parquet(folder / "nodes.parquet")
    edges.to_parquet(folder / "edges.parquet")
    network = nx.Graph([("007", "NA")])
    nx.set_node_attributes(network, nodes.set_index("id").to_dict("index"))
    framed = Graph.from_pandas(nodes.set_index("id"), edges)
    for graph in framed, load_graph(folder), Graph.from_networkx(network):
        assert (graph.fingerprint, graph.ids) == (expected.fingerprint, expected.ids)
        assert graph.labels.tolist() == [0, 1]


def test_pyg_duplicates_and_loops():
    class Data:
        x, y, train_mask = np.eye(2), np.array([1, 0]), np.array([True, False])
        edge_index, edge_weight = np.array([[0, 0, 1, 1], [1, 1, 1, 1]]), np.array([1, 2, 5, 7])

    assert Graph.from_pyg(Data).adjacency.toarray().tolist() == [[0, 3], [0, 7]]
    Data.edge_weight = None
    assert Graph.from_pyg(Data).adjacency.toarray().tolist() == [[0, 2], [0, 1]]
    assert Graph.from_pyg(Data).split.train.tolist() == [0]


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
