"""Training examples for rules over the data: perturbed inputs, labelled by the model.

A few thousand nodes cannot pin down a boundary among hundreds of features, but the model can label any
input. Only its answers at the fitted nodes are used.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints, column_sizes, column_units
from axkit.models.answers import Answers
from axkit.models.scaling import Scaling
from axkit.progress import progress
from axkit.rules.affordable import affordable_count, affordable_domain
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.kept import kept_features
from axkit.rules.language.quantities import Near
from axkit.rules.learners import rare_classes
from axkit.rules.model_shape import fast_layers, linear_weights, names_features
from axkit.rules.scoring.trial import sampled

MOST_COPIES = 100
MOST_EXPLAINED = 300
SWAPPED = 0.7  # the share of a node's features that come from another node
WALK = 3  # the steps of a random walk to that node
STRAY, DEEP_STRAY = 0.25, 0.6  # how often it is any node instead; deep models need more variety
USUAL_SIZES = 1e-3, 1e3  # features of a typical size within these keep a weight of 1


class Lessons(NamedTuple):
    """All that a learner gets from its teacher."""

    columns: Ints  # the vocabulary, in the order of the data
    ranked: Ints  # places in it, the most telling first
    features: list[sparse.csr_array]  # nodes x vocabulary: the real ones, then any perturbed copies
    logits: Floats  # at the fitted nodes of one copy after another; 0 and 1 will do for bare classes


class Examples(NamedTuple):
    """The fitted nodes as they are, the same nodes in perturbed copies of the graph, and rare ones again."""

    columns: Ints  # the vocabulary
    values: NDArray[np.float32]  # examples x vocabulary: ``(near(feature - centre) - shift) * unit``
    centres: Floats
    shifts: Floats
    units: Floats  # a weight of 1 on the values is this weight on the feature
    logits: Floats  # up to a common factor

    def near(self, evaluator: Evaluator, terms: Iterable[tuple[int, float]]) -> Near:
        """The sum with these weights on the features at these places in the vocabulary."""
        named = [(evaluator.data.feature_names[self.columns[at]], at, weight) for at, weight in terms]
        return Near(
            tuple((name, weight) for name, _, weight in named),
            tuple((name, float(self.centres[at])) for name, at, _ in named if self.centres[at]),
        )


def _spreads(features: sparse.csr_array) -> Floats:
    """Each column's standard deviation, even beside a large mean."""
    means, count = features.mean(axis=0), features.shape[0]
    squares = np.bincount(features.indices, (features.data - means[features.indices]) ** 2, len(means))
    return np.sqrt(
        (squares + (count - np.bincount(features.indices, minlength=len(means))) * means**2) / count
    )


def _covariances(evaluator: Evaluator, logits: Floats) -> Floats:
    """How closely the logits follow each feature, at the node itself and one and two steps away."""
    links, features = evaluator.links("neighbours", False, mean=True), evaluator.data.features
    pull = np.zeros((evaluator.data.n_nodes, logits.shape[1]))
    pull[evaluator.targets] = logits - logits.mean(axis=0)
    pulls = (pull, links.T @ pull, links.T @ (links.T @ pull))
    return np.sum([np.ptp(features.T @ (each - each.mean(axis=0)), axis=1) for each in pulls], axis=0)


def _times_kept(evaluator: Evaluator, seed: int) -> Ints | int:
    """How often the explanations of a sample of the targets hold each feature; 0 if they cost too much."""
    model, data, header = evaluator.own_model(), evaluator.data, evaluator.header
    if not (fast_layers(model) and names_features(model, header.domain)):
        return 0
    domain = affordable_domain(model, data, header.domain)
    if affordable_count(model, data, domain, MOST_EXPLAINED) < MOST_EXPLAINED:
        return 0
    targets = sampled(evaluator.targets, MOST_EXPLAINED, seed)
    kept = kept_features(Evaluator(replace(header, domain=str(domain)), data, targets, model))
    return kept.sum(axis=0).reshape(-1, data.n_features).sum(axis=0)


def vocabulary(evaluator: Evaluator, logits: Floats, size: int, seed: int) -> Ints:
    """The features that rules may name: those that sway the model most, and that its explanations hold.

    The most telling come first, and empty columns are left out.
    """
    model, features = evaluator.own_model(), evaluator.data.features
    spread = _spreads(features)
    if (weights := linear_weights(model)) is not None:
        merit = spread * np.ptp(weights, axis=1)
    else:
        merit = _covariances(evaluator, logits) / np.where(spread > 0, spread, np.inf)
    merit *= np.sqrt(1 + _times_kept(evaluator, seed))
    filled = np.unique(features.indices) if features.nnz else np.zeros(1, int)
    return filled[np.argsort(-merit[filled], kind="stable")[:size]]


