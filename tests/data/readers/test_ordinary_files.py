import warnings

import networkx
import numpy as np
import pandas
import pytest

from axkit import InputError, LinearModel, load_graph
from axkit.data.loading import would_spoil
from axkit.errors import InputWarning

NODES = {"nodes.csv": "id,label,f\na,x,1\nb,y,0\nc,x,2\n"}
PATH = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    "edges",
    [
        {"edges.csv": "from,to\na,b\nb,c\n"},
        {"edges.csv": "a,b\nb,c\n"},
        {"edges.csv": "a,b,1\nb,c,1\n"},
        {"edges.txt": "% sym\n a  b\nb c \n"},
        {"edges.txt": "source target\na b\nb c\n"},
        {"edges.tsv": "# Directed graph\n# FromNodeId\tToNodeId\na\tb\nb\tc\n"},
    ],
    ids=range(6),
)
def test_edge_lists(load_files, edges):
    assert load_files(NODES | edges).adjacency.toarray().tolist() == PATH


def test_a_first_row_is_never_dropped(load_files):
    with pytest.raises(InputError, match="no column 'source'"):
        load_files(NODES | {"edges.csv": "a,zz\nb,c\n"})


def test_gephi(load_files):
    nodes = "Id,Label,timeset,age\n1,a,,31\n2,b,,45\n"
    with pytest.warns(InputWarning, match="skipped 1 empty column: 'timeset'"):
        graph = load_files({"nodes.csv": nodes, "edges.csv": "Source,Target\n1,2\n"})
    assert graph.feature_names == ("age",) and graph.encoding is None


def test_neo4j(tmp_path):
    (tmp_path / "nodes.csv").write_text("personId:ID(P),town,:LABEL\na,Ely,X\nb,Ely,Y\nc,Rye,X\n")
    (tmp_path / "relationships.csv").write_text(":START_ID(P),:END_ID(P),:TYPE\na,b,KNOWS\nb,c,KNOWS\n")
    with pytest.warns(InputWarning) as said:
        graph = load_graph(tmp_path)
    assert "took category values from 'town'" in str(said[-1].message)
    assert graph.adjacency.toarray().tolist() == PATH and graph.class_names == ("X", "Y")


@pytest.mark.parametrize("ending", ["", ".parquet"])
def test_parquet_as_spark_writes_it(tmp_path, ending):
    frames = {"nodes": {"id": list("abc"), "f": [1, 0, 2]}, "edges": {"src": ["a", "b"], "dst": ["b", "c"]}}
    for name, columns in frames.items():
        (folder := tmp_path / "[x]*" / (name + ending)).mkdir(parents=True)
        (folder / "_SUCCESS").touch()
        (folder / ".part-0.parquet.crc").write_text("?")
        pandas.DataFrame(columns)[:1].to_parquet(folder / "part-0.snappy.parquet", index=False)
        pandas.DataFrame(columns)[1:].to_parquet(folder / "part-1.snappy.parquet", index=False)
    assert load_graph(folder.parent, directed=True).adjacency.toarray().tolist() == PATH
    assert would_spoil(folder / "out.csv", folder.parent)
    assert not would_spoil(folder.parent / "out.csv", folder.parent)


def test_parquet_indexed_by_consecutive_ids(tmp_path):
    pandas.DataFrame({"f": [1, 0]}, pandas.RangeIndex(5, 7, name="id")).to_parquet(tmp_path / "nodes.parquet")
    pandas.DataFrame({"source": [5], "target": [6]}).to_parquet(tmp_path / "edges.parquet")
    assert load_graph(tmp_path).ids == ("5", "6")


def test_graphml(tmp_path):
    network = networkx.DiGraph([("a", "b", {"weight": 2.5}), ("b", "c")])
    networkx.set_node_attributes(network, {"a": 31, "b": 45, "c": 0}, "age")
    networkx.write_graphml(network, path := tmp_path / "g.graphml")
    with warnings.catch_warnings(action="error", category=InputWarning):
        graph = load_graph(path)
    assert (graph.adjacency.data.tolist(), graph.features.toarray().ravel().tolist()) == (
        [2.5, 1],
        [31, 45, 0],
    )
    path.write_text(path.read_text()[:-20])
    with pytest.raises(InputError, match="not a whole GraphML file"):
        load_graph(path)


def test_linqs_citing_an_unknown_id(load_files):
    with pytest.warns(InputWarning, match="line 2: skipped 1 edge with an unknown node, such as '9'"):
        assert load_files({"c.content": "7 1 0 red\n8 0 1 blue\n", "c.cites": "8 7\n9 7\n"}).n_edges == 1


def test_a_twitch_region_with_a_repeated_row_and_unused_features(load_files):
    files = {
        "t_target.csv": "id,days,mature,views,partner,new_id\n9,1,False,5,False,0\n"
        + "8,1,True,5,False,1\n" * 2,
        "t_edges.csv": "from,to\n0,1\n",
        "t_features.json": '{"0": [0], "1": [1]}',
    }
    with pytest.warns(InputWarning, match="line 4: skipped 1 repeated row"):
        graph = load_files(files)
    assert graph.features.shape == (2, 3170)
    assert LinearModel(np.eye(2), [1], feature_names="01").predict(graph).tolist() == [0, 1]


def test_two_columns_of_tu_node_labels(tmp_path):
    parts = {"A": "1, 2\n", "graph_indicator": "1\n1\n2\n", "node_labels": "0, 0\n1, 1\n2, 1\n"}
    for name, text in parts.items():
        (tmp_path / f"T_{name}.txt").write_text(text)
    assert load_graph(tmp_path).features.toarray().tolist() == [
        [1, 0, 0, 1, 0],
        [0, 1, 0, 0, 1],
        [0, 0, 1, 0, 1],
    ]
