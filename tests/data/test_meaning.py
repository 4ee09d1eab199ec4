"""What labels, directions, repeats and weights mean, in every source."""

import warnings

import networkx
import numpy as np
import pandas
import pytest

from axkit import Graph, GraphCollection, InputError, load_graph
from axkit.data.labels import matching_classes
from axkit.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error::axkit.errors.InputWarning")
NODES = "id,label,f\na,x,1\nb,y,0\nc,x,1\n"


@pytest.fixture
def load(tmp_path):
    def written(edges, nodes=NODES, **options):
        (tmp_path / "nodes.csv").write_text(nodes)
        (tmp_path / "edges.csv").write_text(edges.replace(" ", "\n"))
        return load_graph(tmp_path, **options)

    return written


def edges_of(graph):
    return {graph.ids[s] + graph.ids[t]: weight for (s, t), weight in graph.adjacency.todok().items()}


@pytest.fixture(params=["csv", "linqs", "parquet", "pandas", "networkx", "arrays"])
def labelled(request, tmp_path):
    def read(labels):
        nodes = pandas.DataFrame({"id": range(len(labels)), "f": 1, "label": labels})
        edges = pandas.DataFrame({"source": [0], "target": [1]})
        if request.param == "arrays":
            return Graph(np.eye(len(labels)), nodes[["f"]], labels)
        if request.param == "pandas":
            return Graph.from_pandas(nodes, edges)
        if request.param == "networkx":
            graph = networkx.Graph()
            graph.add_nodes_from((node, {"f": 1, "label": label}) for node, label in enumerate(labels))
            return Graph.from_networkx(graph)
        if request.param == "linqs":
            nodes.to_csv(tmp_path / "g.content", sep="\t", header=False, index=False)
            (tmp_path / "g.cites").write_text("0\t1\n")
        else:
            for name, frame in (("nodes", nodes), ("edges", edges)):
                getattr(frame, f"to_{request.param}")(tmp_path / f"{name}.{request.param}", index=False)
        return load_graph(tmp_path)

    return read


def test_sure_spellings_are_one_class(labelled):
    for labels, classes in [
        (["0", "1", "0.0", "1.00"], ("0", "1")),
        (["-1", "+1", "-1.0", "1"], ("-1", "1")),
        (["FALSE", "true", "False", "TRUE"], ("False", "True")),
        (["no", "s\u00ed", "no ", "si\u0301"], ("no", "s\u00ed")),
        (["0.0", "1.0", "0.0", "1.0"], ("0.0", "1.0")),  # the names that stored models know
        (["007", "7", "007", "7"], ("007", "7")),
    ]:
        graph = labelled(labels)
        assert (graph.class_names, graph.labels.tolist()) == (classes, [0, 1, 0, 1])


def test_likely_spellings_are_refused(labelled):
    for pair in [("ok", "OK"), ("y", "Y"), ("0.5", "0.50"), ("1", "1e+00"), ("1", "TRUE"), ("a b", "a_b")]:
        with pytest.raises(InputError, match="look like one class"):
            labelled([*pair, "other"])
    assert len(labelled(["A", "A+", "A-", "1,000", "1", "-1"]).class_names) == 6


def test_named_classes_may_look_alike():
    assert Graph(np.eye(2), np.eye(2), ["Aa", "AA"], class_names=["AA", "Aa"]).labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("names", "known", "expected"),
    [
        ("0 1", "-1 1", [0, 1]),
        ("0 1 2", "1 2 3", [0, 1, 2]),
        ("0 1 2", "1 2", [-1, 0, 1]),
        ("2.0 1.0", "1 2", [1, 0]),
        ("0 1", "no yes", [-1, -1]),
        ("b c", "a b", [1, -1]),
    ],
)
def test_classes_of_a_model_match_those_of_data(names, known, expected):
    assert matching_classes(names.split(), known.split()) == expected


