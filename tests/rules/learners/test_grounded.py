import numpy as np
import pandas as pd
import pytest

import axkit
from axkit.rules.learners.thresholds import best_range, roundest

COUNT = 1_500


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """The graph, its table of accounts, and what each account receives."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("bank")
    accounts = pd.DataFrame(
        {
            "id": [f"A{i}" for i in range(COUNT)],
            "age": np.where(rng.random(COUNT) < 0.2, np.nan, rng.integers(18, 85, COUNT)),
            "country": rng.choice(["US", "DE", "GB", "FR", "CY"], COUNT),
            "plan": rng.choice(["basic", "plus", "prepaid"], COUNT),
            "opened": np.datetime64("2018-01-01") + rng.integers(0, 2500, COUNT),
            "label": rng.integers(2, size=COUNT),
        }
    )
    source, target = np.nonzero((rng.random((COUNT, COUNT)) < 3 / COUNT) & ~np.eye(COUNT, dtype=bool))
    amount = rng.integers(1, 500, len(source))
    accounts.to_csv(folder / "accounts.csv", index=False)
    ids = accounts.id.to_numpy()
    pd.DataFrame({"a": ids[source], "b": ids[target], "amount": amount}).to_csv(
        folder / "sent.csv", index=False
    )
    (folder / "axkit.toml").write_text(
        '[nodes]\nfile = "accounts.csv"\nid = "id"\nlabel = "label"\n'
        '[edges]\nfile = "sent.csv"\nsource = "a"\ntarget = "b"\nweight = "amount"\ndirected = true\n'
    )
    from_cy = np.bincount(target, amount * (accounts.country.to_numpy()[source] == "CY"), COUNT)
    accounts["from_cy"] = from_cy / np.maximum(np.bincount(target, amount, COUNT), 1)
    accounts["receivers"] = np.bincount(source, minlength=COUNT)
    return axkit.load_graph(folder), accounts


@pytest.mark.parametrize(
    ("planted", "expected", "sentence"),
    [
        (
            "plan == 'prepaid' and from_cy > 0.25",
            ['own("plan" = "prepaid") and mean("country" = "CY" over senders by weight) >= 0.25'],
            'its plan is "prepaid" and at least 25% of its senders, by weight, have country "CY".',
        ),
        (
            "country in ('DE', 'FR') and opened >= '2022-01-01'",
            ['own("country" in ("DE", "FR")) and own("opened") >= 2022-01-01'],
            'its country is "DE" or "FR" and its opened is on or after 2022-01-01.',
        ),
        (
            "age != age or receivers >= 6",
            ['own("age" is missing)', "count(receivers) >= 6"],
            "its age is missing.",
        ),
    ],
)
def test_a_planted_rule_comes_back_in_the_words_of_the_table(planted, expected, sentence, bank):
    graph, accounts = bank
    rules = axkit.extract_rules(accounts.eval(planted).to_numpy() * 1, graph)
    assert list(map(str, rules)) == [*expected, "always"]
    assert rules.held_out.rules[0].sentence == f'A node is "1" if {sentence}'
    assert 'R1  A node is "1" if its' in str(rules)
    assert "agrees with the model on" in str(rules)


def test_noise_earns_no_rule(bank):
    graph, _ = bank
    assert len(axkit.extract_rules((np.random.default_rng(1).random(COUNT) < 0.25) * 1, graph)) == 1


@pytest.mark.parametrize(("max_rules", "max_terms"), [(1, 300), (2, 300), (64, 1), (64, 9), (64, 300)])
def test_rules_keep_their_budgets_and_their_form(max_rules, max_terms, planted):
    graph, model = planted
    rules = axkit.extract_rules(model, graph, max_rules=max_rules, max_terms=max_terms)
    assert len(rules) <= max_rules
    assert rules.classifier.terms <= max_terms
    assert max(rule.size for rule in rules) <= 3
    assert rules.held_out.coverage == 1


@pytest.mark.parametrize(
    ("low", "high", "date", "expected"),
    [
        (0.2431, 0.2577, False, 0.25),
        (-0.3, 7, False, 0),
        (-1234, -1180, False, -1200),
        (3.1e-30, 4.2e-30, False, 4e-30),
        (18_980, 19_030, True, 18_993),
        (19_020, 19_030, True, 19_024),
    ],
)
def test_the_roundest_threshold(low, high, date, expected):
    assert roundest(low, high, date=date) == expected


def test_slack_widens_the_range_of_cuts():
    values, gains = np.arange(6.0), np.array([-3, -3, -0.5, 3, 3, 3])
    assert best_range(values, gains, 0) == (2, 3)
    assert best_range(values, gains, 1) == (1, 3)
    assert best_range(values * 0, gains, 1) is None


def test_a_sentence_names_a_numbered_feature():
    features = np.random.default_rng(0).integers(2, size=(200, 3))
    rules = axkit.extract_rules(features[:, 2], axkit.Graph(np.zeros((200, 200)), features))
    assert " feature_2." in rules.held_out.rules[0].sentence
