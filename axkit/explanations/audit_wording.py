"""Audits in words and as plain data."""

from typing import TYPE_CHECKING, Any

import numpy as np

from axkit.explanations.listing import by_name, in_brief
from axkit.explanations.summaries import asked
from axkit.explanations.wording import model_notes, question
from axkit.problems.lowering import Lowering
from axkit.text import counted

if TYPE_CHECKING:
    from axkit.explanations.auditing import Audit, Audits

_SHOWN = 3  # audits in full


def describe_audit(lowering: Lowering, audit: "Audit") -> str:
    verdict, noun = audit.verdict, lowering.noun.removesuffix("s")
    lines = [str(verdict)]
    if audit.prefix is None:
        lines.append(f"Prefix: the whole ranking is not {'proved ' * (not audit.decided)}sufficient.")
    else:
        lines.append(f"Prefix: sufficient from the best {counted(audit.prefix, noun)} on.")
    if audit.repair is None or audit.trim is None:
        cause = "the lead can fall to the margin even with all fixed" if audit.decided else "none was found"
        lines.append(f"No repair: {cause}.")
    else:
        for step, rows in (("Repair: add", audit.repair), ("Trim: drop", audit.trim)):
            listed = f": {in_brief(lowering, verdict.target, rows)}" if len(rows) else "."
            lines.append(f"{step} {counted(len(rows), noun) if len(rows) else 'nothing'}{listed}")
        size = verdict.size + len(audit.repair) - len(audit.trim)
        lines.append(f"That leaves {counted(size, noun)}, proved sufficient.")
    if not audit.decided:
        lines.append("Time ran out, so these figures may not be the best.")
    return "\n".join(lines)


def _counts(audits: "Audits") -> dict[str, int]:
    answers = [each.verdict.sufficient for each in audits]
    return {
        "sufficient": answers.count(True),
        "minimal": sum(each.verdict.minimal is True for each in audits),
        "refuted": answers.count(False),
        "undecided": answers.count(None),
        "repaired": len(audits.repaired),
    }


def summarise_audits(audits: "Audits") -> str:
    if 0 < len(audits) <= _SHOWN:
        return "\n\n".join(map(str, audits))
    lowering, counts = audits.repaired.lowering, _counts(audits)
    assert lowering is not None
    lines = [
        f"Audited {counted(len(audits), 'explanation')}: {counts['sufficient']:,} sufficient "
        f"({counts['minimal']:,} minimal), {counts['refuted']:,} refuted, {counts['undecided']:,} undecided",
        f"{'In ' + lowering.noun:28}{'median':>10}{'mean':>10}{lowering.graph.noun + 's':>8}",
    ]
    columns = {
        "claimed": [each.verdict.size for each in audits],
        "shortest sufficient prefix": [each.prefix for each in audits if each.prefix is not None],
        "repair (to add)": [len(each.repair) for each in audits if each.repair is not None],
        "trim (to drop)": [len(each.trim) for each in audits if each.trim is not None],
        "after both": audits.repaired.sizes.tolist(),
    }
    for name, sizes in columns.items():
        middle = f"{np.median(sizes):>10,g}{np.mean(sizes):>10,.1f}" if sizes else f"{'-':>10}" * 2
        lines.append(f"  {name:26}{middle}{len(sizes):>8,}")
    if late := sum(not each.decided for each in audits):
        lines.append(
            f"Time ran out at {counted(late, lowering.graph.noun)}, whose figures may not be the best."
        )
    lines.append(f"Sufficient ({question(lowering)}) means: holds {lowering.guarantee()}")
    return "\n".join(lines + model_notes(lowering, np.array([each.verdict.target for each in audits], int)))


def audit_figures(audits: "Audits") -> dict[str, Any]:
    lowering = audits.repaired.lowering
    assert lowering is not None

    def record(audit: "Audit") -> dict[str, Any]:
        verdict = audit.verdict
        return {
            "target": lowering.graph.ids[verdict.target],
            "class": lowering.model.class_names[verdict.prediction],
            **{name: getattr(verdict, name) for name in ("size", "sufficient", "minimal", "worst_margin")},
            "prefix": audit.prefix,
            "repair": by_name(lowering, verdict.target, audit.repair),
            "trim": by_name(lowering, verdict.target, audit.trim),
            "decided": audit.decided,
        }

    targets = [each.verdict.target for each in audits]
    return asked(lowering, targets) | _counts(audits) | {"verdicts": list(map(record, audits))}
