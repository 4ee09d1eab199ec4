"""A stand-alone Python module: runtime.py in this folder, with the rules filled in as literals."""

from collections.abc import Iterable
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from axkit.files import PathLike, write_text
from axkit.rules.exports import check_runnable
from axkit.rules.quantities import Count
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard
from axkit.rules.writing import preamble

_START, _END = "# The rules.\n", "# The end of the rules.\n"


def _listed(name: str, items: Iterable[Any], shape: str) -> str:
    rows = "".join(f"\n    {item!r}," for item in items)
    return f"{name} = [  # {shape}{rows}\n]" if rows else f"{name} = []"


def _arguments(quantity: Any) -> Any:
    return (
        (quantity.feature, quantity.distances[0], quantity.hop)
        if isinstance(quantity, Count)
        else (quantity.terms, quantity.constant)
    )


def write(rules: RuleSet, path: PathLike) -> None:
    check_runnable(rules, "a Python module")
    header, index = rules.header, {quantity: position for position, quantity in enumerate(rules.quantities)}
    contract = {key: getattr(header, key) for key in ("features", "directed", "weighted", "hop_weights")}
    conjunctions, cards, lead = [], [], 0.0
    if isinstance(rules, Scorecard):
        cards, lead = (
            [(card.id, card.class_name, card.base, index[card.points]) for card in rules],
            rules.lead,
        )
    else:
        conjunctions = [
            (r.id, r.class_name, [(index[c.quantity], c.above, c.cut) for c in r.conditions]) for r in rules
        ]
    lines = [
        *(f"# {line}".rstrip() for line in preamble(rules)),
        f"CONTRACT = {contract | asdict(header.propagation)!r}",
        _listed("QUANTITIES", ((q.function, _arguments(q)) for q in index), "(function, arguments)"),
        _listed("RULES", conjunctions, "(id, class, [(quantity, whether it must reach the cut, cut), ...])"),
        _listed("CARDS", cards, "(id, class, base, quantity)"),
        f"LEAD = {lead!r}",
        f"CAVEAT = {header.caveat or ''!r}",
    ]
    source = (files("axkit.rules.exports") / "runtime.py").read_text(encoding="utf-8")
    write_text(path, source.partition(_START)[0] + "\n".join(lines) + "\n" + source.partition(_END)[2])
