"""Grounded rules: for each class a few conjunctions of at most three conditions.

The classes are covered from the rarest up, and the commonest takes the rest. One rule set is made of single
features alone, and others may also test a weighted sum for each class, at ever larger sizes. Validation nodes
drop the rules that earn nothing, and choose the smallest set that does as well as the best.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.progress import progress
from axkit.rules.language.aggregates import Mean, Sum, Tally
from axkit.rules.language.classifier import budgets
from axkit.rules.language.conditions import Rule
from axkit.rules.language.dnf import Dnf
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.facts import Fact
from axkit.rules.language.quantities import Near, Own
from axkit.rules.learners import rare_classes
from axkit.rules.learners.covering import Candidate, Conjunction, Mask, conjunction, merits
from axkit.rules.learners.examples import Lessons, bearing, lessons
from axkit.rules.learners.sums import fitted_sums
from axkit.rules.learners.views import Sheet, View, plain_views, telling_view

MOST_FITTED = 20_000
EXAMPLES, FEWEST_EXAMPLES = 30_000, 6_000  # between them, 100 for each feature
VOCABULARY = 600
SINGLES = 240  # features times views, that a condition may test alone
SHORTLIST = 24  # of those, for each class
MOST_LISTED = 6  # categories after "in"
RULES_PER_CLASS = 4
VALIDATED = 5  # one fitted node in so many
PRICE = 0.01  # of a class's examples: what a condition must put right
AS_WELL = 0.01  # a smaller set may fall short by a standard error, but by no more than this share
OVERLAP = 0.1  # what it costs to fire where an earlier class has a rule, beside 1 for an error


class _Task:
    """The class of each example, how much it counts, and whether it is kept for validation."""

    def __init__(self, labels: Ints, copies: int, most_classes: int, seed: int) -> None:
        self.labels, self.weights, self.copies = labels, rare_classes.weights(labels).astype(float), copies
        real = labels[: len(labels) // copies]
        ranks = np.argsort(np.lexsort((np.random.default_rng(seed).random(len(real)), real)))
        self.held = np.tile(
            (ranks - np.searchsorted(np.sort(real), real)) % VALIDATED == VALIDATED - 1, copies
        )
        counts = np.bincount(labels)
        by_size = np.argsort(counts, kind="stable")[-min(most_classes, int(np.count_nonzero(counts))) :]
        *self.classes, self.rest = by_size.tolist()

    def gains(self, label: int, taken: Any = False) -> Floats:
        """What a rule for this class gains on each training example, after others have `taken` some."""
        settled = taken | np.isin(self.labels, self.classes[: self.classes.index(label)])
        gains = np.where(self.labels == label, 1.0 - taken, np.where(settled, -OVERLAP, -1))
        return gains * self.weights * ~self.held

    def price(self, label: int) -> float:
        own = self.weights[(self.labels == label) & ~self.held]
        return max(PRICE * own.sum(), min(1.5 * own.max(initial=0), own.sum() / 4))

    def earnings(self, rules: Sequence[tuple[int, Conjunction]]) -> Floats:
        """For each validation node, the weight of its examples that these rules get right."""
        given = np.full(len(self.labels), self.rest)
        for label, rule in rules[::-1]:
            given[rule.holds] = label
        right = (self.weights * (given == self.labels))[self.held if self.held.any() else slice(None)]
        return right.reshape(self.copies, -1).sum(axis=0)


class _Fit(NamedTuple):
    rules: Dnf
    earnings: Floats


def _singles(sheet: Sheet, views: Sequence[View], found: Lessons) -> Iterator[Candidate]:
    """The most telling features in each view, and the number or weight of the nodes that it sums over."""
    for fuss, view in enumerate(views):
        real = view.gather(found.features[0])
        places = np.argsort(-bearing(real, found.logits[: len(real)]), kind="stable")[: SINGLES // len(views)]
        counts = isinstance(view.empty, Sum) and not view.empty.by_weight
        tally = view._replace(empty=Tally((), over=getattr(view.empty, "over", ""))) if counts else view
        for at, values in zip(places, np.ascontiguousarray(sheet.columns(view, places).T), strict=True):
            quantity = sheet.quantity(tally if sheet.is_flag[at] else view, [(at, 1.0)])
            date = sheet.names[at] in sheet.dates and isinstance(view.empty, Own | Mean)
            yield Candidate(quantity, values, fuss, date)
        if isinstance(view.empty, Sum):
            yield Candidate(tally.empty, sheet.columns(view, [-1])[:, 0])


def _unions(singles: Sequence[Candidate], gains: Floats) -> Iterator[Candidate]:
    """``"a" in (...)`` for the categories of each column that gain most, and for those that lose most."""

    def family(one: Any) -> Any:
        return one.quantity.part(()), one.quantity.fact.column

    families: dict[Any, list[Any]] = {}
    for one in singles:
        if (fact := getattr(one.quantity, "fact", None)) and fact.categories:
            families.setdefault(family(one), []).append(one)
    for (empty, column), members in families.items():
        members.sort(key=lambda one: gains @ one.values / (abs(gains) @ abs(one.values) or 1))
        for count in range(2, min(len(members) // 2, MOST_LISTED) + 1):
            for chosen in (members[-count:], members[:count]):
                fact = Fact(column, "in", tuple(sorted(one.quantity.fact.categories[0] for one in chosen)))
                yield Candidate(
                    empty.part((), [(fact, 1.0)]),
                    np.sum([one.values for one in chosen], axis=0),
                    chosen[0].fuss + count,
                )


def _shortlist(singles: list[Candidate], gains: Floats) -> list[Candidate]:
    """The candidates that best tell gain from loss by themselves."""
    pool = [*singles, *_unions(singles, gains)]
    best = np.argsort(-merits(pool, gains).max(axis=(1, 2)), kind="stable")
    return [pool[at] for at in best[:SHORTLIST]]


def _covered(
    task: _Task, pools: Sequence[list[Candidate]], reserved: Sequence[int], max_rules: int, max_terms: int
) -> list[tuple[int, Conjunction]]:
    """Rules for one class after another, leaving a rule and its `reserved` terms for each later class."""
    rules: list[tuple[int, Conjunction]] = []
    taken: Mask = np.zeros(len(task.labels), bool)
    for place, (label, pool) in enumerate(zip(task.classes, pools, strict=True)):
        price = task.price(label)
        for _ in range(min(RULES_PER_CLASS, max_rules - len(rules) - len(pools) + place)):
            gains = task.gains(label, taken)
            rule = conjunction(pool, gains, max_terms - sum(reserved[place + 1 :]), price)
            if not rule.conditions or gains[rule.holds].sum() <= price * len(rule.conditions):
                break
            rules.append((label, rule))
            taken, max_terms = (
                taken | rule.holds,
                max_terms - sum(one.quantity.size for one in rule.conditions),
            )
    return rules


def _validated(task: _Task, rules: list[tuple[int, Conjunction]], header: Any) -> _Fit:
    """The rules that earn their place on the validation nodes. A class's first need only do no harm."""
    for at in range(len(rules))[::-1]:
        label, rest = rules[at][0], rules[:at] + rules[at + 1 :]
        earned = task.earnings(rules).sum() - task.earnings(rest).sum()
        if earned < task.price(label) / (VALIDATED - 1) * bool(at and rules[at - 1][0] == label):
            rules = rest
    parts = [*((label, rule.conditions) for label, rule in rules), (task.rest, ())]
    named = [Rule(f"R{at}", header.class_names[label], each) for at, (label, each) in enumerate(parts, 1)]
    return _Fit(Dnf(header, named), task.earnings(rules))


