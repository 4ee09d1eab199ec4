"""Rules as plain sentences. A long sum is told by its largest terms, so only the file is exact."""

from collections.abc import Mapping

from axkit.data.encoding import Column
from axkit.rules.language.aggregates import Aggregate, Mean, Sum
from axkit.rules.language.conditions import Condition, Rule
from axkit.rules.language.facts import COMPARISONS, Fact
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count, Near, Own, Quantity, WeightedSum
from axkit.rules.language.substructures import Nodes
from axkit.rules.language.tokens import literal
from axkit.text import counted, first_few, quoted

NAMED_TERMS = 3
_COMPARED = dict(zip(COMPARISONS, ("at least", "over", "under", "at most"), strict=True))
_DATED = dict(zip(COMPARISONS, ("on or after", "after", "before", "on or before"), strict=True))


def _name(name: str) -> str:
    if name.isdecimal():  # as explanations name it; a bare number would read as a value
        return f"feature_{name}"
    return name if name.isidentifier() else quoted(name)


def _bound(test: Condition | Fact) -> str:
    return f"{(_DATED if test.date else _COMPARED)[test.operator]} {literal(test.threshold, date=test.date)}"


def _fact(fact: Fact, verb: str = " is", holds: bool = True) -> str:
    """``plan is not "basic" or "plus"``."""
    if fact.operator in COMPARISONS:
        return f"{_name(fact.column)}{verb}{' not' * (not holds)} {_bound(fact)}"
    values = " or ".join(map(quoted, fact.categories)) or "missing"
    return f"{_name(fact.column)}{verb}{' not' * (fact.above != holds)} {values}"


def _score(quantity: WeightedSum) -> str:
    """A short sum itself, or what raises and lowers a long one."""
    if quantity.size <= NAMED_TERMS:
        return f"score = {quantity.formula(_name)}"
    terms = [(_name(name), weight) for name, weight in quantity.terms]
    terms += [(_fact(fact, ""), weight) for fact, weight in quantity.facts]
    terms.sort(key=lambda term: -abs(term[1]))
    sides = {
        "raised": [n for n, weight in terms if weight > 0],
        "lowered": [n for n, weight in terms if weight < 0],
    }
    return "; ".join(f"{verb} by {first_few(names, NAMED_TERMS)}" for verb, names in sides.items() if names)


def _subject(quantity: Quantity, what: str) -> str:
    """``the mean age of its senders``."""
    if isinstance(quantity, Aggregate):
        whose = f"of its {quantity.over}{', by weight,' * quantity.by_weight}"
        return f"the {'mean' if isinstance(quantity, Mean) else 'total'} {what} {whose}"
    return f"the {what} around it" if isinstance(quantity, Near) else f"its {what}"


def _gathered(condition: Condition, quantity: Aggregate) -> str | None:
    """A share, number or weight of other nodes; None for the mean or total of a measurement."""
    named = _fact(quantity.fact, "") if quantity.fact else "".join(map(_name, quantity.features))
    others = quantity.over + f" with {named}" * bool(named)
    if quantity.scale == "count":
        few = ("some" if condition.above else "no") if condition.threshold == 1 else _bound(condition)
        return f"it has {few} {others}"
    if isinstance(quantity, Sum) and quantity.by_weight and (quantity.fact or not quantity.size):
        return f"the edges of its {others} weigh {_bound(condition)}"
    if isinstance(quantity, Mean) and quantity.fact:
        share = f"{_COMPARED[condition.operator]} {100 * condition.threshold:.10g}%"
        return f"{share} of its {quantity.over}{', by weight,' * quantity.by_weight} have {named}"
    return None


def _clause(condition: Condition, columns: Mapping[str, Column], header: Header) -> str:
    quantity = condition.quantity
    if isinstance(quantity, Count):
        place = f"{'within' if quantity.within else 'at a distance of'} {counted(quantity.hop, 'hop')}"
        return f"the number of nodes with {_name(quantity.feature)} {place} is {_bound(condition)}"
    if isinstance(quantity, Nodes):
        few = ("some" if condition.above else "no") if condition.threshold == 1 else _bound(condition)
        return f"it has {few} {quantity.subtree.captioned(dict(header.captions))}"
    if not isinstance(quantity, WeightedSum):
        return str(condition)
    if quantity.size > 1 or quantity.centres or any(w != 1 for _, w in (*quantity.terms, *quantity.facts)):
        return f"{_subject(quantity, 'score')} is {_bound(condition)} ({_score(quantity)})"
    if isinstance(quantity, Aggregate) and (text := _gathered(condition, quantity)):
        return text
    if fact := quantity.fact:
        own = f"its {_fact(fact, holds=condition.above)}"
        return (
            own
            if isinstance(quantity, Own)
            else f"{_subject(quantity, 'amount of ' + _fact(fact, ''))} is {_bound(condition)}"
        )
    [name] = quantity.features
    if isinstance(quantity, Own) and header.features in ("boolean", "binarized") and 0 < condition.cut < 1:
        return f"it {'has' if condition.above else 'lacks'} {_name(name)}"
    column = columns.get(name) if isinstance(quantity, Own) else None
    filled = column and column.missing and condition.holds({quantity: column.fill})
    return f"{_subject(quantity, _name(name))} is {_bound(condition)}" + " (or missing)" * bool(filled)


def sentence(rule: Rule, header: Header) -> str:
    """``A node is "fraud" if its plan is "prepaid" and over 25% of its senders have country "CY".``"""
    columns = {column.name: column for column in header.encoding.columns} if header.encoding else {}
    clauses = [_clause(each, columns, header) for each in rule.conditions]
    if not clauses:
        return f"Any other {header.noun} is {quoted(rule.class_name)}."
    return f"A {header.noun} is {quoted(rule.class_name)} if {' and '.join(clauses)}."
