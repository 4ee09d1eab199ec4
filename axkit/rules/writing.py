"""Writing a rule file."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from axkit.rules.conditions import Card, Rule
from axkit.rules.header import FORMAT_VERSION, Header
from axkit.rules.quantities import Count, Kept, Near, Own
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard
from axkit.rules.tokens import numeral
from axkit.text import quoted

_LEGEND = {
    Near: "near(...) sums the features over a node's neighbourhood: the sum of hop_weights[k] S^k X.",
    Own: "own(...) sums the node's own features.",
    Count: "count(...) is the number of nodes at that distance that have the feature.",
    Kept: "kept(...) says that the model's explanation holds the feature at some node exactly that far.\n"
    "It is a statement about the model's reasons, not about the data, and running it needs the model.",
}


def legend(rules: RuleSet) -> list[str]:
    """Lines that say how to read these rules."""
    if isinstance(rules, Scorecard):
        how = "The class with the highest score wins" + ", if it leads by enough" * (rules.lead > 0) + "."
    else:
        how = "The first rule that holds gives the class." if rules.ordered else ""
    kinds = dict.fromkeys(map(type, rules.quantities))
    student = rules.header.student_of
    about = f"These rules concern a student model, not its teacher {quoted(student)}." if student else ""
    return [
        line
        for text in (about, how, *(_LEGEND.get(kind, "") for kind in kinds))
        for line in text.splitlines()
    ]


def header_lines(header: Header) -> Iterator[str]:
    """The header, as `loading` reads it."""
    yield f"kind: {header.kind}"
    yield f"classes: {', '.join(map(quoted, header.class_names))}"
    if header.noun != "node":
        yield f"targets: {header.noun}s"
    yield f"features: {header.features}"
    if header.columns is not None:
        yield f"columns: {header.columns}"
    if header.noun == "node":
        rule = header.propagation
        yield f"edges: {'directed' if header.directed else 'undirected'}"
        yield (
            f"propagation: loops {rule.loops}, loop_weight {numeral(rule.loop_weight)}, "
            f"{'normalized' if rule.normalize else 'unnormalized'}, {'reverse' if rule.reverse else 'forward'}"
        )
        yield f"hop_weights: {', '.join(map(numeral, header.hop_weights))}"
    texts = ["model", "student_of", *["domain", "method"] * (header.kind == "axsgc"), "fitted"]
    yield from (f"{key}: {quoted(value)}" for key in texts if (value := getattr(header, key)) is not None)
    if header.kind == "axsgc":
        yield f"margin: {numeral(header.margin)}"


def rule_line(rule: Rule | Card, ordered: bool = True, width: int = 0) -> str:
    """One rule; the class is left out where a block names it."""
    start = f"{rule.id} {quoted(rule.class_name)}" if ordered else f"  {rule.id}"
    if isinstance(rule, Card):
        return f"{start:{width}} scores {rule}"
    return f"{start:{width}} " + (f"if {rule}" if rule.size else "otherwise" if ordered else "always")


def file_text(rules: RuleSet) -> str:
    """The whole file. Rules fresh from extraction get their held-out figures as comments."""
    score = rules.held_out
    lines = [f"axkit rules {FORMAT_VERSION}", *header_lines(rules.header)]
    if isinstance(rules, Scorecard):
        lines.append(f"lead: {numeral(rules.lead)}")
    lines += ["", *(f"# {line}" for line in [*(score.headline() if score else []), *legend(rules)])]
    notes = {rule.id: f"  # {rule.verdict}" for rule in score.rules} if score else {}
    if rules.ordered or isinstance(rules, Scorecard):
        width = min(48, max((len(rule.id) + len(quoted(rule.class_name)) + 1 for rule in rules), default=0))
        lines += ["", *(rule_line(rule, width=width) + notes.get(rule.id, "") for rule in rules)]
    else:
        for name, own in groupby(rules, attrgetter("class_name")):
            lines += ["", f"class {quoted(name)}"]
            lines += [rule_line(rule, ordered=False, width=5) + notes.get(rule.id, "") for rule in own]
    if seen := rules.header.seen:
        lines += [
            "",
            f"# Which {rules.header.noun}s the rules were fitted on, so that scoring can leave them out.",
        ]
        lines += [f'seen: "{seen.digest}" "{seen.bitmap}"']
    return "\n".join(lines) + "\n"
