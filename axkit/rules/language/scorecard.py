"""Rule sets in which each class adds up a score, and the highest wins."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats, fingerprint
from axkit.rules.language.classifier import Classifier, budgets
from axkit.rules.language.conditions import Card
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.quantities import Near
from axkit.rules.language.rounding import MOST_TOLERANCE, TIE
from axkit.rules.language.tokens import numeral
from axkit.text import counted, first_few, quoted

REASON_TERMS = 3


@dataclass(frozen=True, eq=False)
class Scorecard(Classifier):
    """A card for each class. The first card that leads every other by at least `lead` fires.

    With a `lead` of 0 that is the highest score, the earliest in a tie. A larger one abstains on close calls.
    """

    lead: float = 0.0

    @cached_property
    def fingerprint(self) -> str:
        """That of the model that these rules are. Any edit that could change a class changes it."""
        header = self.header
        cards = [[card.class_name, str(card)] for card in self.rules]
        reading = [
            header.features == "binarized",
            header.columns,
            header.encoding and header.encoding.as_json(),
        ]
        near = [
            asdict(header.propagation) | {"loop_weight": numeral(header.propagation.loop_weight)},
            *map(numeral, header.hop_weights),
        ]
        return fingerprint(header.class_names, cards, numeral(self.lead), reading, near)

    @property
    def origin(self) -> str:
        if self.header.model != self.fingerprint:
            return super().origin
        return "These rules are the model itself, not an imitation: what is proved of it holds for them."

    def scores(self, evaluator: Evaluator) -> Floats:
        """Cards x targets."""
        values = evaluator.values(self.quantities)
        return np.array([card.base + values[card.points] for card in self.rules])

    def leads(self, evaluator: Evaluator) -> Floats:
        """Cards x targets: each score less the best of the others."""
        scores = self.scores(evaluator)
        second, best = np.sort(scores, axis=0)[-2:]
        return scores - np.where(scores == best, second, best)

    def fired(self, evaluator: Evaluator) -> NDArray[np.bool_]:
        slack = np.minimum(TIE * abs(self.scores(evaluator)).sum(axis=0), MOST_TOLERANCE)
        enough = self.leads(evaluator) >= self.lead - slack
        return enough & (enough.cumsum(axis=0) == 1)

    def _term_values(self, card: Card, evaluator: Evaluator) -> Floats:
        """Targets x terms: the points that each term brings."""
        return Near.evaluate([card.points.part([term]) for term in card.points.terms], evaluator)

    def reasons(self, evaluator: Evaluator) -> list[str]:
        leads, deciding = self.leads(evaluator).max(axis=0), self.deciding(evaluator)
        reasons = [f"the best class leads by {lead:.3g}, under {numeral(self.lead)}" for lead in leads]
        for position, card in enumerate(self.rules):
            rows = np.flatnonzero(deciding == position)
            names = [quoted(name) for name in card.points.features]
            points = self._term_values(card, evaluator.at(evaluator.targets[rows]))
            for row, own in zip(rows, points, strict=True):
                terms = [f"{names[term]} {own[term]:+.3g}" for term in np.argsort(-own) if own[term] > 0]
                reasons[row] = f"leads by {leads[row]:.3g}: {first_few(terms, REASON_TERMS) or 'its base'}"
        return reasons

    def shortened(self, evaluator: Evaluator) -> "list[Scorecard]":
        spreads = [self._term_values(card, evaluator).std(axis=0) for card in self.rules]
        ranks = np.argsort(np.argsort(-np.concatenate(spreads), kind="stable"))
        by_card = np.split(ranks, np.cumsum([card.size for card in self.rules])[:-1])

        def cut_to(budget: int) -> Iterable[Card]:
            for card, own in zip(self.rules, by_card, strict=True):
                terms = (term for term, rank in zip(card.points.terms, own, strict=True) if rank < budget)
                yield replace(card, points=card.points.part(terms))

        return [replace(self, rules=list(cut_to(budget))) for budget in budgets(self.size, 8)[:-1]]

    @property
    def summary(self) -> str:
        abstains = f", abstaining under a lead of {numeral(self.lead)}" * (self.lead > 0)
        return f"Scorecard of {counted(self.size, 'term')} for {len(self)} classes{abstains}"
