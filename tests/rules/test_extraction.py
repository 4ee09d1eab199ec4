import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.head import Gates, HeadModel
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axkit.rules.language.header import KINDS
from axkit.rules.learners import axsgc


class Opaque(HeadModel):
    """Gives its logits, and no pairs."""

    kind, hops = "opaque", 2

    def __init__(self, inner):
        self.inner = inner
        super().__init__(inner.n_features, inner.n_classes)

    def arrays(self):
        return self.inner.arrays()

    from_arrays = None

    def gates(self, bound):
        return Gates(np.arange(bound.n_nodes + 1), bound.targets(), self.inner.logits(bound), np.zeros(3))


@pytest.mark.parametrize("kind", KINDS)
def test_rules_are_faithful_within_budget_and_load_back(kind, planted, tmp_path):
    graph, model = planted
    rules = axkit.extract_rules(model, graph, kind, max_rules=12, max_terms=40)
    assert rules.held_out.fidelity > 0.8 > 2 * rules.held_out.majority
    assert rules.size <= 40 if kind == "scorecard" else len(rules) <= 12
    needed = model if kind == "axsgc" else None
    for ordered in [False, True][: 1 + (kind != "scorecard")]:
        rules.save(tmp_path / "r.dnf", ordered=ordered)
        loaded = axkit.load_rules(tmp_path / "r.dnf")
        assert np.array_equal(loaded.predict(graph, needed), rules.predict(graph, needed))
        assert loaded.score(graph, model).headline()[1:-1] == rules.held_out.headline()[1:-1]
    assert axkit.extract_rules(model, graph, kind, max_rules=12, max_terms=40).text() == rules.text()


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_the_models_answers_on_held_out_nodes_play_no_part(kind, planted):
    class Lying(Opaque):
        def gates(self, bound):
            gates = super().gates(bound)
            gates.terms[graph.split.test] *= -1
            return gates

    graph, model = planted
    honest, lying = (axkit.extract_rules(each(model), graph, kind, max_rules=8) for each in (Opaque, Lying))
    assert honest.rules == lying.rules
    assert honest.held_out.fidelity > 0.8 > lying.held_out.fidelity


@pytest.mark.parametrize("kind", KINDS)
def test_a_relu_model_gets_every_kind(kind, planted):
    graph, model = planted
    hidden = checked_layer(model.weights, [0, 1], np.ones((2, 3)))
    relu = ReluModel(hidden, checked_layer(np.eye(3), [0, 1]))
    rules = axkit.extract_rules(relu, graph, kind, max_rules=8)
    assert rules.header.hop_weights == (0, 0, 1)
    assert rules.held_out.fidelity > 0.75


def test_rules_take_the_contract_of_their_data(planted):
    graph, model = planted
    shares = graph.features / np.maximum(graph.features.sum(axis=1), 1)[:, None]
    made = graph.replace(adjacency=3 * graph.adjacency, features=shares)
    rules = axkit.extract_rules(axkit.SGC.fit(made), made, max_rules=4)
    assert {"kind: grounded", "features: normalized", "weights: required"} < set(rules.text().splitlines())
    for part, message in (("adjacency", "for weighted edges"), ("features", "for row-normalised")):
        with pytest.raises(axkit.InputError, match=message):
            rules.predict(made.replace(**{part: getattr(graph, part)}))
    with pytest.raises(axkit.InputError, match="load_model reads a model file"):
        rules.score(made, "model.npz")
    with pytest.raises(axkit.InputError, match="expected a rule set, got SGC"):
        rules.diff(model)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 6])
def test_a_graph_with_no_edges_and_no_features(kind, count, tmp_path):
    graph = axkit.Graph(sparse.csr_array((count, count)), np.zeros((count, 2)))
    axkit.extract_rules(axkit.SGC(np.eye(2), [0, 1]), graph, kind).save(tmp_path / "r.dnf")
    assert axkit.load_rules(tmp_path / "r.dnf").predict(graph).tolist() == [1] * count


def test_a_sample_and_a_student_are_stated(planted, monkeypatch):
    graph, model = planted
    monkeypatch.setattr(axsgc, "MOST_FITTED", 50)
    rules = axkit.extract_rules(model.replace(student_of="GAT"), graph, "axsgc")
    assert {'student_of: "GAT"', 'fitted: "a sample of 50 of 360 nodes"'} < set(rules.text().splitlines())
    assert "concern the student" in str(rules)
    assert "on AXp predicates" in repr(rules)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "tree"}, "unknown kind"),
        ({"max_rules": 0}, "max_rules must be"),
        ({"precision": 0.9}, "only a scorecard"),
        ({"kind": "scorecard", "precision": 99}, "between 0 and 1"),
        ({"kind": "scorecard", "precision": "high"}, "between 0 and 1"),
        ({"by": "feature"}, "only axsgc rules"),
        ({"kind": "axsgc", "by": "node"}, "by must be"),
        ({"seed": -1}, "seed must be"),
        ({"nodes": []}, "no nodes"),
    ],
)
def test_bad_options(options, message, papers, model):
    with pytest.raises(axkit.InputError, match=message):
        axkit.extract_rules(model, papers, **options)


def test_a_head_scope_model_has_no_axsgc_rules(planted):
    with pytest.raises(axkit.InputError, match="head scope"):
        axkit.extract_rules(Opaque(planted[1]), planted[0], "axsgc")
