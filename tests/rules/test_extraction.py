import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.head import Gates, HeadModel
from axkit.models.layered import checked_layer
from axkit.models.linear import LinearModel
from axkit.models.relu import ReluModel
from axkit.rules.language.header import KINDS
from axkit.rules.learners import axsgc


@pytest.fixture(scope="module")
def planted():
    """Three communities, each fond of its own words, and their SGC."""
    rng = np.random.default_rng(0)
    labels = np.arange(450) % 3
    edges = np.triu(rng.random((450, 450)) < np.where(labels[:, None] == labels, 0.012, 0.002), 1)
    features = rng.random((450, 24)) < np.where(labels[:, None] == np.arange(24) % 4, 0.35, 0.1)
    graph = axkit.Graph(edges | edges.T, features, labels, [f"w{j}" for j in range(24)])
    return graph, axkit.SGC.fit(graph)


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
        assert loaded.score(graph, model).headline()[1:] == rules.held_out.headline()[1:]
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


def test_a_scorecard_has_small_whole_weights_with_the_models_signs(planted):
    graph, model = planted
    cards = axkit.extract_rules(model, graph, "scorecard", max_terms=30)
    for label, card in enumerate(cards):
        for name, weight in card.points.terms:
            assert abs(weight) in range(1, 10)
            assert weight * model.weights[graph.feature_names.index(name), label] > 0


def test_abstaining_buys_precision(planted):
    graph, model = planted
    plain, careful = (
        axkit.extract_rules(model, graph, "scorecard", max_terms=12, precision=p) for p in (None, 0.97)
    )
    assert plain.held_out.covered_fidelity < 0.97 <= careful.held_out.covered_fidelity
    assert 0.3 < careful.held_out.coverage < plain.held_out.coverage == 1


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_features_of_very_different_sizes(kind, planted):
    graph, model = planted
    sizes = np.where(np.arange(24) % 3, 1e-6, 1e-2)
    scaled = LinearModel(model.weights / sizes[:, None], [0, 0, 1], model.layer.hop_biases)
    rules = axkit.extract_rules(scaled, graph.replace(features=graph.features * sizes), kind, max_rules=12)
    assert rules.held_out.fidelity > 0.8


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
@pytest.mark.parametrize(
    ("scale", "offset", "linked"),
    [
        (1e-30, 0, True),
        (1e40, 0, True),
        (1, 2018, False),
        (1, 1.7e9, False),
        (1, 2018, True),
        (1e-3, -48, True),
    ],
)
def test_neither_the_unit_nor_an_offset_matters(kind, scale, offset, linked, planted, tmp_path):
    features = np.random.default_rng(0).normal(size=(450, 2)) * scale + [offset, 0]
    graph = axkit.Graph(planted[0].adjacency if linked else np.zeros((450, 450)), features)
    weights = np.array([[1, -1], [-1, 1]]) / scale
    model = LinearModel(weights, [0, 0, 1], np.outer([0, 0, 1], -offset * weights[0]))
    axkit.extract_rules(model, graph, kind, max_rules=4).save(tmp_path / "r.dnf")
    assert np.mean(axkit.load_rules(tmp_path / "r.dnf").predict(graph) == model.predict(graph)) > 0.95


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_a_rare_class_is_not_lost(kind, monkeypatch):
    monkeypatch.setattr(f"axkit.rules.learners.{kind}.MOST_FITTED", 300)
    graph = axkit.Graph(sparse.csr_array((5000, 5000)), np.random.default_rng(0).normal(size=(5000, 8)))
    model = axkit.SGC(np.outer(np.linspace(0.5, 1.5, 8), [0, 1]), [7.5, 0])
    rare = model.predict(graph) == 1
    found = axkit.extract_rules(model, graph, kind, max_rules=8).predict(graph) == 1
    assert rare.mean() < 0.01
    assert found[rare].mean() > 0.6
    assert found.mean() < 0.04


def test_rules_take_the_contract_of_their_data(planted):
    graph, model = planted
    shares = graph.features / np.maximum(graph.features.sum(axis=1), 1)[:, None]
    made = graph.replace(adjacency=3 * graph.adjacency, features=shares)
    rules = axkit.extract_rules(axkit.SGC.fit(made), made, max_rules=4)
    assert {"kind: grounded", "features: normalized", "weights: required"} < set(rules.text().splitlines())
    for part, message in (("adjacency", "for weighted edges"), ("features", "for row-normalised")):
        with pytest.raises(axkit.InputError, match=message):
            rules.predict(made.replace(**{part: getattr(graph, part)}))
    with pytest.raises(axkit.InputError, match="expected an axkit model, got str"):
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


def test_axsgc_rules_need_their_own_model(planted):
    graph, model = planted
    rules = axkit.extract_rules(model, graph, "axsgc", max_rules=4)
    with pytest.raises(axkit.InputError, match="need the model"):
        rules.predict(graph)
    with pytest.raises(axkit.InputError, match="but this is model"):
        rules.predict(graph, axkit.SGC(model.weights * 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "tree"}, "unknown kind"),
        ({"max_rules": 0}, "max_rules must be"),
        ({"precision": 0.9}, "only a scorecard"),
        ({"kind": "scorecard", "precision": 99}, "between 0 and 1"),
        ({"kind": "scorecard", "precision": "high"}, "between 0 and 1"),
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
