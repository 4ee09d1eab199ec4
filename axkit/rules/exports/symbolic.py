"""SymPy expressions: a symbol for each feature in a sum, such as ``near("gene")``, and for each count."""

from typing import Any

import sympy

from axkit.files import PathLike, write_text
from axkit.rules.conditions import Condition
from axkit.rules.quantities import Quantity, WeightedSum
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard
from axkit.rules.tokens import numeral
from axkit.rules.writing import preamble


def _number(value: float) -> Any:
    return sympy.Rational(numeral(value))


def _value(quantity: Quantity) -> Any:
    if not isinstance(quantity, WeightedSum):
        return sympy.Symbol(str(quantity))
    single = type(quantity)
    alone = (single(((name, 1.0),), quantity.part([(name, 1.0)]).centres) for name in quantity.features)
    terms = zip(quantity.terms, alone, strict=True)
    return sympy.Add(*(_number(weight) * sympy.Symbol(str(one)) for (_, weight), one in terms))


def _condition(condition: Condition) -> Any:
    value = _value(condition.quantity)
    if condition.quantity.scale == "flag":
        return value if condition.above else ~value
    return sympy.Rel(value, _number(condition.threshold), condition.operator)


def _scorecard(rules: Scorecard) -> dict[str, Any]:
    scores = [_number(card.base) + _value(card.points) for card in rules]
    return {
        card.class_name: sympy.And(
            *(
                sympy.Rel(
                    scores[own] - scores[other],
                    _number(rules.lead),
                    ">" if other < own and not rules.lead else ">=",
                )
                for other in range(len(scores))
                if other != own
            )
        )
        for own, card in enumerate(rules)
    }


def to_sympy(rules: RuleSet) -> dict[str, Any]:
    """See `RuleSet.to_sympy`. Numbers are exact, so the thresholds are those that the rule file shows."""
    formulas = dict.fromkeys(rules.class_names, sympy.false)
    if isinstance(rules, Scorecard):
        return formulas | _scorecard(rules)
    from axkit.rules.logic import overlaps

    atoms = {condition: _condition(condition) for condition in {c for rule in rules for c in rule.conditions}}
    fires = {rule.id: sympy.And(*(atoms[condition] for condition in rule.conditions)) for rule in rules}
    beaten_by: dict[str, list[Any]] = {rule.id: [] for rule in rules}
    for earlier, later in overlaps(rules.rules):
        beaten_by[later].append(~fires[earlier])
    for name in formulas:
        own = (sympy.And(fires[rule.id], *beaten_by[rule.id]) for rule in rules if rule.class_name == name)
        formulas[name] = sympy.Or(*own)
    return formulas


def write(rules: RuleSet, path: PathLike) -> None:
    """Python source that defines FORMULAS."""
    lines = [f"# {line}".rstrip() for line in preamble(rules)] + [
        "",
        "from sympy import *",
        "",
        "FORMULAS = {",
    ]
    lines += [
        f"    {name!r}: {sympy.srepr(formula, order='none')}," for name, formula in to_sympy(rules).items()
    ]
    write_text(path, "\n".join([*lines, "}", ""]))
