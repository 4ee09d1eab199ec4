import json
import re

import numpy as np
import pytest

import axkit
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axkit.rules import affordable
from axkit.rules.language import kept
from axkit.rules.learners import axsgc
from axkit.rules.scoring import trial
from tests.support.rule_cases import rules_from


@pytest.fixture
def explained(monkeypatch):
    """The domain and the number of nodes of each call of `explain`."""
    calls = []

    def explain(model, data, nodes, domain, margin):
        calls.append((domain, len(nodes)))
        return axkit.explain(model, data, nodes, domain=domain, margin=margin)

    monkeypatch.setattr(kept, "explain", explain)
    return calls


def make_dear(monkeypatch, model, graph, times):
    """Let the average node cost so many times the usual."""
    usual = affordable.loads(model, graph).mean() * affordable.USUAL_VALUES / times
    monkeypatch.setattr(affordable, "USUAL_VALUES", usual)


def with_relu(model):
    return ReluModel(checked_layer(model.weights, [0, 1], np.ones((2, 3))), checked_layer(np.eye(3), [0, 1]))


def test_too_many_pairs_give_rules_by_whole_feature_that_say_so(planted, monkeypatch, explained, tmp_path):
    graph, model = planted
    make_dear(monkeypatch, model, graph, 2)
    rules = axkit.extract_rules(model, graph, "axsgc", max_rules=8)
    assert {domain for domain, _ in explained} == {"present, by feature"}
    assert "Fitted to the explanations, by whole feature, of 360 nodes." in str(rules)
    assert "holds the feature as a whole" in rules.text()
    assert rules.held_out.fidelity > 0.8

    body = re.findall(r"(?m)^R\d+ .*", rules.text(ordered=True))
    read = re.sub(r"kept\((.*?)\)", r"count(\1 within 2 hops)", "\n".join(body))
    raw = rules_from(read, classes=rules.class_names)
    test = graph.split.test
    assert np.mean((raw.predict(graph) == model.predict(graph))[test]) == rules.held_out.raw_fidelity

    monkeypatch.undo()  # the file decides, and not the data that it meets
    rules.save(tmp_path / "r.dnf")
    loaded = axkit.load_rules(tmp_path / "r.dnf")
    assert np.array_equal(loaded.predict(graph, model), rules.predict(graph, model))
    loaded.export(tmp_path / "r.json")
    assert {each["hop"] for each in json.loads((tmp_path / "r.json").read_text())["quantities"]} == {None}


@pytest.mark.parametrize(
    ("times", "by", "domain"),
    [(2, "pair", "present"), (0.2, "feature", "present, by feature"), (0.2, None, "present")],
)
def test_the_unit_can_be_chosen(planted, monkeypatch, times, by, domain):
    graph, model = planted
    make_dear(monkeypatch, model, graph, times)
    rules = axkit.extract_rules(model, graph, "axsgc", max_rules=4, by=by)
    assert (rules.header.domain, rules.header.fitted) == (domain, "360 nodes")


def test_a_relu_model_is_explained_at_fewer_nodes(planted, monkeypatch, explained):
    graph, model = planted[0], with_relu(planted[1])
    monkeypatch.setattr(axsgc, "MOST_FITTED", 282)
    monkeypatch.setitem(trial.MOST_SCORED, "axsgc", 90)
    make_dear(monkeypatch, model, graph, 4)
    text = str(axkit.extract_rules(model, graph, "axsgc", max_rules=4))
    assert explained == [("present", 70), ("present", affordable.FEWEST)]
    assert "by (node, feature) pair, of a sample of 70 of 360 nodes" in text
    assert "On a sample of 50 of 90 held-out test nodes" in text


@pytest.mark.parametrize("relu", [False, True])
def test_grounded_rules_list_no_pairs_where_those_are_too_many(planted, monkeypatch, explained, relu):
    graph, model = planted[0], with_relu(planted[1]) if relu else planted[1]
    make_dear(monkeypatch, model, graph, 2)
    assert axkit.extract_rules(model, graph, max_rules=8).held_out.fidelity > 0.75
    assert explained == ([] if relu else [("present, by feature", 300)])


@pytest.mark.parametrize(
    ("domain", "predicate", "message"),
    [("present", 'kept("a")', "takes a hop"), ("present, by feature", 'kept("a" at hop 1)', "takes no hop")],
)
def test_kept_must_fit_the_domain(domain, predicate, message):
    with pytest.raises(axkit.InputError, match=message):
        rules_from(f'R1 "yes" if {predicate}', "axsgc", header=f'domain: "{domain}"')
