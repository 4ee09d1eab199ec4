"""Simple Graph Convolution (Wu et al., ICML 2019), and how it is fitted."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, check_seed, frozen_floats
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.data.propagation import propagated
from axkit.data.splits import stratified_split
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.models.layered import MAX_HOPS
from axkit.models.linear import LinearModel
from axkit.models.performance import judged, target_weights
from axkit.models.scaling import Scaling

MAX_FIT_NODES = 20_000  # of the training nodes, and of the validation nodes; more are sampled
_FEWEST_SAMPLED = 200  # of a class that has as many, so that sampling does not lose a rare one
_STRENGTHS = 10.0 ** np.arange(-2, 3.5, 0.5)  # of the data against the penalty, for rows of unit length
_PATIENCE = 3  # weaker regularisation is slow to fit, so stop after this many steps without a gain
NEVER = -30.0  # the logit of a class with no training node; the others sum to 0, so one always beats it


def checked_hops(hops: Any) -> int:
    if not isinstance(hops, int | np.integer) or not 0 <= hops <= MAX_HOPS:
        raise InputError(f"hops must be a whole number from 0 to {MAX_HOPS}, got {hops!r}")
    return int(hops)


class SGC(LinearModel):
    """``logits = S^hops (X weights + shift) + bias``, with weights of shape features x classes.

    The shift is 0 unless training centred a column: it is ``-centres @ weights``.
    """

    kind = "sgc"

    def __init__(
        self, weights: Any, bias: Any = None, *, hops: int = 2, shift: Any = None, **options: Any
    ) -> None:
        hop_weights, weights = np.eye(checked_hops(hops) + 1)[-1], frozen_floats(weights, "weights")
        hop_biases = np.zeros((len(hop_weights), *weights.shape[1:]))
        for hop, name, values in ((0, "bias", bias), (-1, "shift", shift)):
            if values is None:
                continue
            values = frozen_floats(values, f"the {name}")
            if values.shape != weights.shape[1:]:
                raise InputError(
                    f"expected a {name} per class of weights {weights.shape}, got shape {values.shape}"
                )
            hop_biases[hop] += values
        super().__init__(weights, hop_weights, hop_biases, **options)

    @property
    def bias(self) -> Floats:
        return self.layer.hop_biases[0]

    @property
    def shift(self) -> Floats:
        """With no hops it is part of the bias."""
        return self.layer.hop_biases[-1] if self.hops else np.zeros(self.n_classes)

    @classmethod
    def fit(cls, graph: Graph, *, hops: int = 2, binarize: bool = False, seed: int = 0) -> "SGC":
        """Logistic regression on the training nodes, regularised as the validation nodes prefer.

        Columns are centred and scaled for the fit where they need it, and the model absorbs that. If a class
        is rare, all classes weigh the same. Test labels choose nothing; they only help to decide the
        `caveat`. `seed` matters only past 20,000 nodes in a part, which are then sampled.
        """
        if not isinstance(graph := as_graph(graph), Graph):
            raise InputError(f"SGC is fitted to one axkit.Graph, got {type(graph).__name__}")
        if not isinstance(binarize, bool | np.bool_):
            raise InputError(f"binarize must be true or false, got {binarize!r}")
        check_seed(seed)
        train, validation = labelled_parts(graph, seed)
        seen, nodes = graph.binarized() if binarize else graph, np.append(train, validation)
        labels, scaling = np.asarray(graph.labels), Scaling.of(seen.features)
        rows = propagated(seen, scaling.features(seen.features), checked_hops(hops), nodes)
        weighs = target_weights(labels, train, validation)
        scaled, bias, notes = _regression(
            _Examples(rows[: len(train)], labels[train], weighs[train]),
            _Examples(rows[len(train) :], labels[validation], weighs[validation]),
            len(graph.class_names),
        )
        weights, shift = scaling.affine(scaled)
        options = options_for(graph) | {"binarize": binarize, "notes": notes}
        return judged(cls(weights, bias, hops=hops, shift=shift, **options), graph)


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
    if not graph.n_features:
        raise InputError("training needs a node feature; a column of ones will do", graph.name)
    random = np.random.default_rng(seed)
    return _sample(random.permutation(train), labels), _sample(random.permutation(validation), labels)


def _sample(shuffled: Ints, labels: Ints) -> Ints:
    """The first MAX_FIT_NODES nodes, sorted. The first few of every class come before all others."""
    early = np.zeros(len(shuffled), bool)
    for label in np.unique(labels[shuffled]):
        early[np.flatnonzero(labels[shuffled] == label)[:_FEWEST_SAMPLED]] = True
    return np.sort(np.append(shuffled[early], shuffled[~early])[:MAX_FIT_NODES])


class _Examples(NamedTuple):
    rows: sparse.csr_array
    labels: Ints
    weighs: Floats


def _regression(train: _Examples, held: _Examples, n_classes: int) -> tuple[Floats, Floats, dict[str, Any]]:
    """The weights and bias with the best held-out accuracy, and a note of the choice."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    rows = train.rows
    length = float(np.sqrt(np.sum(rows.data**2) / rows.shape[0])) or 1.0
    scaled = rows.toarray() / length if 4 * rows.nnz > np.prod(rows.shape) else rows / length
    regression = LogisticRegression(warm_start=True, max_iter=200)
    most_right, misses = -1.0, 0
    with threadpool_limits(1), warnings.catch_warnings():  # one thread: the same sums on every run
        warnings.simplefilter("ignore", ConvergenceWarning)  # an unconverged fit competes like any other
        for strength in _STRENGTHS:
            fitted = regression.fit(scaled, train.labels, sample_weight=strength * train.weighs)
            halves = (
                np.array([-0.5, 0.5]) if len(fitted.classes_) == 2 else 1.0
            )  # two classes share one logit
            weights, bias = np.zeros((rows.shape[1], n_classes)), np.full(n_classes, NEVER)
            weights[:, fitted.classes_] = halves * fitted.coef_.T / length
            bias[fitted.classes_] = halves * fitted.intercept_
            right = held.weighs[np.argmax(held.rows @ weights + bias, axis=1) == held.labels].sum()
            if right >= most_right:
                most_right, misses, best = right, 0, (weights, bias, {"C": strength / length**2})
            elif (misses := misses + 1) == _PATIENCE:
                break
    return best
