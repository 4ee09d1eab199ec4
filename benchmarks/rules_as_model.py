"""What it costs in accuracy to make the rules the model: `axkit train --max-terms` against the dense SGC."""

import numpy as np
from common import load, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import axkit
from axkit.data.propagation import propagated

SIZES = (50, 135, 300)


def lasso_fits(graph):
    """The baseline: L1 logistic regression on the training labels. Each fit's terms and classes."""
    rows, train = propagated(graph, graph.features, 2, graph.targets()).toarray(), graph.split.train
    for strength in np.geomspace(0.3, 1000, 30):
        one = LogisticRegression(l1_ratio=1, C=strength, solver="liblinear", random_state=0)
        fit = OneVsRestClassifier(one).fit(rows[train], graph.labels[train])
        yield sum(np.count_nonzero(each.coef_) for each in fit.estimators_), fit.predict(rows)


def rows(name):
    graph = load(name)

    def accuracy(classes, part=graph.split.test):
        return np.mean(classes[part] == graph.labels[part])

    dense, fits = axkit.train(graph), list(lasso_fits(graph))
    yield name, f"dense, {dense.weights.size:,}", f"{accuracy(dense.predict(graph)):.1%}", ""
    for size in SIZES:
        model = axkit.train(graph, max_terms=size)
        classes = model.predict(graph)
        assert np.array_equal(axkit.extract_rules(model, graph).predict(graph), classes)
        allowed = [each for terms, each in fits if terms <= size]
        lasso = max(allowed, key=lambda each: accuracy(each, graph.split.validation))
        yield name, size, f"{accuracy(classes):.1%}", f"{accuracy(lasso):.1%}"


if __name__ == "__main__":
    print_table(
        ["Data", "Terms", "Accuracy", "L1 regression"],
        (row for name in ("Cora", "CiteSeer") for row in rows(name)),
    )
