from dataclasses import replace

import numpy as np
import pytest

import axkit
from axkit.rules.language.conditions import Condition
from axkit.rules.language.tokens import Tokens
from tests.support.logic_cases import given, meeting, smaller
from tests.support.rule_cases import EVERY_CASE, OWN, path_graph, random_dnf, rules_from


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


def test_rules_for_nodes_and_for_graphs_cannot_be_compared():
    nodes = rules_from('R1 "yes" if own("x") >= 1')
    graphs = type(nodes)(replace(nodes.classifier, header=replace(nodes.header, noun="graph")))
    with pytest.raises(axkit.InputError, match="classify nodes and the second graphs"):
        nodes.diff(graphs)
