import numpy as np
import pytest

import axkit
from axkit.rules.language.substructures import Subtree
from axkit.rules.language.tokens import Tokens
from axkit.rules.pictures import marked
from tests.support.molecule_cases import TYPES, molecules


@pytest.mark.parametrize(
    ("text", "nodes"), [("N", [1]), ("N(O, ...)", [1, 2]), ("C(C)", [0, 4]), ("O(N(O, O, C))", [0, 1, 2, 3])]
)
def test_a_substructure_marks_the_nodes_that_it_names(text, nodes):
    edges = np.zeros((5, 5))
    edges[[0, 1, 1, 0], [1, 2, 3, 4]] = 1
    data = axkit.GraphCollection.from_graphs(
        [(edges + edges.T, np.eye(4)[[0, 1, 2, 2, 0]])], feature_names=TYPES
    )
    assert np.flatnonzero(marked(data, [Subtree.parse(Tokens(text))])[0]).tolist() == nodes


def test_each_rule_has_an_example_that_it_decides_rightly():
    data = molecules(60)
    rules = axkit.extract_rules(data.labels, data)
    given = rules.predict(data)
    for rule in rules.held_out.rules:
        at = data.ids.index(rule.example)
        assert rules.class_names[given[at]] == rule.class_name == data.class_names[data.labels[at]]
        assert f"such as graph {rule.example}" in rules.text()
        assert f"Graph {rule.example}" in rules._repr_html_()
