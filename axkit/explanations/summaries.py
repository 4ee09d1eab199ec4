"""Many explanations or verdicts at a glance, as text and as plain data."""

from typing import Any

import numpy as np

from axkit.explanations.explanations import Explanations
from axkit.explanations.verification import Verdict
from axkit.explanations.wording import model_notes, proved, question, worst
from axkit.problems.lowering import Lowering
from axkit.text import counted, first_few, plain

_VERDICTS_SHOWN = 3


def asked(lowering: Lowering, targets: Any) -> dict[str, Any]:
    figures = {"scope": lowering.model.scope, "domain": str(lowering.domain), "margin": lowering.margin}
    figures["guarantee"] = f"A sufficient set holds {lowering.guarantee()}"
    if lowering.model.caveat:
        figures["caveat"] = lowering.model.caveat
    if lowering.model.student_of:
        differs = lowering.model.teacher_differs(lowering.graph)
        flagged = (
            None if differs is None else [lowering.graph.ids[t] for t in np.intersect1d(targets, differs)]
        )
        figures |= {"student_of": lowering.model.student_of, "teacher_differs": flagged}
    return figures


def explanation_figures(explanations: Explanations) -> dict[str, Any]:
    assert explanations.lowering is not None
    found = explanations.sizes >= 0
    sizes = explanations.sizes[found]
    return asked(explanations.lowering, explanations.targets) | {
        "method": explanations.method,
        "explained": len(sizes),
        "without_explanation": int(np.sum(~found)),
        "proved_minimal": int(explanations.minimal.sum()),
        "proved_smallest": int(np.sum(explanations.lower_bounds[found] == sizes)),
        "median_size": float(np.median(sizes)) if len(sizes) else None,
        "mean_size": float(sizes.mean()) if len(sizes) else None,
        "largest_size": int(sizes.max(initial=0)),
    }


def summarise_explanations(explanations: Explanations) -> str:
    lowering, figures = explanations.lowering, explanation_figures(explanations)
    assert lowering is not None
    graph = lowering.graph
    lines = [
        f"Explained {counted(figures['explained'], graph.noun)}; {figures['proved_minimal']:,} proved minimal"
    ]
    if figures["explained"]:
        lines.append(
            f"Size in {lowering.noun}: median {figures['median_size']:,g}, mean {figures['mean_size']:,.1f}, "
            f"largest {figures['largest_size']:,}"
        )
    if explanations.method != lowering.method:
        gap = (explanations.sizes - explanations.lower_bounds)[explanations.sizes >= 0]
        rest = f"; the others are at most {gap.max(initial=0):,} above their lower bounds" * bool(gap.any())
        lines.append(f"Proved smallest: {figures['proved_smallest']:,}{rest}")
    if without := [plain(graph.ids[target]) for target in explanations.targets[explanations.sizes < 0]]:
        lines.append(
            f"No explanation for {counted(len(without), graph.noun)}, whose lead can fall to the margin even "
            f"with all fixed: {first_few(without, 5)}"
        )
    lines.append(proved(lowering) if figures["explained"] else f"Asked in {question(lowering)}.")
    return "\n".join(lines + model_notes(lowering, explanations.targets))


class Tally:
    """Counts of verdicts as they stream by, with the first few that need attention."""

    def __init__(self, lowering: Lowering, without: int = 0, *, keep_records: bool = False) -> None:
        self.lowering, self.without = lowering, without
        self.sufficient = self.minimal = self.refuted = self.undecided = 0
        self.worst_margin = np.inf
        self._targets: list[int] = []
        self._first: list[Verdict] = []
        self._failed: list[Verdict] = []
        self._records: list[dict[str, Any]] | None = [] if keep_records else None

    def add(self, verdict: Verdict) -> Verdict:
        """Count a verdict, and hand it on."""
        self.sufficient += verdict.sufficient is True
        self.refuted += verdict.sufficient is False
        self.undecided += verdict.sufficient is None
        self.minimal += verdict.minimal is True
        self.worst_margin = min(self.worst_margin, verdict.worst_margin)
        self._targets.append(verdict.target)
        if len(self._first) < _VERDICTS_SHOWN:
            self._first.append(verdict)
        if not verdict.sufficient and len(self._failed) < _VERDICTS_SHOWN:
            self._failed.append(verdict)
        if self._records is not None:
            self._records.append(
                {
                    "target": self.lowering.graph.ids[verdict.target],
                    "class": self.lowering.model.class_names[verdict.prediction],
                    **{
                        name: getattr(verdict, name)
                        for name in ("size", "sufficient", "minimal", "worst_margin")
                    },
                }
            )
        return verdict

    def figures(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("sufficient", "minimal", "refuted", "undecided")}
        return (
            asked(self.lowering, self._targets)
            | counts
            | {"without_explanation": self.without, "verdicts": self._records}
        )

    def __str__(self) -> str:
        total = len(self._targets)
        if 0 < total <= _VERDICTS_SHOWN and not self.without:
            return "\n\n".join(map(str, self._first))
        lines = [f"{verdict}\n" for verdict in self._failed]
        lines.append(
            f"Checked {counted(total, 'explanation')}: {self.sufficient:,} sufficient "
            f"({self.minimal:,} minimal), {self.refuted:,} refuted, {self.undecided:,} undecided"
            + f". {worst(self.lowering, self.worst_margin)}"
            * bool(total)
        )
        if self.without:
            lines.append(
                f"The file has no explanation for {counted(self.without, self.lowering.graph.noun)}."
            )
        lines.append(f"Sufficient ({question(self.lowering)}) means: holds {self.lowering.guarantee()}")
        return "\n".join(lines + model_notes(self.lowering, np.array(self._targets, int)))
