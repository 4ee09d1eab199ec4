"""Simple Graph Convolution (Wu et al., ICML 2019), and how it is fitted."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, column_units, frozen_floats
from axkit.data.graph import Graph
from axkit.data.propagation import Propagation, propagated
from axkit.data.splits import stratified_split
from axkit.errors import InputError
from axkit.models.linear import MAX_HOPS, LinearModel

MAX_FIT_NODES = 20_000  # of the training nodes, and of the validation nodes; more are sampled
_STRENGTHS = 10.0 ** np.arange(-2, 3.5, 0.5)  # scikit-learn's C, for rows of unit length
_PATIENCE = 3  # weaker regularisation is slow to fit, so stop after this many steps without a gain
_NEVER = -30.0  # the logit of a class with no training node; the others sum to 0, so one always beats it


def _checked_hops(hops: Any) -> int:
    if not isinstance(hops, int | np.integer) or not 0 <= hops <= MAX_HOPS:
        raise InputError(f"hops must be a whole number from 0 to {MAX_HOPS}, got {hops!r}")
    return int(hops)


class SGC(LinearModel):
    """``logits = S^hops X weights + bias``, with weights of shape features x classes."""

    kind = "sgc"

    def __init__(self, weights: Any, bias: Any = None, *, hops: int = 2, **options: Any) -> None:
        hop_weights, hop_biases = np.eye(_checked_hops(hops) + 1)[-1], None
        if bias is not None:
            bias = frozen_floats(bias, "the bias")
            if bias.shape != np.shape(weights)[1:]:
                raise InputError(
                    f"expected a bias per class of weights {np.shape(weights)}, got shape {bias.shape}"
                )
            hop_biases = np.outer(hop_weights[::-1], bias)
        super().__init__(weights, hop_weights, hop_biases, **options)

    @property
    def bias(self) -> Floats:
        return self.layer.hop_biases[0]

    @classmethod
    def fit(cls, graph: Graph, *, hops: int = 2, binarize: bool = False, seed: int = 0) -> "SGC":
        """Logistic regression on the training nodes, regularised as the validation nodes prefer.

        Columns of very different sizes are brought together for the fit, and the weights undo that.
        Test labels are never read. `seed` matters only past 20,000 nodes in a part, which are then sampled.
        """
        train, validation = labelled_parts(graph, seed)
        seen = graph.binarized() if binarize else graph
        rows = propagated(
            Propagation().matrix(seen), seen.features, _checked_hops(hops), np.append(train, validation)
        )
        labels, units = np.asarray(graph.labels), column_units(seen.features)
        rows.data *= units[rows.indices]
        weights, bias, notes = _regression(
            rows[: len(train)], labels[train], rows[len(train) :], labels[validation], len(graph.class_names)
        )
        weights *= units[:, None]
        return cls(weights, bias, hops=hops, **options_for(graph), binarize=binarize, notes=notes)


def options_for(graph: Graph) -> dict[str, Any]:
    """The options that a model takes from the graph it is trained on."""
    return {
        "feature_names": graph.feature_names,
        "class_names": graph.class_names,
        "directed": graph.is_directed,
        "boolean_features": graph.is_boolean,
    }


def labelled_parts(graph: Graph, seed: int) -> tuple[Ints, Ints]:
    """The labelled training and validation nodes, at most MAX_FIT_NODES of each.

    If the split has no validation nodes, a fifth of the training nodes take their place.
    """
    if graph.labels is None:
        hint = (
            "the column 'label' was read as a feature, so move it next to 'id'"
            if "label" in map(str.lower, graph.feature_names)
            else "a table of nodes gives them in a column 'label'"
        )
        raise InputError(f"training needs labels, and no node has one; {hint}", graph.name)
    labels = graph.labels
    train, validation = (part[labels[part] >= 0] for part in graph.split[:2])
    if not len(validation):
        validation = train[stratified_split(labels[train], seed).validation]
        train = np.setdiff1d(train, validation)
    if len(np.unique(labels[train])) < 2:
        raise InputError("training needs labelled training nodes of at least two classes", graph.name)
    random = np.random.default_rng(seed)
    train, validation = (np.sort(random.permutation(part)[:MAX_FIT_NODES]) for part in (train, validation))
    return train, validation


def _regression(
    rows: sparse.csr_array, labels: Ints, held_rows: sparse.csr_array, held_labels: Ints, n_classes: int
) -> tuple[Floats, Floats, dict[str, Any]]:
    """The weights and bias with the best held-out accuracy, and a note of the choice."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    length = float(np.sqrt(np.sum(rows.data**2) / rows.shape[0])) or 1.0
    scaled = rows.toarray() / length if 4 * rows.nnz > np.prod(rows.shape) else rows / length
    regression = LogisticRegression(warm_start=True, max_iter=200)
    most_right, misses = -1, 0
    with threadpool_limits(1), warnings.catch_warnings():  # one thread: the same sums on every run
        warnings.simplefilter("ignore", ConvergenceWarning)  # an unconverged fit competes like any other
        for strength in _STRENGTHS:
            fitted = regression.set_params(C=strength).fit(scaled, labels)
            halves = (
                np.array([-0.5, 0.5]) if len(fitted.classes_) == 2 else 1.0
            )  # two classes share one logit
            weights, bias = np.zeros((rows.shape[1], n_classes)), np.full(n_classes, _NEVER)
            weights[:, fitted.classes_] = halves * fitted.coef_.T / length
            bias[fitted.classes_] = halves * fitted.intercept_
            right = int(np.sum(np.argmax(held_rows @ weights + bias, axis=1) == held_labels))
            if right >= most_right:
                most_right, misses, best = right, 0, (weights, bias, {"C": strength / length**2})
            elif (misses := misses + 1) == _PATIENCE:
                break
    return best
