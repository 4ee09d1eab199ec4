"""A stand-alone Python module: runtime.py in this folder, with the rules filled in as literals."""

from collections.abc import Iterable
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from axkit.rules.exports.runnable import check_runnable
from axkit.rules.files.writing import preamble
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.quantities import Count
from axkit.rules.language.scorecard import Scorecard

_START, _END = "# The rules.\n", "# The end of the rules.\n"


def _listed(name: str, items: Iterable[Any], shape: str) -> str:
    rows = "".join(f"\n    {item!r}," for item in items)
    return f"{name} = [  # {shape}{rows}\n]" if rows else f"{name} = []"


def _arguments(quantity: Any) -> Any:
    if isinstance(quantity, Count):
        return quantity.feature, quantity.distances[0], quantity.hop
    return quantity.terms, quantity.constant


def source(rules: Classifier) -> str:
    check_runnable(rules, "a Python module")
    header, index = rules.header, rules.quantities
    contract = {key: getattr(header, key) for key in ("features", "directed", "weighted", "hop_weights")}
    conjunctions, cards, lead = [], [], 0.0
    if isinstance(rules, Scorecard):
        cards = [(card.id, card.class_name, card.base, index[card.points]) for card in rules]
        lead = rules.lead
    else:
        conjunctions = [
            (r.id, r.class_name, [(index[c.quantity], c.above, c.cut) for c in r.conditions]) for r in rules
        ]
    lines = [
        *preamble(rules, "#"),
        f"CONTRACT = {contract | asdict(header.propagation)!r}",
        _listed("QUANTITIES", ((q.function, _arguments(q)) for q in index), "(function, arguments)"),
        _listed("RULES", conjunctions, "(id, class, [(quantity, whether it must reach the cut, cut), ...])"),
        _listed("CARDS", cards, "(id, class, base, quantity)"),
        f"LEAD = {lead!r}",
        f"CAVEAT = {header.caveat or ''!r}",
    ]
    runtime = (files("axkit.rules.exports") / "runtime.py").read_text(encoding="utf-8")
    return runtime.partition(_START)[0] + "\n".join(lines) + "\n" + runtime.partition(_END)[2]
