"""The SAT-based results against evaluation on every case."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import axkit
from axkit.rules.language.conditions import Condition
from axkit.rules.language.tokens import Tokens
from axkit.rules.ruleset import RuleSet
from tests.support.rule_cases import EVERY_CASE, OWN, path_graph, random_dnf, rules_from

EVALUATOR = rules_from('R1 "yes" otherwise').classifier.evaluator(EVERY_CASE)


def given(rules):
    return rules.classifier.predict(EVALUATOR)


def meaning(rules):
    """The function of a list, or the formula of each class."""
    fired, classes = rules.classifier.fired(EVALUATOR), rules.classifier.classes
    return (
        given(rules).tolist()
        if rules.ordered
        else [fired[classes == c].any(axis=0).tolist() for c in range(3)]
    )


def meeting(conditions):
    values = EVALUATOR.values(condition.quantity for condition in conditions)
    return np.all(
        [np.ones(len(EVALUATOR.targets), bool), *(condition.holds(values) for condition in conditions)],
        axis=0,
    )


def smaller(rules):
    """Every rule set with one rule or one condition less."""
    for place, rule in enumerate(rules):
        shorter = (
            [[replace(rule, conditions=rest)] for rest in combinations(rule.conditions, rule.size - 1)]
            if rule.size
            else []
        )
        for instead in [[], *shorter]:
            others = [*rules.rules[:place], *instead, *rules.rules[place + 1 :]]
            yield RuleSet(replace(rules.classifier, rules=others))


@pytest.mark.parametrize("ordered", [False, True])
def test_simplifying_keeps_the_function_and_leaves_nothing_to_drop(ordered):
    rng = np.random.default_rng(0)
    for _ in range(80):
        rules = random_dnf(rng, OWN, ordered=ordered)
        simple = rules.simplified()
        assert meaning(simple) == meaning(rules)
        assert all(meaning(other) != meaning(rules) for other in smaller(simple))
        assert np.array_equal(given(rules.as_ordered()), given(rules))


def test_overlaps_and_gaps_are_those_of_the_cases():
    rng = np.random.default_rng(1)
    for _ in range(100):
        rules = random_dnf(rng, OWN[: rng.integers(1, 4)], ordered=False)
        pairs = combinations(zip(rules, rules.classifier.fired(EVALUATOR), strict=True), 2)
        assert rules.overlaps() == [
            (a.id, b.id) for (a, x), (b, y) in pairs if a.class_name != b.class_name and any(x & y)
        ]
        if (gap := rules.gap()) is None:
            assert np.all(given(rules) >= 0)
        else:
            assert set(given(rules)[meeting(gap)]) == {-1}


def test_diff_proves_equivalence_or_shows_a_true_difference():
    rng = np.random.default_rng(2)
    for _ in range(60):
        old = random_dnf(rng, OWN, ordered=rng.random() < 0.5)
        others = [old.as_ordered(), *smaller(old)]
        new = others[rng.integers(len(others))]
        for graph in (None, EVERY_CASE):
            found = old.diff(new, graph)
            assert found.equivalent == np.array_equal(given(old), given(new))
            if not found.equivalent:
                cases = meeting([Condition.parse(Tokens(text)) for text in found.assignment])
                for rules, name in zip((old, new), found.classes, strict=True):
                    assert {[*rules.class_names, None][c] for c in given(rules)[cases]} == {name}
                assert graph is None or cases[graph.index(found.target)]


def test_diff_reads_well():
    old = rules_from('R1 "yes" if near("x") >= 0.2\nR2 "no" otherwise')
    new = rules_from('R7 "yes" if near("x") >= 0.9\nR8 "no" otherwise', classes=("no", "yes"))
    assert str(old.diff(new, path_graph())) == (
        'Different: the first gives yes and the second no when\n  near("x") >= 0.2\n  near("x") < 0.9\n'
        "Node a is such a case. They differ on 2 nodes.\n"
        'Removed 1 rule:\n- R1 "yes" if near("x") >= 0.2\nAdded 1 rule:\n+ R7 "yes" if near("x") >= 0.9'
    )


@pytest.mark.parametrize(
    ("kind", "condition", "header", "same"),
    [
        ("grounded", 'near("x") > 0', "hop_weights: 0, 1", False),
        ("grounded", 'near("x") > 0', "propagation: loops none", False),
        ("grounded", 'near("x") > 0', 'model: "other"', True),
        ("grounded", 'own("x") > 0', "hop_weights: 0, 1", True),
        ("axsgc", 'kept("x" at hop 1)', 'model: "other"', False),
        ("axsgc", 'kept("x" at hop 1)', 'domain: "boolean"', False),
    ],
)
def test_the_same_words_under_another_header_can_be_another_atom(kind, condition, header, same):
    old, new = (rules_from(f'R1 "yes" if {condition}', kind, header=text) for text in ("", header))
    assert old.diff(new).equivalent == same


def test_a_scorecard_cannot_be_compared():
    cards = rules_from('S1 "yes" scores 1\nS2 "no" scores 0', "scorecard")
    with pytest.raises(axkit.InputError, match="only DNF rules"):
        cards.diff(cards)
