"""The rules of AXSGC (arXiv 2608.17103): a decision tree over what the model's explanations hold."""

import numpy as np

from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.kept import kept_features
from axkit.rules.language.quantities import Kept
from axkit.rules.learners import rare_classes
from axkit.rules.learners.trees import fitted_trees, tree_rules

MOST_FITTED = 4_000  # each has to be explained


def learn(evaluator: Evaluator, *, max_rules: int, seed: int) -> list[Dnf]:
    names = evaluator.data.feature_names
    labels = evaluator.own_model().predict(evaluator.data)[evaluator.targets]

    def quantity(column: int) -> Kept:
        hop, feature = divmod(column, len(names))
        return Kept(names[feature], None if evaluator.header.by_feature else hop)

    by_class = dict(zip(labels.tolist(), rare_classes.weights(labels).tolist(), strict=True))
    columns = kept_features(evaluator).astype(np.float32)
    trees = fitted_trees(columns, quantity, labels, max_rules, seed=seed, class_weight=by_class)
    return [tree_rules(tree, evaluator.header) for tree in trees]
