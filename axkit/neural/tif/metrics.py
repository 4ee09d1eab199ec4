"""TIF's four explanation metrics. The paper gives them in words, so the formulas are our reading.

Those that judge a coarsening take each graph's input nodes x clusters, as `TreePath.shares` gives them, so
that `shuffled` can supply a control.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import entropy

from axkit.arrays import Floats
from axkit.data.collection import GraphCollection
from axkit.data.generators.communities import quotient
from axkit.errors import InputError
from axkit.neural.graphs.flat import FlatClassifier
from axkit.neural.tif.frozen import FrozenTIF

_WALK_LENGTH = 3


class Consistency(NamedTuple):
    """Means over graphs of how well hardened clusters match the true communities."""

    kernel: float  # the walk kernel of the two skeletons. It is near 1 for most pairs of graphs.
    rand_index: float  # adjusted: 0 by chance
    isomorphic: float  # the share of exact skeletons


def shuffled(shares: Sequence[Floats], *, seed: int = 0) -> list[Floats]:
    """The control: clusters of the same sizes, with the nodes dealt at random."""
    rng = np.random.default_rng(seed)
    return [rng.permutation(own) for own in shares]


def coarsened(collection: GraphCollection, shares: Sequence[Floats]) -> GraphCollection:
    """Each graph as ``S^T A S``, with each cluster's mean of the input features."""
    graphs = []
    for rows, own in zip(map(collection.rows, range(len(collection))), shares, strict=True):
        means = own.T @ collection.features[rows] / own.sum(axis=0).clip(min=1e-12)[:, None]
        graphs.append((own.T @ (collection.adjacency[rows, rows] @ own), means))
    return GraphCollection.from_graphs(graphs, feature_names=collection.feature_names)


def explanation_accuracy(
    judge: FlatClassifier, collection: GraphCollection, shares: Sequence[Floats]
) -> float:
    """The mean probability that a separately trained GNN gives the true class on the coarsened graphs."""
    if (labels := collection.labels) is None or not len(known := np.flatnonzero(labels >= 0)):
        raise InputError("explanation accuracy needs labels", collection.name)
    return float(softmax(judge.logits(coarsened(collection, shares)), axis=1)[known, labels[known]].mean())


def walk_similarity(first: Floats, second: Floats) -> float:
    """The normalised random-walk kernel of two adjacency matrices, over walks of up to three steps."""
    one, other = (
        np.array([np.linalg.matrix_power(matrix, length).sum() for length in range(_WALK_LENGTH + 1)])
        for matrix in (first, second)
    )
    scale = np.linalg.norm(one) * np.linalg.norm(other)
    return float(one @ other / scale) if scale else float(len(first) == len(second))


def consistency(collection: GraphCollection, shares: Sequence[Floats]) -> Consistency:
    """Compare the skeleton that the clusters form with the one that the collection's `truth` forms."""
    import networkx as nx
    from sklearn.metrics import adjusted_rand_score

    if collection.truth is None:
        raise InputError("consistency needs the true communities, as `truth`", collection.name)
    figures = []
    for rows, own in zip(map(collection.rows, range(len(collection))), shares, strict=True):
        groups = own.argmax(axis=1), collection.truth[rows]
        skeletons = [quotient(collection.adjacency[rows, rows], each) for each in groups]
        same = nx.is_isomorphic(*map(nx.from_numpy_array, skeletons))
        figures.append((walk_similarity(*skeletons), adjusted_rand_score(*groups), same))
    return Consistency(*np.mean(figures, axis=0).tolist())


def path_consistency(
    model: FrozenTIF, collection: GraphCollection, *, noise: float = 0.05, runs: int = 10, seed: int = 0
) -> float:
    """The mean share of runs in which a graph takes its most frequent path.

    Each run adds Gaussian noise of standard deviation `noise` to the features. Without it the result is 1.
    """
    if runs < 1 or not 0 <= noise < np.inf:
        raise InputError(f"expected runs from 1 and noise from 0, got {runs} and {noise}")
    rng, bound = np.random.default_rng(seed), model.bind(collection)
    model, features = model.replace(binarize=False, contract=None), bound.features.toarray()
    noisy = (bound.replace(features=rng.normal(features, noise)) for _ in range(runs))
    taken = [[path.branches for path in model.paths(each)] for each in noisy]
    return float(np.mean([max(Counter(own).values()) / runs for own in zip(*taken, strict=True)]))


def path_importance(model: FrozenTIF, collection: GraphCollection) -> float:
    """The entropy of the paths that the graphs take: 1 for even use of all, 0 for a single path.

    Training rewards even use, so a high value is no evidence of a good explanation.
    """
    counts = list(Counter(path.branches for path in model.paths(collection)).values())
    return float(entropy(counts) / np.log(model.branches ** len(model.clusters))) if len(counts) > 1 else 0.0
