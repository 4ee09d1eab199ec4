"""The answers to queries, in words and as figures."""

from typing import Any

import numpy as np

from axkit.explanations.records.answers import FindingRecord, RelevanceRecord
from axkit.explanations.wording.common import MORE_TIME, changes, framed, proved, question, target_figures
from axkit.problems.question import Question
from axkit.text import counted, plain

_MEANINGS = {"necessary": "in every one", "relevant": "in some", "irrelevant": "in none", "undecided": ""}


def _strongest_first(finding: FindingRecord) -> str:
    asked = finding.question
    harm = np.full(len(asked.units), np.inf)  # what had to be kept comes first
    harm[asked.open] = asked.choices.harm
    return asked.units[finding.chosen][np.argsort(-harm[finding.chosen], kind="stable")].in_brief()


def _class_name(asked: Question, index: int) -> str:
    name = asked.setting.model.class_names[index]
    return f"class {name}" if name.isdigit() else plain(name)


def _measure(finding: FindingRecord) -> str:
    """``3 of 210 features (17 pairs), cost 12; none is cheaper``."""
    asked = finding.question
    text = f"{finding.size:,} of {counted(len(asked.units), asked.unit.noun)}"
    if asked.unit is not asked.setting.kind:
        text += f" ({counted(len(finding.members), asked.setting.kind.noun)})"
    text += f", cost {finding.cost:,.6g}" * asked.weighed
    better = "cheaper" if asked.weighed else "smaller"
    if finding.lower_bound >= finding.cost:
        return f"{text}; none is {better}"
    bound = f", and none is {better} than {finding.lower_bound:,.6g}" * (finding.lower_bound > 1)
    return f"{text}; {'minimal' if finding.minimal else 'not proved minimal'}{bound}"


def _late(finding: FindingRecord) -> list[str]:
    return [f"Time ran out, so there may be a better one. {MORE_TIME}"] * (not finding.decided)


def _changes(finding: FindingRecord) -> list[str]:
    witness = finding.witness
    return changes(witness, lambda moved: witness.variables[moved].in_brief()) if witness else []


def _undecided(asked: Question, what: str) -> str:
    return f"Undecided ({question(asked.setting)}): found no {what}, and no proof that there is none."


def describe_reason(reason: FindingRecord) -> str:
    asked = reason.question
    if reason.exists is None:
        return framed(asked.setting, asked.target, [_undecided(asked, "such explanation")])
    if not reason:
        listed = _changes(reason)
        cause = (
            "with all else fixed, this change ends the lead" if listed else "the lead is not above the margin"
        )
        what = "Impossible" if asked.avoided.any() else "No explanation"
        return framed(asked.setting, asked.target, [f"{what} ({question(asked.setting)}): {cause}.", *listed])
    listed = [f"  {_strongest_first(reason)}"] * (reason.size > 0)
    return framed(
        asked.setting,
        asked.target,
        [f"Kept: {_measure(reason)}", *listed, *_late(reason), proved(asked.setting)],
    )


def _result(contrast: FindingRecord) -> str:
    if contrast.becomes is None or contrast.becomes == contrast.prediction:
        return "keeps its class, but not the margin"
    return f"becomes {_class_name(contrast.question, contrast.becomes)}"


def describe_contrast(contrast: FindingRecord) -> str:
    asked = contrast.question
    goal = "ends the lead" if contrast.towards is None else f"makes it {_class_name(asked, contrast.towards)}"
    if contrast.exists is None:
        return framed(asked.setting, asked.target, [_undecided(asked, f"change that {goal}")])
    if not contrast:
        allowed = "change of what is not kept" if asked.kept.any() else "change"
        cause = f"no {allowed} within the domain {goal}. {asked.setting.exclusions()}"
        return framed(asked.setting, asked.target, [f"Impossible ({question(asked.setting)}): {cause}"])
    end = f"Then it {_result(contrast)} ({question(asked.setting)})."
    if note := asked.setting.kind.held:
        end += f" {note}"
    return framed(
        asked.setting,
        asked.target,
        [f"Change: {_measure(contrast)}", *_changes(contrast), end, *_late(contrast)],
    )


def describe_others(findings: list[FindingRecord], complete: bool, decided: bool) -> str:
    """The first of an enumeration in full, and a line for each of the others."""
    first, *others = findings
    lines = [(describe_contrast if first.is_change else describe_reason)(first)]
    for number, other in enumerate(others, 2):
        asked = other.question
        if other.is_change:
            detail = f"{_strongest_first(other)}; {_result(other)}"
        else:
            differences = {"with": other.chosen & ~first.chosen, "without": first.chosen & ~other.chosen}
            detail = "as the first, " + "; ".join(
                f"{word} {asked.units[mask].in_brief()}" for word, mask in differences.items() if mask.any()
            )
        doubt = ", not proved minimal" * (not other.minimal)
        lines.append(f"{number}. {counted(other.size, asked.unit.noun)}{doubt}: {detail}")
    ending = "There may be more." if decided else f"Time ran out; there may be more. {MORE_TIME}"
    return "\n".join([*lines, "There are no others." if complete else ending])


def describe_relevance(roles: RelevanceRecord) -> str:
    asked = roles.question
    if roles.exists is None:
        return framed(asked.setting, asked.target, [_undecided(asked, "explanation")])
    if not roles.exists:
        return framed(
            asked.setting,
            asked.target,
            [f"No explanation ({question(asked.setting)}), so nothing is in one."],
        )
    if not roles.asked:
        cause = "nothing asked about can move and reach this target, so it is in no explanation"
        return framed(asked.setting, asked.target, [f"Irrelevant ({question(asked.setting)}): {cause}."])
    subject = counted(roles.asked, asked.unit.noun)
    lines = [f"Roles of {subject} in the minimal explanations ({question(asked.setting)}):"]
    for role, meaning in _MEANINGS.items():
        if len(units := roles.roles[role]) or meaning:
            listed = f": {units.in_brief()}" if len(units) else ""
            lines.append(f"  {len(units):,} {role}{f' ({meaning})' * bool(meaning)}{listed}")
    return framed(asked.setting, asked.target, lines)


def finding_figures(finding: FindingRecord) -> dict[str, Any]:
    setting = finding.setting
    figures = target_figures(setting, finding.target)
    figures |= {name: getattr(finding, name) for name in ("exists", "size", "minimal", "decided")}
    costs = {"cost": finding.cost, "lower_bound": finding.lower_bound}
    figures |= {name: cost if cost < np.inf else None for name, cost in costs.items()}
    figures |= {attribute: each.named() for attribute, each in finding.listed.items()}
    if finding.witness:
        moved, *values = finding.witness.moves()
        moves = zip(moved.named(), *values, strict=True)
        figures["changes"] = [dict(zip(("of", "from", "to"), move, strict=True)) for move in moves]
    if finding.becomes is not None:
        figures["becomes"] = setting.model.class_names[finding.becomes]
    return figures


def relevance_figures(roles: RelevanceRecord) -> dict[str, Any]:
    lists = {role: units.named() for role, units in roles.roles.items()}
    return target_figures(roles.setting, roles.target) | {"exists": roles.exists} | lists