def _perturbed(evaluator: Evaluator, stray: float, rng: np.random.Generator) -> sparse.csr_array:
    """Features in which each node takes most of its own from a node nearby, or now and then from any."""
    features, links, count = evaluator.data.features, evaluator.matrix, evaluator.data.n_nodes
    donors = np.arange(count)
    for _ in range(WALK):
        degrees = np.diff(links.indptr)[donors]
        moving = np.flatnonzero(degrees)
        donors[moving] = links.indices[links.indptr[donors[moving]] + rng.integers(degrees[moving])]
    donors = np.where(rng.random(count) < stray, rng.integers(count, size=count), donors)
    # A feature is swapped or not by a coin of its own and one of the node's, so no entry is held twice.
    feature_coins, node_coins = rng.random(features.shape[1]), rng.random(features.shape[0])
    if encoding := evaluator.header.encoding:  # the features of one column go together
        feature_coins = feature_coins[encoding.column_of]

    def part(rows: sparse.csr_array, swapped: bool) -> sparse.csr_array:
        coins = (feature_coins[rows.indices] + np.repeat(node_coins, np.diff(rows.indptr))) % 1
        return sparse.csr_array(
            (rows.data * ((coins < SWAPPED) == swapped), rows.indices, rows.indptr), rows.shape
        )

    mixed = part(features, False) + part(features[donors], True)
    if evaluator.header.features == "normalized":
        mixed.data /= np.repeat(mixed.sum(axis=1), np.diff(mixed.indptr))
    return mixed


def _rounded(values: Floats, spreads: Floats) -> Floats:
    """Each value without the digits that are small beside its spread."""
    places = -np.floor(np.log10(np.where(spreads > 0, spreads, 1))).astype(int)
    return np.array([round(*pair) for pair in zip(values.tolist(), places.tolist(), strict=True)])


def bearing(values: Floats, logits: Floats) -> Floats:
    """How closely the logits follow each column."""
    spreads = values.std(axis=0)
    covariance = (values - values.mean(axis=0)).T @ (logits - logits.mean(axis=0))
    return np.ptp(covariance, axis=1) / np.where(spreads > 0, spreads, np.inf)


def scales(
    gather: Callable[[sparse.csr_array], Floats], features: sparse.csr_array, logits: Floats
) -> tuple[Floats, Floats, Floats]:
    """The centres, shifts and units that give all columns values of one modest size.

    A column with an offset, such as a year, says more of degrees than of itself once it is propagated. It is
    centred before that if the model then follows it better, and else shifted after.
    """
    sizes, centres, shifts = column_sizes(features), Scaling.of(features).centres, np.zeros(features.shape[1])
    if len(offset := np.flatnonzero(centres)):
        own = features[:, offset].toarray()
        middles = _rounded(centres[offset], own.std(axis=0))
        plain, centred = (gather(sparse.csr_array(each)) for each in (own, own - middles))
        better = bearing(centred, logits) > 1.05 * bearing(plain, logits)
        centres[offset] = middles * better
        shifts[offset] = _rounded(np.median(plain, axis=0), plain.std(axis=0)) * ~better
        sizes[offset] = np.where(better, own.std(axis=0), plain.std(axis=0))
    units = column_units(sparse.csr_array(sizes[None]))
    typical = np.median((sizes * units)[sizes > 0]) if sizes.any() else 1.0
    orders = np.log10(units) - (0 if USUAL_SIZES[0] <= typical <= USUAL_SIZES[1] else np.log10(typical))
    return (
        centres,
        shifts,
        np.array([float(f"1e{order}") for order in orders.clip(-99, 49).round().astype(int)]),
    )


def lessons(evaluator: Evaluator, count: int, n_features: int, seed: int) -> Lessons:
    """About `count` of the model's answers, and a vocabulary of at most `n_features`."""
    model, rng, data = evaluator.own_model(), np.random.default_rng(seed), evaluator.data
    logits = [model.logits(data)[evaluator.targets]]
    columns, ranked = np.unique_inverse(vocabulary(evaluator, logits[0], n_features, seed))
    features = [data.features[:, columns]]
    copies = int(np.clip(round(count / len(evaluator.targets)), 1, MOST_COPIES))
    copies = 1 if isinstance(model, Answers) else copies  # nobody could label others
    with progress("Labelling perturbed inputs", copies - 1) as advance:
        for _ in range(copies - 1):
            mixed = _perturbed(evaluator, STRAY if fast_layers(model) else DEEP_STRAY, rng)
            logits.append(model.classify(data.replace(features=mixed))[0][evaluator.targets])
            features.append(mixed[:, columns])
            advance(1)
    answers = np.vstack(logits)
    return Lessons(columns, ranked, features, np.ldexp(answers, -np.frexp(abs(answers).max())[1]))


def examples(evaluator: Evaluator, count: int, n_features: int, seed: int) -> Examples:
    """The `lessons` as a table of propagated features."""
    columns, _, copies, answers = lessons(evaluator, count, n_features, seed)
    centres, shifts, units = scales(evaluator.propagate, copies[0], answers[: len(evaluator.targets)])
    offsets = sparse.csr_array(np.ones((evaluator.data.n_nodes, 1))) @ sparse.csr_array(centres[None])
    rows = np.vstack([np.float32((evaluator.propagate(each - offsets) - shifts) * units) for each in copies])
    again = np.repeat(np.arange(len(rows)), rare_classes.weights(answers.argmax(axis=1)) - 1)
    if len(again):
        rows, answers = np.vstack([rows, rows[again]]), np.vstack([answers, answers[again]])
    return Examples(columns, rows, centres, shifts, units, answers)
