"""A LaTeX document. Its list of rules needs no package, so it can be pasted into a paper."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from axkit.rules.files.writing import legend, preamble
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Card, Condition, Rule
from axkit.rules.language.quantities import Near, Own, Quantity
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.language.tokens import literal, numeral

# In the typewriter font each special character stands at its ASCII code.
_ESCAPES = {ord(letter): rf"\symbol{{{ord(letter)}}}" for letter in '\\{}$&#^_%~`"<>|'}
_OPERATORS = {">=": r"\geq", "<=": r"\leq"}


def _text(text: str) -> str:
    """Any text as itself, with what cannot be printed spelt out."""
    printable = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return rf"\texttt{{{printable.translate(_ESCAPES)}}}"


def _quantity(quantity: Quantity) -> str:
    if isinstance(quantity, Near | Own) and not quantity.facts:
        inside = quantity.arguments(_text, times=r"\,")
    else:
        inside = _text(quantity.arguments())
    return rf"\mathrm{{{quantity.function}}}({inside})"


def _condition(condition: Condition) -> str:
    if condition.quantity.scale == "flag":
        return r"\lnot " * (not condition.above) + _quantity(condition.quantity)
    operator = _OPERATORS.get(condition.operator, condition.operator)
    threshold = literal(condition.threshold, date=condition.date)
    return f"{_quantity(condition.quantity)} {operator} {_text(threshold) if condition.date else threshold}"


def _formula(rule: Rule | Card) -> str:
    if isinstance(rule, Card):
        return f"${numeral(rule.base)}" + f" + {_quantity(rule.points)}" * bool(rule.size) + "$"
    return "$" + (r" \land ".join(map(_condition, rule.conditions)) or r"\top") + "$"


def _items(rules: Classifier) -> Iterator[str]:
    if rules.ordered or isinstance(rules, Scorecard):
        for rule in rules:
            verb = "scores" if isinstance(rule, Card) else "if"
            body = f"{verb} {_formula(rule)}" if rule.size or isinstance(rule, Card) else "otherwise"
            yield rf"\item[{{{_text(rule.id)}}}] {_text(rule.class_name)} {body}"
        return
    for name, own in groupby(rules, attrgetter("class_name")):
        yield rf"\item[] {_text(name)} if"
        for place, rule in enumerate(own):
            yield rf"\item[{{{_text(rule.id)}}}] " + r"$\lor$ " * bool(place) + _formula(rule)


def source(rules: Classifier) -> str:
    lines = [
        *preamble(rules, "%"),
        "% Names in other scripts than Latin need xelatex or lualatex and a font that has them.",
        r"\documentclass{article}",
        r"\begin{document}",
        r"\raggedright",
        *(
            _text(line) + r"\par"
            for line in [rules.summary, *filter(None, [rules.header.caveat]), *legend(rules)]
        ),
        r"\begin{description}",
        *_items(rules),
        r"\end{description}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
