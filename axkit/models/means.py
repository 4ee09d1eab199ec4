"""The default model for tables: linear in a node's own columns and in its neighbours' means of them."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from axkit.arrays import Floats, Ints, check_seed
from axkit.data.graph import Graph
from axkit.models.base import options_for
from axkit.models.network_model import NetworkModel
from axkit.models.performance import judged
from axkit.models.scaling import Scaling
from axkit.models.sgc import NEVER, labelled_parts
from axsolve.network.aggregation import Aggregate
from axsolve.network.network import Network
from axsolve.network.operations import Input, Operation, add, affine
from axsolve.network.propagation import Propagation

_STRENGTHS = 10.0 ** np.arange(-2, 2.5)  # of the data against the penalty, for columns of unit variance
_ROUNDS = 5  # of reweighting, at each strength
_NEGLIGIBLE = 1e-3  # logits per standard deviation
_LEAST_SPREAD = 0.1  # that a flag is taken to have
_LIFTS = np.linspace(0, 1, 21)  # from the classes' own shares to equal shares


def neighbour_means(graph: Graph, source: Operation) -> list[Aggregate]:
    """The mean over each node's senders and, in a directed graph, that over its receivers.

    An edge counts by its weight, unless some weight is negative.
    """
    weights: Any = "ignored" if graph.adjacency.data.min(initial=0) < 0 else "counts"
    return [
        Aggregate((source,), Propagation(loops="none", normalize=False, reverse=reverse), weights, "mean")
        for reverse in (False, True)[: 1 + graph.is_directed]
    ]


def mean_matrices(graph: Graph) -> list[sparse.csr_array]:
    """The matrix of each of the `neighbour_means`."""
    edges, means = graph.adjacency, neighbour_means(graph, Input((), 1))
    if means[0].weights == "ignored":
        edges = sparse.csr_array((np.ones(edges.nnz), edges.indices, edges.indptr), edges.shape)
    matrices = [mean.propagation.matrix(edges) for mean in means]
    for matrix in matrices:
        matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrices


def fit_means(graph: Graph, *, seed: int = 0) -> NetworkModel:
    """Logistic regression on the own features and the `neighbour_means`, with weights of their own for each.

    The validation nodes choose how strong the penalty is, how many weights it sets to 0, and the threshold.
    `seed` matters only past 20,000 nodes in a part, which are then sampled.
    """
    check_seed(seed)
    train, validation = labelled_parts(graph, seed)
    labels, features = np.asarray(graph.labels), Input((), graph.n_features)
    nodes, means = np.append(train, validation), neighbour_means(graph, features)
    centres = Scaling.of(graph.features[train]).centres
    blocks = [graph.features[nodes] - _outer(np.ones(len(nodes)), centres)]
    for matrix in mean_matrices(graph):  # a mean over no nodes is 0, so a last column says if there are any
        some = np.diff((mean := matrix[nodes]).indptr) > 0
        blocks += [mean @ graph.features - _outer(some, centres), _outer(some, np.ones(1))]
    rows = sparse.hstack(blocks, format="csr")
    units = _units(rows[: len(train)], graph.features[train])
    rows = rows @ sparse.diags_array(units)
    rows = rows.toarray() if 4 * rows.nnz > np.prod(rows.shape) else rows
    seen, held = rows[: len(train)], rows[len(train) :]
    weights, bias, notes = _chosen(seen, labels[train], held, labels[validation], len(graph.class_names))
    weights = weights * units[:, None]
    own, *others = np.split(weights, graph.n_features + np.arange(len(means)) * (graph.n_features + 1))
    terms: list[Operation] = [affine(features, own, bias - centres @ own)]
    for way, other in enumerate(others):
        terms.append(
            neighbour_means(graph, affine(features, other[:-1], other[-1] - centres @ other[:-1]))[way]
        )
    return judged(NetworkModel(Network(add(terms)), **options_for(graph), notes=notes), graph)


def _outer(column: Any, row: Floats) -> sparse.csr_array:
    return sparse.csr_array(column[:, None] * 1.0) @ sparse.csr_array(row[None])


def _units(rows: sparse.csr_array, own: sparse.csr_array) -> Floats:
    """What gives each column unit variance. Constant ones get 0, and rare flags are not blown up."""
    sizes = abs(own).max(axis=0).toarray().ravel()
    largest = np.append(sizes, np.resize(np.append(sizes, 1), rows.shape[1] - len(sizes)))
    middle, squares = rows.mean(axis=0), rows.power(2).mean(axis=0)
    spread = np.sqrt((squares - middle**2).clip(0))
    varies = spread > np.maximum(1e-6 * np.sqrt(squares), 1e-12 * largest)
    return varies / np.where(varies, np.maximum(spread, _LEAST_SPREAD * (largest == 1)), 1)


def _chosen(
    seen: Any, labels: Ints, held: Any, truth: Ints, n_classes: int
) -> tuple[Floats, Floats, dict[str, Any]]:
    """The fit of least held-out log loss, with its rare classes lifted as far as the held-out F1 prefers."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    held, truth = (held, truth) if len(truth) else (seen, labels)

    def loss(fit: tuple[Floats, Floats, Any]) -> float:
        return -float(log_softmax(held @ fit[0] + fit[1], axis=1)[np.arange(len(truth)), truth].sum())

    with threadpool_limits(1), warnings.catch_warnings():  # one thread: the same sums on every run
        warnings.simplefilter("ignore", ConvergenceWarning)  # an unconverged fit competes like any other
        weights, bias, notes = min(_fits(seen, labels, n_classes), key=loss)
    lift = class_lift(held @ weights + bias, truth, labels)
    return weights, bias + lift, notes | {"lift": lift.tolist()}


