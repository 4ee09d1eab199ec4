"""The rules of AXSGC (arXiv 2608.17103): a decision tree over what the model's explanations hold."""

import numpy as np

from axkit.rules import rare
from axkit.rules.dnf import Dnf
from axkit.rules.quantities import Kept
from axkit.rules.trees import fitted_trees, tree_rules
from axkit.rules.view import View

MOST_FITTED = 4_000  # each has to be explained


def learn(view: View, *, max_rules: int, seed: int) -> list[Dnf]:
    names = view.data.feature_names
    labels = view.own_model().predict(view.data)[view.targets]

    def quantity(column: int) -> Kept:
        hop, feature = divmod(column, len(names))
        return Kept(names[feature], hop)

    by_class = dict(zip(labels.tolist(), rare.weights(labels).tolist(), strict=True))
    columns = view.kept.astype(np.float32)
    trees = fitted_trees(columns, quantity, labels, max_rules, seed=seed, class_weight=by_class)
    return [tree_rules(tree, view.header) for tree in trees]
