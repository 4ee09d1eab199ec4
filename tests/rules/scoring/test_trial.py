import json

import numpy as np
import pytest
from scipy.stats import binomtest

import axkit
from axkit.rules.scoring.trial import lower_bound
from tests.support.rule_cases import SAMPLES, path_graph, rules_from


def test_figures_worked_out_by_hand():
    rules = rules_from('class "yes"\nR1 if own("x") >= 1\nclass "no"\nR2 if own("y") >= 1')
    model = axkit.SGC([[0, 1], [0, 2]], [0.5, 0], hops=0, class_names=["yes", "no"])  # no, no, yes, no
    score = rules.score(path_graph(), model)  # the rules give yes, no, none, yes
    assert (score.fidelity, score.coverage, score.conflicts) == (1 / 4, 3 / 4, 1)
    assert (score.covered_fidelity, score.precision) == (1 / 3, 1 / 3)
    assert (score.accuracy, score.model_accuracy, score.majority) == (1 / 4, 1 / 4, 3 / 4)
    assert score.by_class == {"yes": 0, "no": 1 / 3}
    assert [(rule.support, rule.right, rule.weak) for rule in score.rules] == [(2, 0, True), (2, 2, True)]
    assert json.loads(json.dumps(score.as_dict()))["rules"][1]["bound"] == pytest.approx(0.05**0.5)


def test_without_a_model_rules_are_judged_by_the_labels_by_name():
    graph = path_graph(labels=[1, -1, 0, 2], class_names=["no", "yes", "other"])
    score = rules_from('R1 "yes" if own("x") >= 1').score(graph)
    assert (score.fidelity, score.count, score.accuracy) == (None, 3, 1 / 3)
    with pytest.raises(axkit.InputError, match="no labels"):
        rules_from('R1 "yes" otherwise').score(path_graph(labels=None))


@pytest.mark.parametrize(("right", "count"), [(0, 5), (1, 1), (7, 9), (990, 1000)])
def test_the_bound_is_clopper_and_pearsons(right, count):
    expected = binomtest(right, count, alternative="greater").proportion_ci(0.95, "exact").low
    assert lower_bound(right, count) == pytest.approx(expected)


def test_fitted_nodes_are_left_out_even_after_rows_and_columns_move(papers, model, tmp_path):
    fitted = np.arange(0, papers.n_nodes, 2)
    axkit.extract_rules(model, papers, "scorecard", nodes=fitted).save(tmp_path / "r.dnf")
    rules, order = axkit.load_rules(tmp_path / "r.dnf"), np.random.default_rng(0).permutation(papers.n_nodes)
    moved = papers.replace(
        adjacency=papers.adjacency[order][:, order],
        features=papers.features[order][:, ::-1],
        feature_names=papers.feature_names[::-1],
        labels=papers.labels[order],
        node_ids=np.array(papers.ids)[order],
    )
    assert rules.score(moved, model).rules == rules.score(papers, model, nodes=fitted + 1).rules
    assert "2 chosen nodes, 1 of them seen in fitting" in str(rules.score(papers, model, nodes=[0, 1]))


def test_a_loaded_file_has_a_curve_too(papers, model):
    score = axkit.load_rules(SAMPLES / "grounded-ordered-v1.dnf").score(papers, model)
    assert not score.refitted
    assert score.curve[0].rules < score.curve[-1].rules
    assert score.curve[0].fidelity < score.curve[-1].fidelity == score.fidelity
