"""Scorecards: few small integer weights whose scores follow the model's logits where the class is in doubt.

The loss is the second-order expansion of the cross-entropy around the model's logits. It is quadratic in the
weights, so terms are pruned by Optimal Brain Surgeon (Hassibi and Stork 1993) and rounded one at a time, with
the others making up for each.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from axkit.arrays import Floats, Ints
from axkit.rules.language.classifier import budgets
from axkit.rules.language.conditions import Card
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.learners.examples import Examples, examples, lessons
from axkit.rules.learners.views import SCREENED, telling_view
from axkit.rules.model_shape import fast_layers, linear_weights
from axkit.rules.scoring.trial import lower_bound

MOST_FITTED = 20_000
EXAMPLES = 40_000
VOCABULARY = 1_100
LARGEST_WEIGHT = 9
SPARE_TERMS = 1_400  # pruning starts from this many more terms than are asked for
SHARPNESS = 3.0  # the median lead, in the logits that weigh the examples
RIDGE = 1e-4
BLOCK_ROWS = 4_096


class _Problem(NamedTuple):
    """Minimise ``w @ hessian @ w / 2 - pull @ w`` over the weights of some terms."""

    features: Ints  # positions in the vocabulary
    classes: Ints
    signs: Floats  # that of the model
    hessian: Floats
    pull: Floats
    base: Floats  # the best base scores are ``base - shift @ w``
    shift: Floats


def _leads(scores: Floats) -> Floats:
    """How far each row's largest score is ahead of its second."""
    return np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)


def _effects(evaluator: Evaluator, found: Examples) -> Floats:
    """Vocabulary x classes: how far each feature moves each class ahead of the average class."""
    if (weights := linear_weights(evaluator.own_model())) is not None:
        weights = weights[found.columns] / found.units[:, None]
        centred = weights - weights.mean(axis=1, keepdims=True)
        return np.where(centred * weights < 0, 0, centred)
    centred = found.values - found.values.mean(axis=0)
    gram = (centred.T @ centred).astype(float)
    gram += np.eye(len(gram)) * (1e-2 * np.trace(gram) / len(gram) or 1)
    moves = (found.logits - found.logits.mean(axis=1, keepdims=True)).astype(np.float32)
    return np.linalg.solve(gram, centred.T @ moves)


