"""Distillation: an SGC student that imitates any node classifier."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import threadpool_limits

from axkit.arrays import Floats, Ints
from axkit.data.converters import as_array
from axkit.data.graph import Graph
from axkit.errors import InputError, some
from axkit.models.base import Model, options_for
from axkit.models.performance import (
    balancing_weights,
    by_class,
    has_rare_class,
    judged,
    shortfall,
    with_caveat,
)
from axkit.models.scaling import Scaling
from axkit.models.sgc import SGC, check_seed
from axkit.models.teachers import as_logits, table_scores

_PENALTIES = 10.0 ** np.arange(2, -4.5, -0.5)  # for rows of unit length, strongest first
_STEPS = 200  # of conjugate gradients, for each penalty


def distill(
    teacher: Any, graph: Any, *, hops: int = 2, name: str | None = None, seed: int = 0, **arguments: Any
) -> SGC:
    """An SGC fitted to a teacher's logits. What is proved of this student is not proved of the teacher.

    A fifth of the nodes are held out: nothing is fitted or chosen on the teacher's answers there, nor on any
    label. ``student.notes["teacher"]`` has the `agreement` on all nodes and the `held_out_agreement`, and
    ``student.teacher_differs(graph)`` lists the nodes where the two disagree. Explanations flag those. A
    student that is no better than the majority class, by its teacher or by the labels, has a `caveat`.

    Parameters
    ----------
    teacher : a torch module; an axkit model; a nodes x classes array or tensor; or a DataFrame or CSV file
        with ``id`` and a column per class. Scores may be logits, log-probabilities or probabilities. A single
        column scores the second of two classes.
    graph : an axkit.Graph or a PyG Data
    name : what results call the teacher
    seed : chooses the held-out nodes
    arguments : go to a module's ``forward``, as in `from_pyg`
    """
    data, graph = graph, Graph.from_pyg(graph) if hasattr(graph, "edge_index") else graph
    if not isinstance(graph, Graph):
        hint = "; for whole graphs, train sgr or tif" * (getattr(graph, "noun", "") == "graph")
        raise InputError(f"distillation is for the nodes of one graph, got {type(graph).__name__}{hint}")
    if not isinstance(name, str | None):
        raise InputError(f"name must be text, got {type(name).__name__}")
    check_seed(seed)
    if graph.n_nodes < 3:
        raise InputError("distillation needs at least three nodes", graph.name)
    blank = SGC(np.zeros((graph.n_features, 2)), hops=hops)  # checks the hops before any work
    logits, classes, own = _lesson(teacher, data, graph, arguments)
    seen = graph.binarized() if own.get("binarize") else graph
    held_out, rest = _fifth(np.random.default_rng(seed).permutation(graph.n_nodes))
    regression = _Regression(blank.propagation.matrix(seen), seen.features, hops, logits)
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
    student = judged(student.replace(student_of=name or _title(teacher), notes={"teacher": record}), graph)
    if not student.caveat and len(np.unique(classes[held_out])) > 1:
        measure = "agreement with its teacher"
        student = with_caveat(
            student, shortfall(classes[held_out], predicted[held_out], measure, "held-out nodes")
        )
    if not student.caveat and isinstance(teacher, Model) and teacher.caveat:
        return with_caveat(student, "This model imitates one that is no better than the majority class.")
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


def _title(teacher: Any) -> str:
    if isinstance(teacher, str | os.PathLike):
        return Path(teacher).name
    return type(teacher).__name__ if isinstance(teacher, Model) or callable(teacher) else "(given as scores)"


def _lesson(
    teacher: Any, data: Any, graph: Graph, arguments: dict[str, Any]
) -> tuple[Floats, Ints, dict[str, Any]]:
    """The teacher's logits, its classes, and the options that the student inherits."""
    if arguments and not hasattr(teacher, "state_dict"):
        raise InputError(
            f"distill has no option {some(arguments)}; only a torch module takes further arguments"
        )
    if isinstance(teacher, Model):
        logits, classes = teacher.classify(teacher.bind(graph))
        return logits, classes, {"class_names": teacher.class_names, "binarize": teacher.binarize}
    options = {}
    if isinstance(teacher, str | os.PathLike) or hasattr(teacher, "columns"):
        scores, options["class_names"] = table_scores(teacher, graph)
    elif hasattr(teacher, "state_dict"):  # only this kind of teacher needs torch
        scores = import_module("axkit.pyg.calling").module_scores(teacher, data, **arguments)
    else:
        scores = as_array(teacher) if hasattr(teacher, "detach") else teacher
    return *as_logits(scores, graph), options


def _fifth(nodes: Ints) -> list[Ints]:
    return np.split(nodes, [max(len(nodes) // 5, 1)])


class _Regression:
    """Ridge regression of logits on ``S^hops X``. That matrix is never formed, so memory stays linear."""

    def __init__(
        self, operator: sparse.csr_array, features: sparse.csr_array, hops: int, logits: Floats
    ) -> None:
        self.operator, self.hops = operator, hops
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
        outputs = self.features @ weights
        for _ in range(self.hops):
            outputs = self.operator @ outputs
        return outputs

    def _fit(self, nodes: Ints, penalty: float, start: Floats) -> Floats:
        def pulled_back(outputs: Floats) -> Floats:
            """The transpose of `_outputs` on these nodes, after centring them, which leaves the bias free."""
            centred = np.zeros_like(outputs)
            centred[nodes] = outputs[nodes] - outputs[nodes].mean(axis=0)
            for _ in range(self.hops):
                centred = self.operator.T @ centred
            return (self.features.T @ centred).ravel()

        normal = LinearOperator(
            (start.size, start.size),
            lambda flat: pulled_back(self._outputs(flat.reshape(start.shape))) + penalty * flat,
            dtype=float,
        )
        solution, _ = cg(normal, pulled_back(self.targets), start.ravel(), rtol=1e-5, maxiter=_STEPS)
        return solution.reshape(start.shape)