def _chosen(fits: list[_Fit]) -> list[Dnf]:
    """The smallest set that does as well as the best, after the smaller ones that each beat the last."""
    best = max(fits, key=lambda fit: fit.earnings.sum())
    kept: list[_Fit] = []
    for fit in sorted(fits, key=lambda fit: (fit.rules.terms, -fit.earnings.sum())):
        behind = best.earnings - fit.earnings
        if behind.mean() <= min(behind.std() / np.sqrt(len(behind)), AS_WELL * best.earnings.mean()):
            break
        if not kept or fit.earnings.sum() > kept[-1].earnings.sum():
            kept.append(fit)
    return [each.rules for each in (*kept, fit)]


def learn(evaluator: Evaluator, *, max_rules: int, max_terms: int, seed: int) -> list[Dnf]:
    filled = len(np.unique(evaluator.data.features.indices))
    found = lessons(evaluator, min(EXAMPLES, FEWEST_EXAMPLES + 100 * filled), VOCABULARY, seed)
    return fit_rules(evaluator, found, max_rules=max_rules, max_terms=max_terms, seed=seed)


def fit_rules(
    evaluator: Evaluator, found: Lessons, *, max_rules: int, max_terms: int, seed: int
) -> list[Dnf]:
    """Ever larger rule sets that give the lessons' classes. The last is the one chosen."""
    sheet, header = Sheet(evaluator, found), evaluator.header
    task = _Task(found.logits.argmax(axis=1), sheet.copies, min(max_rules, max_terms + 1), seed)
    if not task.classes:
        return [_validated(task, [], header).rules]
    view, centres, units, hop_weights = telling_view(evaluator, found)
    header = replace(header, hop_weights=hop_weights)
    views = plain_views(evaluator) + [view] * isinstance(view.empty, Near)
    singles = list(_singles(sheet, views, found))
    gains = [task.gains(label) for label in task.classes]
    pools = [_shortlist(singles, each) for each in gains]
    fits = [_validated(task, _covered(task, pools, [1] * len(pools), max_rules, max_terms), header)]
    values = sheet.columns(view, np.arange(len(sheet.names)), centres)
    sizes = budgets(min(max_terms, len(gains) * len(sheet.names)), 2 * len(gains))[::-1]
    with progress("Fitting rules", len(sizes)) as advance:
        for sums in fitted_sums(values, units, gains, sizes):
            weights = np.zeros((len(sums), len(units)))
            for row, terms in zip(weights, sums, strict=True):
                row[[at for at, _ in terms]] = [weight for _, weight in terms]
            wider = [
                [Candidate(sheet.quantity(view, terms, centres), totals), *pool] if terms else pool
                for terms, totals, pool in zip(sums, weights @ values.T, pools, strict=True)
            ]
            rules = _covered(task, wider, list(map(len, sums)), max_rules, max_terms)
            fits.append(_validated(task, rules, header))
            advance(1)
    return _chosen(fits)