def _problem(found: Examples, effects: Floats, count: int) -> _Problem:
    """The loss over the `count` most promising terms, with the base scores solved for."""
    n_classes = effects.shape[1]
    merit = (
        abs(effects) * found.values[:: 1 + len(found.values) // BLOCK_ROWS].std(axis=0)[:, None]
    ).T.ravel()
    classes, features = np.divmod(
        np.sort(np.argsort(-merit)[: min(count, np.count_nonzero(merit))]), len(effects)
    )
    owners = np.concatenate([classes, np.arange(n_classes)])
    logits = found.logits * SHARPNESS / (np.median(_leads(found.logits)) or 1)
    hessian, pull = np.zeros((len(owners), len(owners))), np.zeros(len(owners))
    for start in range(0, len(logits), BLOCK_ROWS):
        own = logits[start : start + BLOCK_ROWS]
        chances = softmax(own, axis=1)
        values = np.ones((len(own), len(owners)), np.float32)
        values[:, : len(features)] = found.values[start : start + BLOCK_ROWS][:, features]
        weighted = values * (chances * (chances > 1e-6)).astype(np.float32)[:, owners]
        hessian -= weighted.T @ weighted
        ahead = (own - (chances * own).sum(axis=1, keepdims=True)).astype(np.float32)
        for label in range(n_classes):
            card = np.flatnonzero(owners == label)
            hessian[np.ix_(card, card)] += weighted[:, card].T @ values[:, card]
            pull[card] += ahead[:, label] @ weighted[:, card]
    terms, bases = slice(len(features)), slice(len(features), None)
    for block in (hessian[terms, terms], hessian[bases, bases]):
        sizes = abs(block.diagonal())
        block += np.diag(RIDGE * (sizes + (sizes.mean() if sizes.any() else 1)))
    shift: Any = np.linalg.solve(hessian[bases, bases], hessian[bases, terms])
    base: Any = np.linalg.solve(hessian[bases, bases], pull[bases])
    reduced = hessian[terms, terms] - hessian[terms, bases] @ shift
    signs = np.sign(effects[features, classes])
    return _Problem(features, classes, signs, reduced, pull[terms] - shift.T @ pull[bases], base, shift)


class _Surgeon:
    """The best weights for some terms, kept up to date while one term after another is fixed."""

    def __init__(self, problem: _Problem, terms: Ints) -> None:
        self.inverse = np.linalg.inv(problem.hessian[np.ix_(terms, terms)])
        self.weights = self.inverse @ problem.pull[terms]
        self.free = np.ones(len(terms), bool)

    def fix(self, term: int, weight: float) -> None:
        column = self.inverse[term].copy()
        self.weights += (weight - self.weights[term]) / column[term] * column
        self.inverse -= np.outer(column, column / column[term])
        self.free[term] = False


def _pruned(problem: _Problem, terms: Ints, budget: int) -> Ints:
    """At most `budget` of the terms. Those whose weight goes against the model leave first."""
    while len(terms) > budget:
        surgeon = _Surgeon(problem, terms)
        for _ in range(min(len(terms) - budget, 1 + len(terms) // 5)):
            free = np.flatnonzero(surgeon.free)
            weights = surgeon.weights[free] * problem.signs[terms[free]]
            surgeon.fix(free[np.argmin(weights * abs(weights) / surgeon.inverse.diagonal()[free])], 0)
        terms = terms[surgeon.free]
    return terms


def _rounded(problem: _Problem, terms: Ints) -> tuple[Floats, float]:
    """Integer weights for the terms, and the logits that one point stands for."""
    hessian, pull, signs = problem.hessian[np.ix_(terms, terms)], problem.pull[terms], problem.signs[terms]
    largest = abs(np.linalg.solve(hessian, pull)).max(initial=0) or 1.0
    choices = []
    for point in largest / LARGEST_WEIGHT * np.array([1, 0.8, 0.65, 0.5]):
        surgeon, weights = _Surgeon(problem, terms), np.zeros(len(terms))
        for term in np.argsort(-abs(surgeon.weights)):
            points = np.clip(round(surgeon.weights[term] * signs[term] / point), 0, LARGEST_WEIGHT)
            weights[term] = points * signs[term]
            surgeon.fix(term, weights[term] * point)
        choices.append((point * (point * weights @ hessian @ weights / 2 - pull @ weights), weights, point))
    return min(choices, key=lambda choice: choice[0])[1:]


def _cards(evaluator: Evaluator, found: Examples, problem: _Problem, terms: Ints) -> list[Card]:
    weights, point = _rounded(problem, terms)
    bases = (problem.base / point - problem.shift[:, terms] @ weights).tolist()
    cards = []
    for label, name in enumerate(evaluator.header.class_names):
        own = np.flatnonzero((problem.classes[terms] == label) & (weights != 0))
        own = own[np.argsort(-weights[own], kind="stable")]
        points = [
            (at, float(f"{weight * found.units[at]:.1g}"))
            for at, weight in zip(problem.features[terms[own]], weights[own], strict=True)
        ]
        base = float(f"{bases[label] - np.median(bases):.3g}")
        base = float(f"{base - sum(weight * found.shifts[at] for at, weight in points):.15g}")
        cards.append(Card(f"S{label + 1}", name, base, found.near(evaluator, points)))
    return cards


def _example_scores(evaluator: Evaluator, found: Examples, cards: list[Card]) -> Floats:
    """Examples x cards."""
    weights = np.zeros((evaluator.data.n_features, len(cards)))
    for label, card in enumerate(cards):
        for name, weight in card.points.terms:
            weights[evaluator.columns[name], label] = weight
    in_units = (weights[found.columns] / found.units[:, None]).astype(np.float32)
    return found.values @ in_units + (found.shifts @ weights[found.columns] + [card.base for card in cards])


def _least_lead(scores: Floats, labels: Ints, precision: float) -> float:
    """The smallest lead at which these examples bear out the precision, with 95% confidence.

    Where they are too few for that, the lead that avoids every error on them.
    """
    leads = _leads(scores)
    order = np.argsort(-leads)
    right = (scores.argmax(axis=1) == labels)[order]
    enough = np.flatnonzero(lower_bound(np.cumsum(right), np.arange(1, len(right) + 1)) >= precision)
    covered = enough[-1] + 1 if len(enough) else np.argmin(np.append(right, False))
    return 0.0 if covered == len(leads) else float(f"{leads[order[covered]] * 1.01 or 1e-6:.3g}")


def learn(evaluator: Evaluator, *, max_terms: int, precision: float | None, seed: int) -> list[Scorecard]:
    if not fast_layers(evaluator.own_model()):  # it has no hop weights, so they are fitted
        hop_weights = telling_view(evaluator, lessons(evaluator, *SCREENED, seed), near_only=True)[-1]
        header = replace(evaluator.header, hop_weights=hop_weights)
        evaluator = Evaluator(header, evaluator.data, evaluator.targets, evaluator.model)
    found = examples(evaluator, EXAMPLES, max(VOCABULARY, max_terms), seed)
    problem = _problem(found, _effects(evaluator, found), max_terms + SPARE_TERMS)
    labels = found.logits.argmax(axis=1)
    terms: Ints = np.arange(len(problem.pull))
    results = []
    for budget in budgets(max_terms, 16)[::-1]:
        terms = _pruned(problem, terms, budget)
        cards, lead = _cards(evaluator, found, problem, terms), 0.0
        if precision is not None:
            # The fitted nodes alone flatter the cards, so the harder, perturbed ones must pass too.
            scores = _example_scores(evaluator, found, cards)
            lead = max(
                _least_lead(scores[:end], labels[:end], precision) for end in (len(evaluator.targets), None)
            )
        results.append(Scorecard(evaluator.header, cards, lead=lead))
    return results[::-1]
