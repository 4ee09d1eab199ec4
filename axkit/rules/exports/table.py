"""A table with a row for each condition of a DNF, or for each term of a scorecard."""

from typing import Any

from axkit.data.tables.csv_files import write_table
from axkit.files import PathLike
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard


def _table(rules: RuleSet) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The header and rows. A card's base has no feature, and a rule that always fires no quantity."""
    if isinstance(rules, Scorecard):
        return ["rule", "class", "feature", "weight", "lead", "centre"], [
            (
                card.id,
                card.class_name,
                feature,
                weight,
                rules.lead,
                dict(card.points.centres).get(feature or ""),
            )
            for card in rules
            for feature, weight in [(None, card.base), *card.points.terms]
        ]
    none: list[tuple[Any, ...]] = [(None, None, None)]
    return ["rule", "class", "quantity", "operator", "threshold"], [
        (rule.id, rule.class_name, *cells)
        for rule in rules
        for cells in [(str(c.quantity), c.operator, c.threshold) for c in rule.conditions] or none
    ]


def _with_caveat(rules: RuleSet) -> tuple[list[str], list[tuple[Any, ...]]]:
    header, rows = _table(rules)
    caveat = rules.header.caveat
    return ([*header, "caveat"], [(*row, caveat) for row in rows]) if caveat else (header, rows)


def to_frame(rules: RuleSet) -> Any:
    import pandas

    header, rows = _with_caveat(rules)
    return pandas.DataFrame(rows, columns=header)


def write(rules: RuleSet, path: PathLike) -> None:
    write_table(path, *_with_caveat(rules))
