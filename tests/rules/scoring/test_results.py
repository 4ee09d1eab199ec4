import numpy as np

import axkit
from axkit.rules.exports.formats import FORMATS
from tests.support.rule_cases import path_graph, rules_from


def test_fidelity_and_precision_keep_their_meaning_with_and_without_a_model():
    rules, graph = rules_from('R1 "yes" if own("x") >= 1\nR2 "no" otherwise'), path_graph(labels=[0, 1, 1, 1])
    model = axkit.SGC([[1, 0], [0, 0]], [0, 0.5], hops=0, class_names=["yes", "no"])
    both, alone = rules.score(graph, model), rules.score(graph)
    assert [(score.rules[0].fidelity, score.rules[0].precision) for score in (both, alone)] == [
        (1, 0.5),
        (None, 0.5),
    ]
    assert both.class_table()[1] == ["yes", "2", "100.0%", "1", "100.0%", "50.0%"]
    assert alone.class_table()[:2] == [
        ["Class", "Labels", "Recall", "Precision"],
        ["yes", "1", "100.0%", "50.0%"],
    ]
    assert (both.doubts, "Fidelity  At least  Precision" in both.describe()) == ([], True)


def test_rules_that_name_one_class_do_not_boast(tmp_path):
    caveat = "This model is useless."
    graph = axkit.Graph(np.eye(50), np.ones((50, 2)), np.arange(50) % 2)
    rules = axkit.extract_rules(axkit.SGC(np.eye(2), [9, 0], notes={"caveat": caveat}), graph)
    for text in str(rules), repr(rules), rules.text(), rules._repr_html_():
        assert caveat in text
        assert "fidelity says nothing" in text
    assert "100" not in "".join([repr(rules), *rules.held_out.headline()[:3]])
    rules.save(tmp_path / "r.dnf")
    loaded = axkit.load_rules(tmp_path / "r.dnf")
    assert loaded.score(graph).doubts == [
        caveat,
        "The rules are no better than always naming the majority class.",
    ]
    for suffix in FORMATS:
        loaded.export(tmp_path / f"r{suffix}")
        assert caveat in (tmp_path / f"r{suffix}").read_text()
