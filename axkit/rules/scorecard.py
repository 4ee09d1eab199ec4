"""Rule sets in which each class adds up a score, and the highest wins."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats
from axkit.files import PathLike
from axkit.rules.conditions import Card
from axkit.rules.header import Header
from axkit.rules.quantities import Near
from axkit.rules.rounding import MOST_TOLERANCE, TIE
from axkit.rules.ruleset import RuleSet, budgets
from axkit.rules.tokens import numeral
from axkit.rules.view import View
from axkit.text import counted, first_few, quoted

REASON_TERMS = 3


class Scorecard(RuleSet[Card]):
    """A card for each class. The first card that leads every other by at least `lead` fires.

    With a `lead` of 0 that is the highest score, the earliest in a tie. A larger one abstains on close calls.
    """

    def __init__(
        self, header: Header, rules: Iterable[Card], source: PathLike | None = None, *, lead: float = 0.0
    ) -> None:
        super().__init__(header, rules, source)
        self.lead = lead

    def scores(self, view: View) -> Floats:
        """Cards x targets."""
        values = view.values(self.quantities)
        return np.array([card.base + values[card.points] for card in self.rules])

    def leads(self, view: View) -> Floats:
        """Cards x targets: each score less the best of the others."""
        scores = self.scores(view)
        second, best = np.sort(scores, axis=0)[-2:]
        return scores - np.where(scores == best, second, best)

    def fired(self, view: View) -> NDArray[np.bool_]:
        slack = np.minimum(TIE * abs(self.scores(view)).sum(axis=0), MOST_TOLERANCE)
        enough = self.leads(view) >= self.lead - slack
        return enough & (enough.cumsum(axis=0) == 1)

    def _term_values(self, card: Card, view: View) -> Floats:
        """Targets x terms: the points that each term brings."""
        return Near.evaluate([card.points.part([term]) for term in card.points.terms], view)

    def reasons(self, view: View) -> list[str]:
        leads, deciding = self.leads(view).max(axis=0), self.deciding(view)
        reasons = [f"the best class leads by {lead:.3g}, under {numeral(self.lead)}" for lead in leads]
        for position, card in enumerate(self.rules):
            rows = np.flatnonzero(deciding == position)
            names = [quoted(name) for name in card.points.features]
            points = self._term_values(card, view.at(view.targets[rows]))
            for row, own in zip(rows, points, strict=True):
                terms = [f"{names[term]} {own[term]:+.3g}" for term in np.argsort(-own) if own[term] > 0]
                reasons[row] = f"leads by {leads[row]:.3g}: {first_few(terms, REASON_TERMS) or 'its base'}"
        return reasons

    def shortened(self, view: View) -> "list[Scorecard]":
        spreads = [self._term_values(card, view).std(axis=0) for card in self.rules]
        ranks = np.argsort(np.argsort(-np.concatenate(spreads), kind="stable"))
        by_card = np.split(ranks, np.cumsum([card.size for card in self.rules])[:-1])

        def cut_to(budget: int) -> Iterable[Card]:
            for card, own in zip(self.rules, by_card, strict=True):
                terms = (term for term, rank in zip(card.points.terms, own, strict=True) if rank < budget)
                yield replace(card, points=card.points.part(terms))

        return [
            Scorecard(self.header, cut_to(budget), lead=self.lead) for budget in budgets(self.size, 8)[:-1]
        ]

    @property
    def summary(self) -> str:
        abstains = f", abstaining under a lead of {numeral(self.lead)}" * (self.lead > 0)
        return f"Scorecard of {counted(self.size, 'term')} for {len(self)} classes{abstains}"
