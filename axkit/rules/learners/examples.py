"""Training examples for rules over the data: perturbed inputs, labelled by the model.

A few thousand nodes cannot pin down a boundary among hundreds of features, but the model can label any
input. Only its answers at the fitted nodes are used.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints, column_units
from axkit.models.linear import LinearModel
from axkit.progress import progress
from axkit.rules.scoring import sampled
from axkit.rules.view import View

MOST_FITTED = 20_000
MOST_COPIES = 100
MOST_EXPLAINED = 300
SWAPPED = 0.7  # the share of a node's features that come from another node
WALK = 3  # the steps of a random walk to that node
STRAY = 0.25  # how often it is any node instead


class Examples(NamedTuple):
    """The fitted nodes as they are, then the same nodes in perturbed copies of the graph."""

    columns: Ints  # the vocabulary
    values: NDArray[np.float32]  # examples x vocabulary: near() of each feature, in its unit
    units: Floats  # a weight of 1 on the values is this weight on the feature
    logits: Floats


def vocabulary(view: View, logits: Floats, size: int, seed: int) -> Ints:
    """The features that rules may name: those that sway the model most, and that its explanations hold."""
    model, features = view.own_model(), view.data.features
    own = features[view.targets]
    spread = np.sqrt(np.maximum((features**2).mean(axis=0) - features.mean(axis=0) ** 2, 0))
    if isinstance(model, LinearModel):
        merit = spread * np.ptp(model.weights, axis=1)
    else:
        covariance = own.T @ (logits - logits.mean(axis=0))
        merit = np.ptp(covariance, axis=1) / np.where(spread > 0, spread, np.inf)
    if model.scope == "input" and view.header.domain != "rows":  # the explanations name features
        kept = view.at(sampled(view.targets, MOST_EXPLAINED, seed)).kept
        merit *= np.sqrt(1 + kept.sum(axis=0).reshape(-1, len(merit)).sum(axis=0))
    return np.sort(np.argsort(-merit, kind="stable")[:size])


def _perturbed(view: View, rng: np.random.Generator) -> sparse.csr_array:
    """Features in which each node takes most of its own from a node nearby, or now and then from any."""
    features, links, count = view.data.features, view.links, view.data.n_nodes
    donors = np.arange(count)
    for _ in range(WALK):
        degrees = np.diff(links.indptr)[donors]
        moving = np.flatnonzero(degrees)
        donors[moving] = links.indices[links.indptr[donors[moving]] + rng.integers(degrees[moving])]
    donors = np.where(rng.random(count) < STRAY, rng.integers(count, size=count), donors)
    # A feature is swapped or not by a coin of its own and one of the node's, so no entry is held twice.
    feature_coins, node_coins = rng.random(features.shape[1]), rng.random(features.shape[0])

    def part(rows: sparse.csr_array, swapped: bool) -> sparse.csr_array:
        coins = (feature_coins[rows.indices] + np.repeat(node_coins, np.diff(rows.indptr))) % 1
        return sparse.csr_array(
            (rows.data * ((coins < SWAPPED) == swapped), rows.indices, rows.indptr), rows.shape
        )

    return part(features, False) + part(features[donors], True)


def examples(view: View, count: int, n_features: int, seed: int) -> Examples:
    """About `count` examples over a vocabulary of `n_features`."""
    model, rng, size = view.own_model(), np.random.default_rng(seed), len(view.targets)
    logits = [model.logits(view.data)[view.targets]]
    columns = vocabulary(view, logits[0], n_features, seed)
    units = column_units(view.data.features[:, columns])
    copies = int(np.clip(round(count / size), 1, MOST_COPIES))
    values = np.empty((copies, size, len(columns)), np.float32)
    with progress("Labelling perturbed inputs", copies) as advance:
        for copy in range(copies):
            features = _perturbed(view, rng) if copy else view.data.features
            if copy:
                logits.append(model.logits(view.data.replace(features=features))[view.targets])
            values[copy] = view.propagate(features[:, columns]) * units
            advance(1)
    return Examples(columns, values.reshape(copies * size, -1), units, np.vstack(logits))
