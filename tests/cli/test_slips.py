"""What happens when a user asks something other than they meant to."""

import csv
import shutil
from io import BytesIO, TextIOWrapper
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit.cli.model_commands import accuracies
from axkit.data.loading import DEMO_DATA

SAMPLES = Path(__file__).parents[1] / "samples"
KNOWN = MODEL, DATA = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MODEL, "model.npz")
    shutil.copytree(DATA, "data")
    return tmp_path


@pytest.mark.parametrize("output", ["model.npz", "data/../model.npz", "data/nodes.csv", "data/Features.csv"])
def test_an_output_cannot_spoil_an_input(cli, here, output):
    before = {path: path.read_bytes() for path in here.rglob("*.*")}
    status, _, err = cli("predict", "model.npz", "data", "-o", output)
    assert (status, "an input of this command" in err) == (2, True)
    assert {path: path.read_bytes() for path in here.rglob("*.*")} == before


def test_other_outputs_may_lie_beside_the_data(cli, here):
    for _ in range(2):
        assert cli("predict", "model.npz", "data", "-o", "data/classes.csv")[0] == 0
    assert cli("explain", *KNOWN, "-o", "absent/found.csv")[2] == "axkit: absent: no such folder\n"


def test_a_fault_does_not_read_as_refuted(cli, here, monkeypatch):
    monkeypatch.setattr("axkit.explanations.abduction.explain", lambda *_, **__: 1 / 0)
    status, _, err = cli("explain", *KNOWN, "--nodes", "p0")
    assert (status, "ZeroDivisionError" in err) == (70, True)