def test_captions_are_no_classes(load):
    def nodes(label):
        return "Id,Label,f\n" + "".join(f"{node},{label(node)},1\n" for node in range(40))

    with pytest.warns(InputWarning, match="40 different values for 40 nodes"):
        assert load("source,target 0,1", nodes("Person {}".format)).labels is None
    assert len(load("source,target 0,1", nodes(lambda node: node if node < 15 else "")).class_names) == 15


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


def test_sums_match_a_plain_loop():
    random = np.random.default_rng(0)
    rows = np.c_[random.integers(0, 6, (80, 2)), random.integers(0, 9, 80)]
    expected = np.zeros((6, 6))
    for source, target, weight in rows:
        expected[source, target] += weight
    nodes, edges = (
        pandas.DataFrame({"f": range(6)}),
        pandas.DataFrame(rows, columns=["source", "target", "weight"]),
    )
    with warnings.catch_warnings(action="ignore"):
        assert (
            Graph.from_pandas(nodes, edges, directed=True).adjacency.toarray().tolist() == expected.tolist()
        )


def test_weights_in_networkx():
    graph = networkx.DiGraph([(0, 1, {"amount": 9})])
    networkx.set_node_attributes(graph, 1, "f")
    with pytest.warns(InputWarning, match="pass weight='amount'"):
        Graph.from_networkx(graph)
    with pytest.raises(InputError, match="no edge has the attribute 'amuont'"):
        Graph.from_networkx(graph, weight="amuont")
    assert [Graph.from_networkx(graph, weight=name).adjacency.sum() for name in ("amount", None)] == [9, 1]


@pytest.mark.parametrize("collect", [False, True])
def test_weights_in_pyg(collect):
    torch = pytest.importorskip("torch")
    from torch_geometric.data import Data

    def weights(weight_="auto", **attributes):
        attributes = {name: torch.tensor(value) for name, value in attributes.items()}
        data = Data(x=torch.ones(3, 1), edge_index=torch.tensor([[0, 1], [1, 2]]), **attributes)
        convert = GraphCollection.from_pyg if collect else Graph.from_pyg
        return convert([data] if collect else data, weight=weight_).adjacency.data.tolist()

    assert (
        weights(weight=[2, 3]) == weights(edge_attr=[[2], [3]]) == weights("amount", amount=[2, 3]) == [2, 3]
    )
    assert weights(edge_weight=[2, 3], edge_attr=[4, 5]) == [2, 3]
    assert weights(None, edge_weight=[2, 3]) == weights(edge_attr=[[0, 1], [1, 0]]) == [1, 1]
    with pytest.raises(InputError, match="both weight and edge_attr"):
        weights(weight=[2, 3], edge_attr=[4, 5])
    with pytest.raises(InputError, match="no attribute 'amuont'"):
        weights("amuont")
    with pytest.warns(InputWarning, match="pass weight='amount'"):
        weights(amount=[2, 3])


@pytest.mark.parametrize(
    "call",
    [
        lambda: load_graph(None),
        lambda: load_graph(".", directed="no"),
        lambda: Graph(np.eye(2), np.eye(2), [[0], [0, 1]]),
        lambda: Graph(np.eye(2), np.eye(2), "label"),
        lambda: Graph(np.eye(2), np.eye(2), [0, 1], class_names=2),
        lambda: Graph(np.eye(2), np.eye(2), feature_names=2),
        lambda: Graph(np.eye(2), np.eye(2), split=0.8),
        lambda: Graph(np.eye(2), np.eye(2)).replace(x=1),
        lambda: Graph(np.eye(2), np.eye(2)).targets([[0], [0, 1]]),
        lambda: Graph.from_networkx(networkx.path_graph(2), features=3),
        lambda: GraphCollection.from_graphs([Graph(np.eye(2), np.eye(2))]),
        lambda: GraphCollection.from_pyg({"a": 1}),
    ],
)
def test_wrong_arguments_say_what_was_expected(call):
    with pytest.raises(InputError, match=r"expected|must be"):
        call()
