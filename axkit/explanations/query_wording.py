"""The answers to queries, in words and as plain data."""

from typing import TYPE_CHECKING, Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.explanations.listing import SHOWN, by_name, in_brief
from axkit.explanations.preferences import Question
from axkit.explanations.verification import moves
from axkit.explanations.wording import heading, model_notes, proved, question
from axkit.text import counted, first_few, plain, quoted

if TYPE_CHECKING:
    from axkit.explanations.findings import Contrast, Enumeration, Finding, Reason, Relevance

ROLES = {"necessary": "in every one", "relevant": "in some", "irrelevant": "in none", "undecided": ""}


def _framed(asked: Question, lines: list[str]) -> str:
    notes = model_notes(asked.lowering, np.array([asked.target]))
    return "\n".join([heading(asked.lowering, asked.target), *lines, *notes])


def _unit_names(asked: Question, units: Ints) -> list[Any] | None:
    if asked.by == "pair":
        return by_name(asked.lowering, asked.target, units)
    lowering = asked.lowering
    names = lowering.graph.feature_names if asked.by == "feature" else lowering.item_names(asked.target)
    return [names[unit] for unit in units]


def _units_in_brief(asked: Question, units: Ints) -> str:
    if asked.by == "pair":
        return in_brief(asked.lowering, asked.target, units)
    if asked.lowering.arity == 1:
        return in_brief(asked.lowering, asked.target, units[:, None])
    return first_few(
        list(map(quoted if asked.by == "feature" else plain, _unit_names(asked, units) or [])), SHOWN
    )


def _strongest_first(finding: "Finding") -> Ints:
    asked = finding._question
    harm = np.full(len(asked.units), np.inf)  # what had to be kept comes first
    harm[asked.open] = asked.choices.harm
    units = asked.units[finding._units][np.argsort(-harm[finding._units], kind="stable")]
    return units if asked.by == "pair" else units[:, 0]


def _class_name(asked: Question, index: int) -> str:
    name = asked.lowering.model.class_names[index]
    return f"class {name}" if name.isdigit() else plain(name)


def _measure(finding: "Finding") -> str:
    """``3 of 210 features (17 pairs), cost 12; none is cheaper``."""
    asked = finding._question
    text = f"{finding.size:,} of {counted(len(asked.units), asked.noun)}"
    if asked.lowering.arity == 2 and asked.by != "pair":
        text += f" ({counted(len(finding.pairs), 'pair')})"
    text += f", cost {finding.cost:,.6g}" * asked.weighed
    better = "cheaper" if asked.weighed else "smaller"
    if finding.lower_bound >= finding.cost:
        return f"{text}; none is {better}"
    bound = f", and none is {better} than {finding.lower_bound:,.6g}" * (finding.lower_bound > 1)
    return f"{text}; {'minimal' if finding.minimal else 'not proved minimal'}{bound}"


def _late(finding: "Finding") -> list[str]:
    return ["Time ran out, so there may be a better one."] * (not finding.decided)


def _moves(finding: "Finding") -> tuple[Ints, Floats, Floats]:
    """What the counterexample changes, with the old and the new values."""
    assert finding._witness is not None
    return moves(finding._question.problem, finding._witness)


def _changes(finding: "Finding") -> list[str]:
    if finding._witness is None:
        return []
    asked, (rows, old, new) = finding._question, _moves(finding)
    actions = {asked.lowering.zeroing: new == 0, "add": old == 0, "move": (new != 0) & (old != 0)}
    return [
        f"  {action + ': ':9}{in_brief(asked.lowering, asked.target, rows[chosen])}"
        for action, chosen in actions.items()
        if chosen.any()
    ]


def _undecided(asked: Question, what: str) -> str:
    return f"Undecided ({question(asked.lowering)}): found no {what}, and no proof that there is none."


def describe_reason(reason: "Reason") -> str:
    asked = reason._question
    if reason.exists is None:
        return _framed(asked, [_undecided(asked, "such explanation")])
    if not reason:
        changes = _changes(reason)
        cause = (
            "with all else fixed, this change ends the lead"
            if changes
            else "the lead is not above the margin"
        )
        what = "Impossible" if asked.avoided.any() else "No explanation"
        return _framed(asked, [f"{what} ({question(asked.lowering)}): {cause}.", *changes])
    listed = [f"  {_units_in_brief(asked, _strongest_first(reason))}"] * (reason.size > 0)
    return _framed(asked, [f"Kept: {_measure(reason)}", *listed, *_late(reason), proved(asked.lowering)])


