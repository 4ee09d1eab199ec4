import pytest

from axkit import Graph, load_graph
from tests.support.folder_cases import load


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
