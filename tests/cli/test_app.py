from io import BytesIO, TextIOWrapper
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit.data.loading import DEMO_DATA
from tests.support.command_cases import DATA, KNOWN, MODEL


@pytest.mark.parametrize("output", ["model.npz", "data/../model.npz", "data/nodes.csv", "data/Features.csv"])
def test_an_output_cannot_spoil_an_input(cli, workspace, output):
    before = {path: path.read_bytes() for path in workspace.rglob("*.*")}
    status, _, err = cli("predict", "model.npz", "data", "-o", output)
    assert (status, "an input of this command" in err) == (2, True)
    assert {path: path.read_bytes() for path in workspace.rglob("*.*")} == before


def test_other_outputs_may_lie_beside_the_data(cli, workspace):
    for _ in range(2):
        assert cli("predict", "model.npz", "data", "-o", "data/classes.csv")[0] == 0
    assert cli("explain", *KNOWN, "-o", "absent/found.csv")[2] == "axkit: absent: no such folder\n"


def test_a_fault_does_not_read_as_refuted(cli, workspace, monkeypatch):
    monkeypatch.setattr("axkit.explanations.asking.explaining.explain", lambda *_, **__: 1 / 0)
    status, _, err = cli("explain", *KNOWN, "--nodes", "p0")
    assert (status, "ZeroDivisionError" in err) == (70, True)


def test_an_interruption_says_how_to_go_on(cli, workspace, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("axkit.explanations.asking.explaining.explain", interrupted)
    status, _, err = cli("explain", *KNOWN, "-o", "found")
    assert (status, "same command" in err) == (130, True)


def test_a_misspelt_id_gets_a_guess():
    with pytest.raises(axkit.InputError, match=r"did you mean 'email\.parser'"):
        axkit.load_graph(DEMO_DATA).index("email.parsr")


@pytest.mark.parametrize(
    ("function", "more"),
    [
        ("explain", []),
        ("verify", [0, []]),
        ("why", [0]),
        ("audit", [{}]),
        ("certify", []),
        ("extract_rules", []),
    ],
)
def test_a_path_is_no_model(function, more):
    with pytest.raises(axkit.InputError, match=r"axkit\.load_model reads a"):
        getattr(axkit, function)("model.npz", axkit.load_graph(DATA), *more)


def test_a_small_column_is_not_drowned_by_a_large_one():
    random = np.random.default_rng(0)
    features = np.column_stack(
        [random.normal(5e4, 1e4, 300), random.normal(0, 1, 300), random.normal(40, 9, 300)]
    )
    graph = axkit.Graph(np.zeros((300, 300)), features, features[:, 1] > 0)
    test = graph.split.test
    assert np.mean(axkit.SGC.fit(graph).predict(graph)[test] == graph.labels[test]) > 0.9


def test_a_row_of_sums_is_no_node(workspace):
    Path("data/edges.csv").write_text("source,target\na,b\n")
    Path("data/nodes.csv").write_text("id,x,y\na,1,2\nb,3,0\nTotal,4,2\n")
    with pytest.raises(axkit.InputError, match="'Total', holds the sums"):
        axkit.load_graph("data")
    Path("data/nodes.csv").write_text("id,x,y\na,1,2\nb,3,0\ntotal,1,1\n")
    assert axkit.load_graph("data").n_nodes == 3


def test_names_survive_an_ascii_terminal(cli, workspace, monkeypatch):
    axkit.load_model(MODEL).replace(class_names=["ベイズ", "Gène", "Réseau"]).save("named.npz")
    monkeypatch.setattr("sys.stdout", terminal := TextIOWrapper(BytesIO(), "ascii", write_through=True))
    assert cli("explain", "named.npz", DATA, "--nodes", "p0")[0] == 0
    assert rb"G\xe8ne" in terminal.buffer.getvalue()