def test_an_interruption_says_how_to_go_on(cli, here, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("axkit.explanations.abduction.explain", interrupted)
    status, _, err = cli("explain", *KNOWN, "-o", "found")
    assert (status, "same command" in err) == (130, True)


def test_a_model_for_normalised_rows_refuses_raw_ones(cli, here):
    graph = axkit.load_graph(DATA)
    axkit.SGC.fit(graph.replace(features=graph.features / 3)).save("normalised.npz")
    status, _, err = cli("explain", "normalised.npz", DATA)
    assert (status, "for real-valued features, but these are 0/1" in err) == (2, True)
    axkit.SGC.fit(graph).save("raw.npz")
    assert "warning" not in cli("explain", "raw.npz", DATA)[2]


def test_labels_of_other_classes_give_no_accuracy(cli, here):
    axkit.load_model(MODEL).replace(class_names=None).save("numbered.npz")
    assert cli("predict", "numbered.npz", DATA, "-o", "classes.csv")[1].startswith("No accuracy: the labels")


def test_rows_of_a_claim_are_not_dropped_in_silence(cli, here):
    Path("claims.csv").write_text("target,node,feature,score\np0,,gene,1\np0,,layer,-1\np0,,prior,0\n")
    assert "leaves out 2 rows" in cli("verify", *KNOWN, "claims.csv")[2]


def test_a_claim_for_another_class_is_refused(cli, here):
    Path("claims.csv").write_text("target,node,feature,class\np0,,gene,Genetic\np1,,gene,Genetic\n")
    status, _, err = cli("verify", *KNOWN, "claims.csv")
    assert (status, "line 3: the row explains class 'Genetic', but the model predicts 'Neural'" in err) == (
        2,
        True,
    )


def test_a_table_of_explanations_says_what_it_does_not_record(cli, here):
    _, _, err = cli("explain", *KNOWN, "--domain", "boolean", "--margin", "0.5", "-o", "found.csv")
    assert "verify it with --domain boolean --margin 0.5" in err


@pytest.mark.parametrize("domain", ["present", "boolean", "present+1"])
def test_written_counterexamples_change_the_prediction(cli, here, domain):
    Path("claims.csv").write_text("target,node,feature\np1\np19\n")
    assert cli("verify", *KNOWN, "claims.csv", "--domain", domain, "--counterexamples", "changes.csv")[0] == 1
    model, graph = axkit.load_model(MODEL), axkit.load_graph(DATA)
    rows = list(csv.DictReader(Path("changes.csv").read_text().splitlines()))
    for target in ("p1", "p19"):
        features, node = graph.features.toarray(), graph.index(target)
        for row in (row for row in rows if row["target"] == target):
            place = graph.index(row["node"]), graph.feature_names.index(row["feature"])
            assert features[place] == float(row["from"])
            features[place] = float(row["to"])
        assert model.predict(graph.replace(features=features))[node] != model.predict(graph)[node]


def test_rules_in_the_rows_domain_are_grounded(cli, here):
    assert cli("rules", *KNOWN, "--domain", "rows", "-o", "rules.dnf")[0] == 0
    assert axkit.load_rules("rules.dnf").kind == "grounded"
    assert cli("rules", *KNOWN, "--domain", "rows", "--kind", "axsgc", "-o", "rules.dnf")[0] == 2


def test_doubtful_rule_files_get_a_warning(cli, here):
    assert "despite its name" in cli("rules", *KNOWN, "-o", "rules.sql")[2]
    header = 'axkit rules 1\nkind: grounded\nclasses: "Genetic", "Nueral"\n'
    Path("own.dnf").write_text(header + 'R1 "Genetic" otherwise\nR2 "Nueral" if own("layer") >= 1\n')
    _, _, err = cli("score", "own.dnf", DATA)
    assert "line 5: R2 is never reached" in err
    assert "rules for 'Nueral' cannot be right" in err


def test_a_feature_that_no_node_has_can_be_listed_as_zero(cli, here):
    Path("data/nodes.csv").write_text("id\na\nb\n")
    Path("data/edges.csv").write_text("source,target\na,b\n")
    first, *others = axkit.load_model(MODEL).feature_names
    rows = f"node,feature,value\na,{first},1\n"
    Path("data/features.csv").write_text(rows)
    assert "listed with the value 0" in cli("predict", MODEL, "data", "-o", "classes.csv")[2]
    Path("data/features.csv").write_text(rows + "".join(f"a,{name},0\n" for name in others))
    assert cli("predict", MODEL, "data", "-o", "classes.csv")[0] == 0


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
    with pytest.raises(axkit.InputError, match="expected an axkit model, got str"):
        getattr(axkit, function)("model.npz", axkit.load_graph(DATA), *more)


def test_a_small_column_is_not_drowned_by_a_large_one():
    random = np.random.default_rng(0)
    features = np.column_stack(
        [random.normal(5e4, 1e4, 300), random.normal(0, 1, 300), random.normal(40, 9, 300)]
    )
    graph = axkit.Graph(np.zeros((300, 300)), features, features[:, 1] > 0)
    test = graph.split.test
    assert np.mean(axkit.SGC.fit(graph).predict(graph)[test] == graph.labels[test]) > 0.9


def test_a_row_of_sums_is_no_node(here):
    Path("data/edges.csv").write_text("source,target\na,b\n")
    Path("data/nodes.csv").write_text("id,x,y\na,1,2\nb,3,0\nTotal,4,2\n")
    with pytest.raises(axkit.InputError, match="'Total', holds the sums"):
        axkit.load_graph("data")
    Path("data/nodes.csv").write_text("id,x,y\na,1,2\nb,3,0\ntotal,1,1\n")
    assert axkit.load_graph("data").n_nodes == 3


def test_names_survive_an_ascii_terminal(cli, here, monkeypatch):
    axkit.load_model(MODEL).replace(class_names=["ベイズ", "Gène", "Réseau"]).save("named.npz")
    monkeypatch.setattr("sys.stdout", terminal := TextIOWrapper(BytesIO(), "ascii", write_through=True))
    assert cli("explain", "named.npz", DATA, "--nodes", "p0")[0] == 0
    assert rb"G\xe8ne" in terminal.buffer.getvalue()


def test_classes_numbered_by_pyg_are_scored_against_labels_from_1():
    graph = axkit.Graph(np.zeros((40, 40)), np.eye(2)[np.arange(40) % 2], ["1", "2"] * 20)
    model = axkit.SGC(np.eye(2))
    assert accuracies(model, graph, model.predict(graph))[1]["test_accuracy"] == 1
    assert axkit.extract_rules(model, graph).score(graph).accuracy == 1
