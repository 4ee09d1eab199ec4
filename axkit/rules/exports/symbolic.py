"""SymPy expressions: a symbol for each term of a sum, such as ``near("gene")``, and for each count."""

from typing import Any

import sympy

from axkit.rules.files.writing import preamble
from axkit.rules.language.aggregates import Aggregate
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Condition
from axkit.rules.language.quantities import Quantity, WeightedSum
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.language.tokens import numeral
from axkit.rules.logic import overlaps


def _number(value: float) -> Any:
    return sympy.Rational(numeral(value))


def _value(quantity: Quantity) -> Any:
    if not isinstance(quantity, WeightedSum) or quantity.scale != "real":
        return sympy.Symbol(str(quantity))
    if isinstance(quantity, Aggregate) and not quantity.size:
        return sympy.Symbol(str(quantity))
    terms = [(quantity.part([(name, 1.0)]), weight) for name, weight in quantity.terms]
    terms += [(quantity.part([], [(fact, 1.0)]), weight) for fact, weight in quantity.facts]
    return sympy.Add(*(_number(weight) * sympy.Symbol(str(one)) for one, weight in terms))


def _condition(condition: Condition) -> Any:
    value = _value(condition.quantity)
    if condition.quantity.scale == "flag":
        return value if condition.above else ~value
    return sympy.Rel(value, _number(condition.threshold), condition.operator)


def _scorecard(rules: Scorecard) -> dict[str, Any]:
    scores = [_number(card.base) + _value(card.points) for card in rules]

    def beats(own: int, other: int) -> Any:
        operator = ">" if other < own and not rules.lead else ">="
        return sympy.Rel(scores[own] - scores[other], _number(rules.lead), operator)

    return {
        card.class_name: sympy.And(*(beats(own, other) for other in range(len(scores)) if other != own))
        for own, card in enumerate(rules)
    }


def to_sympy(rules: Classifier) -> dict[str, Any]:
    """See `RuleSet.to_sympy`. Numbers are exact, so the thresholds are those that the rule file shows."""
    formulas = dict.fromkeys(rules.header.class_names, sympy.false)
    if isinstance(rules, Scorecard):
        return formulas | _scorecard(rules)
    atoms = {condition: _condition(condition) for condition in {c for rule in rules for c in rule.conditions}}
    fires = {rule.id: sympy.And(*(atoms[condition] for condition in rule.conditions)) for rule in rules}
    beaten_by: dict[str, list[Any]] = {rule.id: [] for rule in rules}
    for earlier, later in overlaps(rules.rules):
        beaten_by[later].append(~fires[earlier])
    for name in formulas:
        own = (sympy.And(fires[rule.id], *beaten_by[rule.id]) for rule in rules if rule.class_name == name)
        formulas[name] = sympy.Or(*own)
    return formulas


def source(rules: Classifier) -> str:
    """Python source that defines FORMULAS."""
    lines = [*preamble(rules, "#"), "", "from sympy import *", "", "FORMULAS = {"]
    lines += [
        f"    {name!r}: {sympy.srepr(formula, order='none')}," for name, formula in to_sympy(rules).items()
    ]
    return "\n".join([*lines, "}", ""])
