"""Rules for a graph classifier: a decision tree over counts of the substructures that its proofs rest on."""

import numpy as np
from scipy import sparse

from axkit.explanations.abduction import explain
from axkit.models.head import HeadModel
from axkit.rules.dnf import Dnf
from axkit.rules.substructures import MAX_DEPTH, Nodes, colourings, counts
from axkit.rules.trees import fitted_trees, tree_rules
from axkit.rules.view import View
from axsolve.numerics.exact import Mask

MOST_FITTED = 20_000
_SUPPORT = 0.01  # a substructure must be verified in this share of the graphs


def learn(view: View, *, max_rules: int, seed: int) -> list[Dnf]:
    assert view.model
    data, verified = view.data, _verified_nodes(view)
    labels = view.model.predict(data)[view.targets]
    vocabulary, columns = [], []
    for depth, (subtrees, colours) in enumerate(colourings(data, MAX_DEPTH)):
        graphs_and_colours = np.unique(np.column_stack([data.graph_of, colours])[verified], axis=0)
        support = np.bincount(graphs_and_colours[:, 1], minlength=len(subtrees))
        frequent = np.flatnonzero((support >= _SUPPORT * len(labels)) | (depth == 0)).tolist()
        proposed = sorted(frequent, key=lambda colour: str(subtrees[colour]))  # whatever the node order
        vocabulary += [Nodes(subtrees[colour]) for colour in proposed]
        columns.append(counts(data, subtrees, colours)[view.targets][:, proposed])
    table = sparse.hstack(columns).toarray()
    trees = fitted_trees(
        table,
        vocabulary.__getitem__,
        labels,
        max_rules,
        seed=seed,
        class_weight="balanced",
        min_samples_leaf=3,
    )
    return [tree_rules(tree, view.header) for tree in trees]


def _verified_nodes(view: View) -> Mask:
    """The nodes in the explanations of the view's graphs."""
    assert isinstance(view.model, HeadModel)
    verified = np.zeros(view.data.n_nodes, bool)
    for explanation in explain(view.model, view.data, view.targets):
        nodes = view.model.input_nodes(view.data, explanation.target, explanation.items)
        verified[view.data.offsets[explanation.target] + nodes] = True
    return verified
