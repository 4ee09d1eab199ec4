import pickle

import numpy as np
import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.ruleset import RuleSet

ITSELF = "These rules are the model itself"


def cards(body, header="hop_weights: 1", classes='"no", "yes"', kind="scorecard"):
    return RuleSet(parse_rules(f"axkit rules 2\nkind: {kind}\nclasses: {classes}\n{header}\n{body}"))


def random_graph(rng, names, count=12):
    edges = np.triu(rng.random((count, count)) < 0.15, 1)
    features = rng.choice(np.float32([0, 0, 0.1, 0.2, 0.3, 0.7, 1]), (count, len(names)))
    return axkit.Graph(edges | edges.T, features, None, list(names))


def random_cards(rng):
    def card(at, name):
        terms = [
            f'({rng.choice([-0.3, 0.1, 0.2, 1])}) * "{each}"' for each in rng.permutation(list("abc"))[:2]
        ]
        text = " ".join(each.replace("(-", "- ").replace("(", "+ ").replace(")", "") for each in terms)
        centred = ' + ("d" - 0.1)' * int(rng.integers(2))
        return f'S{at} "{name}" scores {rng.choice([0, 0, 0.1, -0.3])} + near({text}{centred})'

    hops = rng.choice(["1", "0, 1", "0.5, -0.3, 1"])
    return cards(
        "\n".join(card(*each) for each in enumerate(rng.permutation(list("xyz")))),
        f"hop_weights: {hops}",
        '"x", "y", "z"',
    )


@pytest.mark.parametrize("seed", range(12))
def test_it_gives_the_rules_class_and_its_proofs_hold_for_the_rules(seed):
    rng = np.random.default_rng(seed)
    rules, graph = random_cards(rng), random_graph(rng, rng.permutation([*"abcd", "spare"]))
    model, classes = rules.as_model(), rules.predict(graph)
    assert model.predict(graph).tolist() == classes.tolist()
    found = [each for each in axkit.explain(model, graph) if each.size >= 0]
    assert found
    for explanation in found[:4]:
        for _ in range(5):
            kept = rng.random(graph.features.shape) < rng.random()
            kept[tuple(explanation.pairs.T)] = True
            other = graph.replace(features=graph.features.toarray() * kept)
            assert rules.predict(other)[explanation.target] == classes[explanation.target]


def test_a_tie_in_decimals_goes_to_the_first_card_and_is_not_proved_otherwise():
    rules = cards('S1 "no" scores 0.3\nS2 "yes" scores near(0.1 * "a" + 0.2 * "b")')
    graph, model = axkit.Graph(np.zeros((1, 1)), np.ones((1, 2)), None, ["a", "b"]), rules.as_model()
    assert model.predict(graph).tolist() == rules.predict(graph).tolist() == [0]
    assert not axkit.verify(model, graph, 0, [(0, 0), (0, 1)]).sufficient


def test_it_passes_over_other_features_in_counterexamples_and_certificates(tmp_path):
    rules = cards('S1 "no" scores 0.5\nS2 "yes" scores near("b")')
    graph, model = axkit.Graph(np.zeros((1, 1)), np.ones((1, 3)), None, [*"acb"]), rules.as_model()
    found = axkit.explain(model, graph)
    assert found[0].pairs.tolist() == [[0, 2]]
    refuted = axkit.verify(model, graph, 0, [(0, 0), (0, 1)])
    assert rules.predict(graph.replace(features=refuted.counterexample)).tolist() == [0]
    with pytest.raises(axkit.InputError, match="lack the feature 'b'"):
        model.predict(graph.replace(feature_names=[*"acd"]))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (cards('S1 "no" scores 0\nS2 "yes" scores near("a")', "lead: 1"), "abstains"),
        (
            cards('S1 "no" scores 0\nS2 "yes" scores near("a")', classes='"no", "yes", "or"'),
            "'or' has no card",
        ),
        (cards('S1 "no" scores 0\nS2 "yes" scores near("a")', "columns: 3"), "no column for the feature 'a'"),
        (cards('S1 "no" scores 0\nS2 "yes" scores 1'), "names no feature"),
        (cards('R1 "no" otherwise', kind="grounded"), "only a scorecard"),
    ],
)
def test_what_no_model_equals_is_refused(rules, cause):
    with pytest.raises(axkit.InputError, match=cause):
        rules.as_model()


def test_it_cannot_be_changed_apart_from_its_rules():
    model = cards('S1 "no" scores 0\nS2 "yes" scores near("a")').as_model()
    assert model.replace(domain="edges").fingerprint == model.fingerprint
    with pytest.raises(axkit.InputError, match="edit the rule file"):
        model.replace(binarize=True)


def test_an_imitation_becomes_a_student(planted):
    graph, dense = planted
    rules = axkit.extract_rules(dense, graph, "scorecard", max_terms=12)
    assert ITSELF not in rules.text()
    model = RuleSet(parse_rules(rules.text())).as_model()
    assert model.student_of == f"model {dense.fingerprint}"
    assert model.fingerprint == rules.as_model().fingerprint
    assert pickle.loads(pickle.dumps(model)).predict(graph).tolist() == rules.predict(graph).tolist()


def test_a_scorecard_of_measurements_keeps_their_ranges():
    rng = np.random.default_rng(0)
    features = rng.normal([0, 0, 2000], size=(200, 3))
    graph = axkit.Graph(np.zeros((200, 200)), features, features[:, 2] > 2000, ["a", "b", "year"])
    model = axkit.train(graph, max_terms=2)
    assert model.feature_names == ("year",)
    assert np.mean(model.predict(graph) == graph.labels) > 0.9
    found = axkit.explain(model, graph, [0])
    assert (str(found.domain), found[0].size) == ("observed", 1)


def test_a_trained_scorecard_is_its_own_export(planted, tmp_path):
    graph = planted[0]
    axkit.train(graph, max_terms=12).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    rules = axkit.extract_rules(model, graph)
    assert (rules.kind, model.student_of, rules.held_out.fidelity) == ("scorecard", None, 1)
    assert rules.size <= 12
    assert rules.held_out.accuracy > 0.7
    assert rules.text().count(ITSELF) == 1
    assert ITSELF in RuleSet(parse_rules(rules.text())).text()
    assert (
        ITSELF
        not in RuleSet(
            parse_rules(rules.text().replace(" scores ", " scores 1", 1).replace("1-", "-1"))
        ).text()
    )
    assert ITSELF not in axkit.extract_rules(model, graph, "scorecard", max_terms=4).text()
    with pytest.warns(match="allow more terms"):
        axkit.train(graph, max_terms=1)
    with pytest.raises(axkit.InputError, match="plain sgc"):
        axkit.train(graph, "gcn", max_terms=12)
