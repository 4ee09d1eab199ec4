import csv
from pathlib import Path

import pytest

import axkit
from tests.support.command_cases import DATA, KNOWN, MODEL


def test_rows_of_a_claim_are_not_dropped_in_silence(cli, workspace):
    Path("claims.csv").write_text("target,node,feature,score\np0,,gene,1\np0,,layer,-1\np0,,prior,0\n")
    assert "leaves out 2 rows" in cli("verify", *KNOWN, "claims.csv")[2]


def test_a_claim_for_another_class_is_refused(cli, workspace):
    Path("claims.csv").write_text("target,node,feature,class\np0,,gene,Genetic\np1,,gene,Genetic\n")
    status, _, err = cli("verify", *KNOWN, "claims.csv")
    assert (status, "line 3: the row explains class 'Genetic', but the model predicts 'Neural'" in err) == (
        2,
        True,
    )


def test_a_table_of_explanations_says_what_it_does_not_record(cli, workspace):
    _, _, err = cli("explain", *KNOWN, "--domain", "boolean", "--margin", "0.5", "-o", "found.csv")
    assert "verify it with --domain boolean --margin 0.5" in err


@pytest.mark.parametrize("domain", ["present", "boolean", "present+1"])
def test_written_counterexamples_change_the_prediction(cli, workspace, domain):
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


@pytest.mark.parametrize("domain", ["edges", "nodes"])
def test_a_table_of_deletions_is_known_by_its_columns(cli, workspace, domain):
    cli("explain", *KNOWN, "--nodes", "p19", "--domain", domain, "-o", "found.csv")
    status, out, _ = cli("verify", *KNOWN, "found.csv")
    assert (status, f"Proved (scope input, domain {domain})" in out) == (0, True)
