"""A table with a row for each condition of a DNF, or for each term of a scorecard."""

from typing import Any

from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Condition
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.language.tokens import literal


def _threshold(condition: Condition) -> float | str:
    return literal(condition.threshold, date=True) if condition.date else condition.threshold


def _table(rules: Classifier) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The header and rows. A card's base has no feature, and a rule that always fires no quantity."""
    if isinstance(rules, Scorecard):
        return ["rule", "class", "feature", "weight", "lead", "centre"], [
            (card.id, card.class_name, name, weight, rules.lead, dict(card.points.centres).get(name or ""))
            for card in rules
            for name, weight in [(None, card.base), *card.points.terms]
        ]
    none: list[tuple[Any, ...]] = [(None, None, None)]
    return ["rule", "class", "quantity", "operator", "threshold"], [
        (rule.id, rule.class_name, *cells)
        for rule in rules
        for cells in [(str(c.quantity), c.operator, _threshold(c)) for c in rule.conditions] or none
    ]


def header_and_rows(rules: Classifier) -> tuple[list[str], list[tuple[Any, ...]]]:
    header, rows = _table(rules)
    caveat = rules.header.caveat
    return ([*header, "caveat"], [(*row, caveat) for row in rows]) if caveat else (header, rows)