def _fits(rows: Any, labels: Ints, n_classes: int) -> Iterator[tuple[Floats, Floats, dict[str, Any]]]:
    """Ridge fits. Each round scales the columns by their last weights, so the useless ones fade to 0.

    This is the adaptive ridge of Frommlet and Nuel (PLoS ONE, 2016).
    """
    from sklearn.linear_model import LogisticRegression

    for strength in _STRENGTHS:
        scales = np.ones(rows.shape[1])
        for number in range(_ROUNDS):
            if not len(used := np.flatnonzero(scales > _NEGLIGIBLE)):
                break
            regression = LogisticRegression(C=strength, max_iter=200, tol=1e-5)
            fitted = regression.fit(rows[:, used] @ sparse.diags_array(scales[used]), labels)
            halves = np.array([-0.5, 0.5]) if len(fitted.classes_) == 2 else 1.0  # two share one logit
            weights, bias = np.zeros((rows.shape[1], n_classes)), np.full(n_classes, NEVER)
            weights[np.ix_(used, fitted.classes_)] = halves * fitted.coef_.T * scales[used, None]
            bias[fitted.classes_] = halves * fitted.intercept_
            yield weights, bias, {"C": strength, "reweighted": number}
            scales = np.ptp(weights, axis=1)


def class_lift(logits: Floats, truth: Ints, trained: Ints) -> Floats:
    """What to add to the logits of rare classes for the best mean F1; of equals, the middle one.

    It is a multiple of minus the log of their shares in training, as in Menon et al. (ICLR 2021).
    """
    count = logits.shape[1]
    sizes = np.bincount(trained, minlength=count)
    full = np.log(sizes.max() / sizes.clip(1)) * (sizes > 0)

    def score(lift: float) -> float:
        classes = np.argmax(logits + lift * full, axis=1)
        hits, both = (
            np.bincount(each, minlength=count) for each in (truth[classes == truth], [*truth, *classes])
        )
        return float(np.sum(hits / both.clip(1)))

    scores = np.array(list(map(score, _LIFTS)))
    best = _LIFTS[scores == scores.max()]
    return best[len(best) // 2] * full
