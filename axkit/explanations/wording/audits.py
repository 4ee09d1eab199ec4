"""Audits in words and as plain data."""

from typing import Any

import numpy as np

from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.explanations.records.verdicts import AuditRecord
from axkit.explanations.wording.common import MORE_TIME
from axkit.explanations.wording.verdicts import IN_FULL, Tally, describe_verdict, verdict_figures
from axkit.text import counted


def describe_audit(audit: AuditRecord) -> str:
    verdict, setting = audit.verdict, audit.verdict.setting
    noun = setting.kind.noun
    lines = [describe_verdict(verdict)]
    if audit.prefix is None:
        lines.append(
            f"Prefix: the whole ranking is not {f'{setting.shown} ' * (not audit.decided)}sufficient."
        )
    else:
        lines.append(f"Prefix: sufficient from the best {counted(audit.prefix, noun)} on.")
    if audit.repair is None or audit.trim is None:
        cause = "the lead can fall to the margin even with all fixed" if audit.decided else "none was found"
        lines.append(f"No repair: {cause}.")
    else:
        for step, rows in (("Repair: add", audit.repair), ("Trim: drop", audit.trim)):
            listed = f": {setting.variables(verdict.target, rows).in_brief()}" if len(rows) else "."
            lines.append(f"{step} {counted(len(rows), noun) if len(rows) else 'nothing'}{listed}")
        size = verdict.size + len(audit.repair) - len(audit.trim)
        lines.append(f"That leaves {counted(size, noun)}, {setting.shown} sufficient.")
    if not audit.decided:
        lines.append(f"Time ran out, so these figures may not be the best. {MORE_TIME}")
    return "\n".join(lines)


def _tally(audits: list[AuditRecord], repaired: ExplanationsRecord) -> Tally:
    assert repaired.setting is not None
    tally = Tally(repaired.setting)
    for audit in audits:
        tally.add(audit.verdict)
    return tally


def summarise_audits(audits: list[AuditRecord], repaired: ExplanationsRecord) -> str:
    if 0 < len(audits) <= IN_FULL:
        return "\n\n".join(map(describe_audit, audits))
    tally = _tally(audits, repaired)
    plural, noun = tally.setting.kind.plural, tally.setting.graph.noun
    lines = [tally.headline("Audited"), f"{'In ' + plural:28}{'median':>10}{'mean':>10}{noun + 's':>8}"]
    columns = {
        "claimed": [each.verdict.size for each in audits],
        "shortest sufficient prefix": [each.prefix for each in audits if each.prefix is not None],
        "repair (to add)": [len(each.repair) for each in audits if each.repair is not None],
        "trim (to drop)": [len(each.trim) for each in audits if each.trim is not None],
        "after both": repaired.sizes.tolist(),
    }
    for name, sizes in columns.items():
        middle = f"{np.median(sizes):>10,g}{np.mean(sizes):>10,.1f}" if sizes else f"{'-':>10}" * 2
        lines.append(f"  {name:26}{middle}{len(sizes):>8,}")
    if late := sum(not each.decided for each in audits):
        lines.append(f"Time ran out at {counted(late, noun)}, whose figures may not be the best. {MORE_TIME}")
    return "\n".join(lines + tally.ending())


def audit_figures(audits: list[AuditRecord], repaired: ExplanationsRecord) -> dict[str, Any]:
    def figures(audit: AuditRecord) -> dict[str, Any]:
        verdict = audit.verdict
        steps = {
            step: None if rows is None else verdict.setting.variables(verdict.target, rows).named()
            for step, rows in (("repair", audit.repair), ("trim", audit.trim))
        }
        return verdict_figures(verdict) | {"prefix": audit.prefix, **steps, "decided": audit.decided}

    return _tally(audits, repaired).counts() | {
        "repaired": len(repaired),
        "verdicts": list(map(figures, audits)),
    }
