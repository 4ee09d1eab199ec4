import pandas
import pytest

from axkit import Graph, InputError
from axkit.errors import InputWarning


def edges_of(graph):
    return {graph.ids[s] + graph.ids[t]: weight for (s, t), weight in graph.adjacency.todok().items()}


@pytest.mark.parametrize(
    ("edges", "directed", "expected", "mirrored"),
    [
        ("Source,Target,Type,Id,timeset a,b,Directed,0, b,c,directed,1,", None, "ab bc", False),
        ("source,target,type a,b,Directed. b,c,", None, "ab bc", False),
        ("source,target,directed a,b,TRUE b,c,FALSE", None, "ab bc cb", False),
        ("source,target,type a,b,Directed b,c,Undirected b,c,Directed", True, "ab bc cb", False),
        ("source,target,type a,b,Directed", False, "ab ba", True),
        ("source,target,type a,b,Undirected", None, "ab ba", False),
        ("source,target a,b a,b", None, "ab ba", True),
        ("source,target a,b b,a c,c", None, "ab ba cc", False),
        ("source,target", None, "", False),
    ],
)
def test_direction(load, tmp_path, edges, directed, expected, mirrored):
    graph = load(edges, directed=directed)
    frames = (pandas.read_csv(tmp_path / name) for name in ("nodes.csv", "edges.csv"))
    for found in (graph, Graph.from_pandas(*frames, directed=directed), graph.replace(name="copy")):
        assert (edges_of(found), found.mirrored) == (dict.fromkeys(expected.split(), 1), mirrored)
    assert not graph.is_weighted and not graph.replace(adjacency=graph.adjacency).mirrored


@pytest.mark.parametrize(
    ("edges", "directed", "expected", "told"),
    [
        ("weight a,b,100 a,b,100 a,b,100", True, {"ab": 300}, "line 3: .* 2 repeats are added"),
        ("weight a,b,1 a,b,2 b,a,3", None, {"ab": 3, "ba": 3}, "1 repeat"),
        ("weight a,b,5 b,a,5 b,c,2", None, {"ab": 5, "ba": 5, "bc": 2, "cb": 2}, "line 3: .* counts once"),
        ("amount a,b,900", True, {"ab": 1}, "'amount'; to use one as the weight"),
        ("type a,b,cites", True, {"ab": 1}, "not used: 'type'"),
        ("type a,b,mutual b,c,follows", True, {"ab": 1, "bc": 1}, "not used: 'type'"),
        ("type a,b,Undirected", True, {"ab": 1}, "calls its edges undirected"),
    ],
)
def test_nothing_goes_unsaid(load, edges, directed, expected, told):
    with pytest.warns(InputWarning, match=told):
        assert edges_of(load(f"source,target,{edges}", directed=directed)) == expected


def test_contradictions_are_refused(load, tmp_path):
    with pytest.raises(InputError, match="line 3: column 'type' must say"):
        load("source,target,type a,b,Directed b,c,Dircted")
    with pytest.raises(InputError, match=r"line 3: .* two weights, 1\.0 and 2\.0"):
        load("source,target,weight a,b,1 b,a,2")
    (tmp_path / "features.csv").write_text("node,feature,value\na,spent,100\na,spent,100\n")
    with pytest.raises(InputError, match="line 3: feature 'spent' of node 'a' has two values"):
        load("source,target a,b")
