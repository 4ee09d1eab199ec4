"""The ways in which a condition can look at features, and their values on a learner's examples."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats
from axkit.data.encoding import DATE
from axkit.data.propagation import Propagator
from axkit.rules.language.aggregates import Mean, Sum
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.facts import Fact
from axkit.rules.language.quantities import Near, Own, WeightedSum
from axkit.rules.language.rounding import with_decimals
from axkit.rules.learners.examples import Lessons, scales
from axkit.rules.learners.sums import standardised

SCREENED = 4_000, 250  # the examples and features on which views are compared
PLAINNESS = 0.01  # the share of the logits' variance that a plainer view may miss


class View(NamedTuple):
    """A function of the language, such as the mean over senders."""

    empty: WeightedSum  # that function of no terms
    gather: Callable[[sparse.csr_array], Floats]  # from nodes x columns to targets x columns


def near_view(evaluator: Evaluator, hop_weights: Iterable[float]) -> View:
    return View(Near(()), Propagator(evaluator.matrix, list(hop_weights), evaluator.targets))


def plain_views(evaluator: Evaluator) -> list[View]:
    """The node itself, then the means and sums that differ on this graph. The plainest come first."""

    def view(kind: Any, over: str, by_weight: bool) -> View:
        links = evaluator.links(over, by_weight, mean=kind is Mean)[evaluator.targets]
        return View(kind((), over=over, by_weight=by_weight), lambda columns: (links @ columns).toarray())

    weights = evaluator.data.adjacency.data
    sides = ("senders", "receivers") if evaluator.header.directed else ("neighbours",)
    ways = (False, True)[: bool(len(weights)) + bool(np.any(weights != 1))]
    own = View(Own(()), lambda columns: columns[evaluator.targets].toarray())
    return [own, *(view(kind, over, way) for way in ways for kind in (Mean, Sum) for over in sides)]


class Sheet:
    """The examples: a row for each fitted node in each copy of the graph, and a column for each feature."""

    def __init__(self, evaluator: Evaluator, lessons: Lessons) -> None:
        self.names = [evaluator.data.feature_names[column] for column in lessons.columns]
        self.copies, self._count = len(lessons.features), len(evaluator.targets)
        ones = sparse.csr_array(np.ones((evaluator.data.n_nodes, 1)))
        self._features = [sparse.hstack([with_decimals(each), ones], "csr") for each in lessons.features]
        real = lessons.features[0]
        self.is_flag = np.bincount(real.indices, real.data != 1, len(self.names)) == 0
        self.facts: dict[str, Fact] = {}  # the features that stand for one
        self.dates: set[str] = set()
        for column in evaluator.header.encoding.columns if evaluator.header.encoding else ():
            facts = [Fact(column.name, "in", (name,)) for name in column.categories]
            facts += [Fact(column.name, "is missing")] * column.missing
            self.facts |= {fact.features[0]: fact for fact in facts}
            self.dates |= {column.name} if column.kind == DATE else set()

    def values(self, view: View, weights: Any) -> Floats:
        """Examples x sums. `weights` has a row for each feature and a last one for a constant."""
        weights, count = sparse.csr_array(weights), self._count
        values = np.empty((count * self.copies, weights.shape[1]))
        for copy, features in enumerate(self._features):
            values[copy * count : (copy + 1) * count] = view.gather(features @ weights)
        return values

    def columns(self, view: View, places: Any, centres: Floats | None = None) -> Floats:
        """Examples x these features, each less its centre."""
        weights = np.eye(len(self.names) + 1)
        weights[-1, :-1] = 0 if centres is None else -centres
        return self.values(view, weights[:, places])

    def quantity(self, view: View, terms: Iterable[tuple[int, float]], centres: Floats | None = None) -> Any:
        """The view of the features at these places, in the words of their table."""
        named = [(self.names[at], weight, 0 if centres is None else centres[at]) for at, weight in terms]
        return replace(
            view.empty,
            terms=tuple((name, weight) for name, weight, _ in named if name not in self.facts),
            centres=tuple((name, float(centre)) for name, _, centre in named if centre),
            facts=tuple((self.facts[name], weight) for name, weight, _ in named if name in self.facts),
        )


def _explained(values: Floats, logits: Floats) -> tuple[float, Floats]:
    """The share of the centred logits' variance that a ridge regression explains, and its weights."""
    columns, spreads = standardised(values)
    pull = columns @ logits
    weights = np.linalg.solve(columns @ columns.T + 1e-3 * len(values) * np.eye(len(pull)), pull)
    return float(np.sum(weights * pull) / np.sum(logits**2)), weights / spreads[:, None]


def _hop_weights(hops: list[Floats], logits: Floats) -> tuple[float, ...]:
    """The mix of these powers of S that the logits follow best, in tenths; by alternating least squares."""
    mix = np.ones(len(hops))
    for _ in range(3):
        weights = _explained(np.tensordot(mix, hops, 1), logits)[1]
        parts = np.column_stack([((each - each.mean(axis=0)) @ weights).ravel() for each in hops])
        mix = np.linalg.lstsq(parts, logits.ravel())[0]
    return tuple((np.round(mix / (abs(mix).sum() or 1), 1) + 0.0).tolist())


def telling_view(
    evaluator: Evaluator, lessons: Lessons, *, near_only: bool = False
) -> tuple[View, Floats, Floats, tuple[float, ...]]:
    """The plainest view in which the teacher is about as nearly linear as in any.

    With it come the features' centres and units there, and the hop weights that near() should have.
    """
    count, given = len(evaluator.targets), evaluator.header.hop_weights
    few = lessons.features[: 1 + SCREENED[0] // count]
    sheet, logits = Sheet(evaluator, lessons._replace(features=few)), lessons.logits[: len(few) * count]
    logits = logits - logits.mean(axis=1, keepdims=True)
    logits -= logits.mean(axis=0)

    def scaled(view: View) -> tuple[View, Floats, Floats]:
        centres, _, units = scales(view.gather, few[0], logits[:count])
        return view, centres * ~sheet.is_flag, units

    def values(view: View, centres: Floats) -> Floats:
        return sheet.columns(view, lessons.ranked[: SCREENED[1]], centres)

    options = [(*scaled(view), given) for view in (*plain_views(evaluator), near_view(evaluator, given))]
    powers = [values(near_view(evaluator, power), options[-1][1]) for power in np.eye(len(given))]
    mixed = _hop_weights(powers, logits)
    options.append((*scaled(near_view(evaluator, mixed)), mixed))
    options = options[-2:] if near_only else options
    shares = np.array([_explained(values(*option[:2]), logits)[0] for option in options])
    shares[:-2] += PLAINNESS
    return options[np.argmax(shares >= shares.max() - PLAINNESS / 10)]
