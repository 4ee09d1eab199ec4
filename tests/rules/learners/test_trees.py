import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import axkit
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count
from axkit.rules.learners.trees import fitted_trees, tree_rules
from axkit.rules.ruleset import RuleSet


@pytest.mark.parametrize("seed", range(4))
def test_rules_give_what_a_tree_of_that_size_gives(seed):
    rng = np.random.default_rng(seed)
    columns, labels = rng.integers(2, size=(300, 8)), rng.choice([0, 2, 3], 300)
    graph = axkit.Graph(np.zeros((300, 300)), columns)
    header = Header(kind="grounded", class_names=tuple("abcd"))
    trees = fitted_trees(columns, lambda column: Count(str(column), 0), labels, 16, seed=0)
    for leaves, tree in zip((4, 8, 16), trees, strict=True):
        rules = RuleSet(tree_rules(tree, header))
        expected = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(columns, labels)
        assert np.array_equal(rules.predict(graph), expected.predict(columns))
        assert np.array_equal(rules.as_ordered().predict(graph), expected.predict(columns))
        assert (rules.overlaps(), rules.gap(), rules.simplified().size) == ([], None, rules.size)
        assert rules.as_ordered().size < rules.size
