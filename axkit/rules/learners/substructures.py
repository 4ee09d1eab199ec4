"""Rules for a graph classifier: a decision tree over counts of the substructures that its proofs rest on."""

from typing import Any

import numpy as np
from scipy import sparse

from axkit.explanations.asking.explaining import explain
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.substructures import MAX_DEPTH, Nodes, colourings, counts
from axkit.rules.learners.trees import fitted_trees, tree_rules
from axsolve.numerics.exact import Mask

MOST_FITTED = 20_000
_SUPPORT = 0.01  # a substructure must be verified in this share of the graphs


def learn(evaluator: Evaluator, *, max_rules: int, seed: int) -> list[Dnf]:
    data, verified = evaluator.data, _verified_nodes(evaluator)
    labels = evaluator.own_model().predict(data)[evaluator.targets]
    vocabulary, columns = [], []
    for depth, (subtrees, colours) in enumerate(colourings(data, MAX_DEPTH)):
        graphs_and_colours = np.unique(np.column_stack([data.graph_of, colours])[verified], axis=0)
        support = np.bincount(graphs_and_colours[:, 1], minlength=len(subtrees))
        frequent = np.flatnonzero((support >= _SUPPORT * len(labels)) | (depth == 0)).tolist()
        proposed = sorted(frequent, key=lambda colour: str(subtrees[colour]))  # whatever the node order
        vocabulary += [Nodes(subtrees[colour]) for colour in proposed]
        columns.append(counts(data, subtrees, colours)[evaluator.targets][:, proposed])
    table = sparse.hstack(columns).toarray()
    options = {"class_weight": "balanced", "min_samples_leaf": 3}
    trees = fitted_trees(table, vocabulary.__getitem__, labels, max_rules, seed=seed, **options)
    return [tree_rules(tree, evaluator.header) for tree in trees]


def _verified_nodes(evaluator: Evaluator) -> Mask:
    """The nodes in the explanations of the evaluator's graphs."""
    model: Any = evaluator.own_model()  # a graph classifier, whose gates stand for input nodes
    verified = np.zeros(evaluator.data.n_nodes, bool)
    for explanation in explain(model, evaluator.data, evaluator.targets):
        nodes = model.input_nodes(evaluator.data, explanation.target, explanation.items)
        verified[evaluator.data.offsets[explanation.target] + nodes] = True
    return verified
