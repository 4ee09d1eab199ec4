"""Writing a rule file."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from axkit.rules.files.tables import table_lines
from axkit.rules.language.aggregates import Mean, Sum, Tally
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Card, Rule
from axkit.rules.language.header import FORMAT_VERSION, Header
from axkit.rules.language.quantities import Count, Kept, Near, Own
from axkit.rules.language.scorecard import Scorecard
from axkit.rules.language.substructures import Nodes
from axkit.rules.language.tokens import numeral
from axkit.rules.scoring.results import Score
from axkit.text import quoted

WIDTH = 110
_UP_TO_A_NAME = re.compile(r'[^"]*"(?:[^"\\]|\\.)*"|.+')
_LEGEND: dict[type, str] = {
    Near: "near(...) sums the features over a node's neighbourhood: the sum of hop_weights[k] S^k X.",
    Own: "own(...) sums the node's own features.",
    Mean: "mean(...) is an average over those other nodes, or 0 if there are none.",
    Sum: "sum(...) is a total over those other nodes.",
    Tally: "count(... over ...) is the number of those other nodes that have it.",
    Count: "count(...) is the number of nodes at that distance that have the feature.",
    Nodes: "nodes(...) is the number of nodes in a graph that are the root of that substructure.\n"
    "N(O, O, C) is an N with exactly these neighbours, and N(O, ...) one with at least an O.",
    Kept: "kept(...) says that the model's explanation holds the feature {place}.\n"
    "It is a statement about the model's reasons, not about the data, and running it needs the model.",
}


def legend(rules: Classifier) -> list[str]:
    """Lines that say how to read these rules."""
    if isinstance(rules, Scorecard):
        how = "The class with the highest score wins" + ", if it leads by enough" * (rules.lead > 0) + "."
    else:
        how = "The first rule that holds gives the class." * (rules.ordered or not rules.rules[-1].size)
    kinds = dict.fromkeys(type(quantity) for quantity in rules.quantities)
    student = rules.header.student_of
    about = f"These rules concern a student model, not its teacher {quoted(student)}." if student else ""
    place = "as a whole, at every node" if rules.header.by_feature else "at some node exactly that far"
    texts = (rules.origin, about, how, *(_LEGEND.get(kind, "").format(place=place) for kind in kinds))
    return [line for text in texts for line in text.splitlines()]


def header_lines(header: Header) -> Iterator[str]:
    """The header, as `reading` reads it."""
    yield f"kind: {header.kind}"
    yield f"classes: {', '.join(map(quoted, header.class_names))}"
    if header.noun != "node":
        yield f"targets: {header.noun}s"
    yield f"features: {header.features}"
    if header.columns is not None:
        yield f"columns: {header.columns}"
    if header.captions:
        yield f"captions: {', '.join(' '.join(map(quoted, pair)) for pair in header.captions)}"
    yield from table_lines(header.tables) if header.tables else ()
    yield from map(_column_line, header.encoding.as_json() if header.encoding else ())
    yield f"edges: {'directed' if header.directed else 'undirected'}"
    if header.noun == "node":
        rule = header.propagation
        if header.weighted is not None:
            yield f"weights: {'required' if header.weighted else 'none'}"
        ways = f"{'un' * (not rule.normalize)}normalized, {'reverse' if rule.reverse else 'forward'}"
        yield f"propagation: loops {rule.loops}, loop_weight {numeral(rule.loop_weight)}, {ways}"
        yield f"hop_weights: {', '.join(map(numeral, header.hop_weights))}"
    if header.kind == "axsgc":
        yield f"margin: {numeral(header.margin)}"
    texts = [
        *["domain", "method"] * (header.kind == "axsgc"),
        "model",
        "imitates",
        "student_of",
        "caveat",
        "fitted",
    ]
    yield from (f"{key}: {quoted(value)}" for key in texts if (value := getattr(header, key)) is not None)


def _column_line(column: dict[str, Any]) -> str:
    """One column of the encoding, such as ``column: "age" number, low 18, high 84, fill 51, missing``."""
    parts = [f"column: {quoted(column['name'])} {column['kind']}"]
    if "categories" in column:
        parts.append(f"of {' '.join(map(quoted, column['categories']))}")
    else:
        parts += [f"{key} {numeral(column.get(key, 0))}" for key in ("low", "high", "fill")]
    return ", ".join(parts + [key for key in ("whole", "others", "missing") if key in column])


def preamble(rules: Classifier, comment: str) -> list[str]:
    """The comment that opens an export: what the rules are, their contract, and how to read them."""
    lines = [f"axkit rules {FORMAT_VERSION}: {rules.summary}", *header_lines(rules.header), *legend(rules)]
    return [f"{comment} {line}".rstrip() for line in lines]


def _wrapped(rule: str) -> str:
    """A long sum on several lines, each continued by a sign."""
    lines = [""]
    for piece in _UP_TO_A_NAME.findall(rule):
        if len(lines[-1] + piece) > WIDTH and piece.startswith((" + ", " - ")):
            lines.append("   ")
        lines[-1] += piece
    return "\n".join(lines)


def rule_line(rule: Rule | Card, ordered: bool = True, width: int = 0, last: bool = False) -> str:
    """One rule; the class is left out where a block names it."""
    start = f"{rule.id} {quoted(rule.class_name)}" if ordered else f"  {rule.id}"
    if isinstance(rule, Card):
        return _wrapped(f"{start} scores {rule}")
    return f"{start:{width}} " + (f"if {rule}" if rule.size else "otherwise" if ordered or last else "always")


def file_text(rules: Classifier, score: Score | None) -> str:
    """The whole file. Rules fresh from extraction get their held-out figures as comments."""
    lines = [f"axkit rules {FORMAT_VERSION}", *header_lines(rules.header)]
    if isinstance(rules, Scorecard):
        lines.append(f"lead: {numeral(rules.lead)}")
    lines += [
        "",
        *(f"# {line}" for line in dict.fromkeys([*(score.headline() if score else []), *legend(rules)])),
    ]
    notes = {rule.id: f"  # {rule.verdict}" for rule in score.rules} if score else {}
    if isinstance(rules, Scorecard):
        for card in rules:
            lines += ["", *([notes[card.id].strip()] if notes else []), rule_line(card)]
    elif rules.ordered:
        width = min(48, max((len(rule.id) + len(quoted(rule.class_name)) + 1 for rule in rules), default=0))
        lines += ["", *(_wrapped(rule_line(rule, width=width)) + notes.get(rule.id, "") for rule in rules)]
    else:
        for name, own in groupby(rules, attrgetter("class_name")):
            lines += ["", f"class {quoted(name)}"]
            lines += [
                _wrapped(rule_line(rule, False, 5, len(rules) > 1 and rule is rules.rules[-1]))
                + notes.get(rule.id, "")
                for rule in own
            ]
    if seen := rules.header.seen:
        about = f"# The {rules.header.noun}s that the rules were fitted on, which scoring leaves out."
        lines += ["", about, f'seen: "{seen.digest}" "{seen.bitmap}"']
    return "\n".join(lines) + "\n"