def _result(contrast: "Contrast") -> str:
    if contrast.becomes is None or contrast.becomes == contrast.prediction:
        return "keeps its class, but not the margin"
    return f"becomes {_class_name(contrast._question, contrast.becomes)}"


def describe_contrast(contrast: "Contrast") -> str:
    asked = contrast._question
    goal = "ends the lead" if contrast.towards is None else f"makes it {_class_name(asked, contrast.towards)}"
    if contrast.exists is None:
        return _framed(asked, [_undecided(asked, f"change that {goal}")])
    if not contrast:
        allowed = "change of what is not kept" if asked.kept.any() else "change"
        cause = f"no {allowed} within the domain {goal}. {asked.lowering.exclusions()}"
        return _framed(asked, [f"Impossible ({question(asked.lowering)}): {cause}"])
    end = f"Then it {_result(contrast)} ({question(asked.lowering)})."
    if note := asked.lowering.held():
        end += f" {note}"
    return _framed(asked, [f"Change: {_measure(contrast)}", *_changes(contrast), end, *_late(contrast)])


def describe_others(findings: list[Any], enumeration: "Enumeration[Any]") -> str:
    """The first of an enumeration in full, and a line for each of the others."""
    first, *others = findings
    lines = [str(first)]
    for number, other in enumerate(others, 2):
        asked = other._question
        if other._change:
            detail = f"{_units_in_brief(asked, _strongest_first(other))}; {_result(other)}"
        else:
            differences = {"with": other._units & ~first._units, "without": first._units & ~other._units}
            units = asked.units if asked.by == "pair" else asked.units[:, 0]
            detail = "as the first, " + "; ".join(
                f"{word} {_units_in_brief(asked, units[mask])}"
                for word, mask in differences.items()
                if mask.any()
            )
        doubt = ", not proved minimal" * (not other.minimal)
        lines.append(f"{number}. {counted(other.size, asked.noun)}{doubt}: {detail}")
    ending = "There may be more." if enumeration.decided else "Time ran out; there may be more."
    return "\n".join([*lines, "There are no others." if enumeration.complete else ending])


def describe_relevance(roles: "Relevance") -> str:
    asked = roles._question
    if roles.exists is None:
        return _framed(asked, [_undecided(asked, "explanation")])
    if not roles.exists:
        return _framed(asked, [f"No explanation ({question(asked.lowering)}), so nothing is in one."])
    if not roles.asked:
        cause = "nothing asked about can move and reach this target, so it is in no explanation"
        return _framed(asked, [f"Irrelevant ({question(asked.lowering)}): {cause}."])
    subject = counted(roles.asked, asked.noun)
    lines = [f"Roles of {subject} in the minimal explanations ({question(asked.lowering)}):"]
    for role, meaning in ROLES.items():
        if len(units := getattr(roles, role)) or meaning:
            listed = f": {_units_in_brief(asked, units)}" if len(units) else ""
            lines.append(f"  {len(units):,} {role}{f' ({meaning})' * bool(meaning)}{listed}")
    return _framed(asked, lines)


def _heading_record(asked: Question) -> dict[str, Any]:
    lowering, target = asked.lowering, asked.target
    return {
        "target": lowering.graph.ids[target],
        "class": lowering.model.class_names[lowering.predictions[target]],
    }


def finding_record(finding: Any) -> dict[str, Any]:
    asked = finding._question
    lowering = asked.lowering
    record = _heading_record(asked)
    record |= {name: getattr(finding, name) for name in ("exists", "size", "minimal", "decided")}
    figures = {"cost": finding.cost, "lower_bound": finding.lower_bound}
    record |= {name: figure if figure < np.inf else None for name, figure in figures.items()}
    if lowering.arity == 2:
        record["pairs"] = by_name(lowering, asked.target, finding.pairs)
    if asked.by != "pair":
        record["items"] = _unit_names(asked, finding.items)
    if finding._witness is not None:
        rows, *values = _moves(finding)
        changes = zip(by_name(lowering, asked.target, rows) or [], *values, strict=True)
        record["changes"] = [dict(zip(("of", "from", "to"), change, strict=True)) for change in changes]
    if finding._change and finding:
        record["becomes"] = lowering.model.class_names[finding.becomes]
    return record


def relevance_record(roles: "Relevance") -> dict[str, Any]:
    lists = {role: _unit_names(roles._question, getattr(roles, role)) for role in ROLES}
    return _heading_record(roles._question) | {"exists": roles.exists} | lists
