import networkx
import numpy as np
import pandas
import pytest

from axkit import Graph, InputError, load_graph
from axkit.data.labels import matching_classes
from axkit.errors import InputWarning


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
