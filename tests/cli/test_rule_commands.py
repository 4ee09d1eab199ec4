import csv
import json
from pathlib import Path

import axkit
from tests.support.command_cases import DATA, KNOWN, MODEL, SAMPLES


def test_extract_score_apply_and_export(cli, tmp_path):
    rules = tmp_path / "r.dnf"
    status, out, _ = cli("rules", MODEL, DATA, "--max-rules", 6, "--json", "-o", rules)
    assert status == 0
    assert (
        json.loads(cli("score", rules, DATA, "--model", MODEL, "--json")[1])["rules"]
        == json.loads(out)["rules"]
    )
    assert "Clopper-Pearson" in cli("score", rules, DATA)[1]
    for options, header in ([], "id,class,rule"), (["--why"], "id,class,rule,why"):
        assert cli("apply", rules, DATA, "-o", tmp_path / "out.csv", *options)[0] == 0
        rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
        assert (",".join(rows[0]), len(rows)) == (header, axkit.load_graph(SAMPLES / "papers").n_nodes + 1)
    assert "(is " in rows[1][3]
    assert cli("export", rules, "-o", tmp_path / "r.sql")[0] == 0


def test_both_fidelities_are_printed_and_the_ordered_form_is_equivalent(cli, tmp_path):
    out = cli("rules", MODEL, DATA, "--kind", "axsgc", "-o", tmp_path / "a.dnf")[1]
    assert all(
        words in out for words in ("on AXp predicates", "read on raw data", "majority class", "the model's")
    )
    cli("rules", MODEL, DATA, "--kind", "axsgc", "--ordered", "-o", tmp_path / "b.dnf")
    assert " otherwise" in (tmp_path / "b.dnf").read_text()
    assert cli("diff", tmp_path / "a.dnf", tmp_path / "b.dnf")[0] == 0
    cli("rules", MODEL, DATA, "--kind", "axsgc", "--max-rules", 2, "-o", tmp_path / "b.dnf")
    status, out, _ = cli("diff", tmp_path / "a.dnf", tmp_path / "b.dnf", "--data", DATA, "--model", MODEL)
    assert (status, "is such a case" in out) == (1, True)


def test_simplify_reports_and_writes(cli, tmp_path):
    (tmp_path / "r.dnf").write_text(
        'axkit rules 1\nkind: grounded\nclasses: "a", "b"\n'
        'class "a"\nR1 if own("x") > 1 and own("x") > 0\nR2 if own("x") > 2\nclass "b"\nR3 if own("y") > 0\n'
    )
    assert cli("simplify", tmp_path / "r.dnf", "-o", tmp_path / "s.dnf")[1].splitlines() == [
        "Before:   3 grounded rules with 4 conditions",
        "After:    2 grounded rules with 2 conditions; without R2",
        "Overlaps: R1 with R3, R2 with R3",
        'Gaps:     no rule fires if own("x") <= 1 and own("y") <= 0',
    ]
    assert cli("diff", tmp_path / "r.dnf", tmp_path / "s.dnf")[0] == 0


def test_bad_input_gets_one_line_and_leaves_the_output(cli, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    status, _, err = cli("apply", SAMPLES / "axsgc-v1.dnf", DATA, "-o", tmp_path / "out.csv")
    assert (status, err.count("\n"), "need the model" in err) == (2, 1, True)
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_rules_in_the_rows_domain_are_grounded(cli, workspace):
    assert cli("rules", *KNOWN, "--domain", "rows", "-o", "rules.dnf")[0] == 0
    assert axkit.load_rules("rules.dnf").kind == "grounded"
    assert cli("rules", *KNOWN, "--domain", "rows", "--kind", "axsgc", "-o", "rules.dnf")[0] == 2


def test_doubtful_rule_files_get_a_warning(cli, workspace):
    assert "despite its name" in cli("rules", *KNOWN, "-o", "rules.sql")[2]
    header = 'axkit rules 1\nkind: grounded\nclasses: "Genetic", "Nueral"\n'
    Path("own.dnf").write_text(header + 'R1 "Genetic" otherwise\nR2 "Nueral" if own("layer") >= 1\n')
    _, _, err = cli("score", "own.dnf", DATA)
    assert "line 5: R2 is never reached" in err
    assert "rules for 'Nueral' cannot be right" in err


def test_a_feature_that_no_node_has_can_be_listed_as_zero(cli, workspace):
    Path("data/nodes.csv").write_text("id\na\nb\n")
    Path("data/edges.csv").write_text("source,target\na,b\n")
    first, *others = axkit.load_model(MODEL).feature_names
    rows = f"node,feature,value\na,{first},1\n"
    Path("data/features.csv").write_text(rows)
    assert "listed with the value 0" in cli("predict", MODEL, "data", "-o", "classes.csv")[2]
    Path("data/features.csv").write_text(rows + "".join(f"a,{name},0\n" for name in others))
    assert cli("predict", MODEL, "data", "-o", "classes.csv")[0] == 0


def test_the_teacher_may_be_predictions_or_the_labels(cli, workspace):
    cli("predict", MODEL, DATA, "-o", "p.csv")
    assert "imitate the predictions in p.csv" in cli("rules", "p.csv", DATA, "-o", "r.dnf")[1]
    scores = [json.loads(cli("score", "r.dnf", DATA, "--model", m, "--json")[1]) for m in ("p.csv", MODEL)]
    assert scores[0]["fidelity"] == scores[1]["fidelity"] > 0.5
    assert json.loads(cli("rules", "labels", DATA, "-o", "r.dnf", "--json")[1])["reference"] == "labels"


def test_a_model_trained_with_max_terms_is_written_out(cli, workspace):
    assert cli("train", DATA, "--max-terms", 9, "-o", "few.npz")[0] == 0
    assert "are the model itself" in cli("rules", "few.npz", DATA, "-o", "r.dnf")[1]
    assert axkit.load_rules("r.dnf").as_model().fingerprint == axkit.load_model("few.npz").fingerprint
