"""Distillation: an SGC student that imitates any node classifier."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import threadpool_limits

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.models.base import options_for
from axkit.models.performance import (
    balancing_weights,
    by_class,
    has_rare_class,
    judged,
    shortfall,
    with_caveat,
)
from axkit.models.scaling import Scaling
from axkit.models.sgc import SGC
from axsolve.network.propagation import hop_sum

_PENALTIES = 10.0 ** np.arange(2, -4.5, -0.5)  # for rows of unit length, strongest first
_STEPS = 200  # of conjugate gradients, for each penalty


def fit_student(graph: Graph, logits: Floats, classes: Ints, *, hops: int, seed: int, **own: Any) -> SGC:
    """The SGC that imitates these logits and classes, with the options `own`. See `axkit.distill`."""
    seen = graph.binarized() if own.get("binarize") else graph
    held_out, rest = _fifth(np.random.default_rng(seed).permutation(graph.n_nodes))
    regression = _Regression(propagation_matrix(seen), seen.features, hops, logits)
    with threadpool_limits(1):  # the same sums on every run
        weights, shift, bias = regression.tuned(rest)
    if has_rare_class(classes[rest]):
        fitted = SGC(weights, bias, hops=hops, shift=shift).logits(seen)
        bias = bias + _balancing_bias(fitted[rest], classes[rest])
    options = options_for(graph) | own
    if len(options["class_names"]) != logits.shape[1]:
        options["class_names"] = None
    student = SGC(weights, bias, hops=hops, shift=shift, **options)
    predicted = student.predict(graph)
    agrees = predicted == classes
    record = {
        "graph": student.bind(graph).fingerprint,
        "differs": np.flatnonzero(~agrees).tolist(),
        "agreement": agrees.mean(),
        "held_out_agreement": agrees[held_out].mean(),
        "held_out_nodes": len(held_out),
        "held_out_majority": np.mean(classes[held_out] == np.bincount(classes[rest]).argmax()),
        "classes": by_class(classes, predicted, student.class_names),
    }
    student = judged(student.replace(notes={"teacher": record}), graph)
    if not student.caveat and len(np.unique(classes[held_out])) > 1:
        measure = "agreement with its teacher"
        student = with_caveat(
            student, shortfall(classes[held_out], predicted[held_out], measure, "held-out nodes")
        )
    return student


def _balancing_bias(logits: Floats, classes: Ints) -> Floats:
    """What to add to each class's logit so that the mean agreement over the teacher's classes rises.

    Regression draws logits towards their mean, where a rare class seldom wins.
    """
    bias, weighs = np.zeros(logits.shape[1]), balancing_weights(classes)
    for label in np.unique(classes):
        rivals = logits + bias
        rivals[:, label] = -np.inf
        behind = rivals.max(axis=1) - logits[:, label]  # a node takes this class once its bias passes this
        gains = weighs * ((classes == label) * 1 - (classes == rivals.argmax(axis=1)))
        cuts, places = np.unique(behind, return_inverse=True)
        totals = np.cumsum(np.bincount(places, gains))[:-1]
        if totals.max(initial=-np.inf) > gains[behind < 0].sum() + 1e-6:
            bias[label] = cuts[totals.argmax() :][:2].mean()
    return bias


def _fifth(nodes: Ints) -> list[Ints]:
    return np.split(nodes, [max(len(nodes) // 5, 1)])


class _Regression:
    """Ridge regression of logits on ``S^hops X``. That matrix is never formed, so memory stays linear."""

    def __init__(
        self, operator: sparse.csr_array, features: sparse.csr_array, hops: int, logits: Floats
    ) -> None:
        self.operator, self.hop_weights = operator, np.eye(hops + 1)[-1]
        self.targets = logits - logits.mean(axis=1, keepdims=True)  # only differences decide a class
        self.scaling = Scaling.of(features)
        features = self.scaling.features(features)
        if self.scaling.centres.any():  # a column of ones frees the shift: the teacher may not have centred
            features = sparse.hstack([features, sparse.csr_array(np.ones((len(logits), 1)))], format="csr")
        largest = abs(features).max(axis=0).toarray().ravel()
        scales = 1 / np.where(largest > 0, largest, 1)  # so that a column's unit does not matter
        length = np.sqrt(np.sum((features.data * scales[features.indices]) ** 2) / features.shape[0]) or 1.0
        self.scales = scales / length
        self.features = features @ sparse.diags_array(self.scales)

    def tuned(self, nodes: Ints) -> tuple[Floats, Floats, Floats]:
        """The weights, shift and bias fitted on these nodes, under the penalty that a fifth prefer."""
        validation, train = _fifth(nodes)
        weights = np.zeros((self.features.shape[1], self.targets.shape[1]))
        least, best = np.inf, (_PENALTIES[0], weights)
        for penalty in _PENALTIES:
            weights = self._fit(train, penalty, weights)
            errors = self.targets - self._outputs(weights)
            loss = np.mean((errors[validation] - errors[train].mean(axis=0)) ** 2)
            if loss < least:
                least, best = loss, (penalty, weights)
            elif loss > 1.1 * least:
                break
        weights = self._fit(nodes, *best)
        of_features, of_ones = np.split(weights * self.scales[:, None], [len(self.scaling.units)])
        raw, shift = self.scaling.affine(of_features)
        return raw, shift + of_ones.sum(axis=0), (self.targets - self._outputs(weights))[nodes].mean(axis=0)

    def _outputs(self, weights: Floats) -> Floats:
        return hop_sum(self.operator, self.hop_weights, self.features @ weights)

    def _fit(self, nodes: Ints, penalty: float, start: Floats) -> Floats:
        def pulled_back(outputs: Floats) -> Floats:
            """The transpose of `_outputs` on these nodes, after centring them, which leaves the bias free."""
            centred = np.zeros_like(outputs)
            centred[nodes] = outputs[nodes] - outputs[nodes].mean(axis=0)
            return (self.features.T @ hop_sum(self.operator.T, self.hop_weights, centred)).ravel()

        normal = LinearOperator(
            (start.size, start.size),
            lambda flat: pulled_back(self._outputs(flat.reshape(start.shape))) + penalty * flat,
            dtype=float,
        )
        solution, _ = cg(normal, pulled_back(self.targets), start.ravel(), rtol=1e-5, maxiter=_STEPS)
        return solution.reshape(start.shape)
