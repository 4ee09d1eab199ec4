"""Verdicts in words: one in full, and many as counts."""

from typing import Any

import numpy as np

from axkit.explanations.records.verdicts import VerdictRecord
from axkit.explanations.wording.common import (
    SHOWN,
    asked,
    changes,
    framed,
    grouped,
    model_notes,
    proved,
    question,
    runner_up,
    target_figures,
)
from axkit.explanations.wording.subgraphs import MASKS_SCALE
from axkit.problems.cells import Cell
from axkit.problems.deletions import Deletion
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axkit.text import counted, first_few
from axsolve.numerics.exact import Mask

IN_FULL = 3  # so many verdicts are printed whole
_MINIMALITY = {True: " and minimal", False: " but not minimal", None: "; minimality is undecided"}


def _worst(setting: Setting, margin: float) -> str:
    if margin == -np.inf:
        return "Worst lead unknown"
    return f"Worst lead {'' if setting.finest.linear else 'at least '}{margin:+.3g}"


def describe_verdict(verdict: VerdictRecord) -> str:
    setting = verdict.setting
    subject, within = f"The set of {counted(verdict.size, setting.kind.noun)}", question(setting)
    worst = _worst(setting, verdict.worst_margin)
    if verdict.sufficient:
        lines = [f"{subject} is sufficient{_MINIMALITY[verdict.minimal]}. {worst}.", proved(setting)]
    elif verdict.witness is None:
        lines = [f"{subject} is undecided ({within}): {setting.undecided}."]
    else:
        lines = [
            f"{subject} is NOT sufficient ({within}). {worst}.",
            *_counterexample(verdict, verdict.witness),
        ]
    return framed(setting, verdict.target, lines + [MASKS_SCALE] * verdict.of_mask)


def _counterexample(verdict: VerdictRecord, witness: Witness) -> list[str]:
    setting, kind, target = verdict.setting, witness.kind, verdict.target
    outcome = "changes the prediction" if verdict.flips else "keeps the prediction but not the margin"
    if isinstance(kind, Deletion):
        if not len(gone := witness.moves()[0]):
            return ["The lead is not above the margin even with nothing deleted."]
        first = f"Counterexample: deleting {len(gone):,} of the other {kind.plural} {outcome}."
        return [first, *changes(witness, lambda moved: witness.variables[moved].in_brief())]
    if isinstance(kind, Cell):
        first = f"Counterexample: changing {len(witness.moves()[0]):,} of the other {kind.plural} {outcome}."
        return [first, *changes(witness, lambda moved: witness.variables[moved].in_brief())]
    slopes = setting.finest.problem(target)[0].slopes(runner_up(setting, target)[0])
    moves = witness.new - witness.old
    effects = moves * np.pad(slopes, (0, len(moves) - len(slopes)))  # added pairs are no variables

    def listed(moved: Mask) -> str:
        groups = grouped(witness.variables.rows[moved, -1], effects[moved], kind.captions(target))
        return first_few([name for name, _ in groups], SHOWN)

    first = f"Counterexample: changing {np.count_nonzero(moves):,} of the other {kind.plural} {outcome}."
    return [first, *changes(witness, listed), *filter(None, [kind.held])]


def verdict_figures(verdict: VerdictRecord) -> dict[str, Any]:
    own = {name: getattr(verdict, name) for name in ("size", "sufficient", "minimal", "worst_margin")}
    if not np.isfinite(verdict.worst_margin):  # JSON has no infinity
        own["worst_margin"] = None
    return target_figures(verdict.setting, verdict.target) | own


class Tally:
    """Counts of verdicts as they stream by, with the first few that need attention."""

    def __init__(self, setting: Setting, without: int = 0, *, keep_records: bool = False) -> None:
        self.setting, self.without = setting, without
        self.sufficient = self.minimal = self.refuted = self.undecided = 0
        self.worst_margin, self._of_masks = np.inf, False
        self._targets: list[int] = []
        self._first: list[VerdictRecord] = []
        self._failed: list[VerdictRecord] = []
        self._records: list[dict[str, Any]] | None = [] if keep_records else None

    def add(self, verdict: VerdictRecord) -> VerdictRecord:
        """Count a verdict, and hand it on."""
        self.sufficient += verdict.sufficient is True
        self.refuted += verdict.sufficient is False
        self.undecided += verdict.sufficient is None
        self.minimal += verdict.minimal is True
        self.worst_margin = min(self.worst_margin, verdict.worst_margin)
        self._of_masks |= verdict.of_mask
        self._targets.append(verdict.target)
        if len(self._first) < IN_FULL:
            self._first.append(verdict)
        if not verdict.sufficient and len(self._failed) < IN_FULL:
            self._failed.append(verdict)
        if self._records is not None:
            self._records.append(verdict_figures(verdict))
        return verdict

    def counts(self) -> dict[str, Any]:
        """The question, and the number of verdicts of each sort."""
        counts = {name: getattr(self, name) for name in ("sufficient", "minimal", "refuted", "undecided")}
        return asked(self.setting, self._targets) | counts

    def figures(self) -> dict[str, Any]:
        return self.counts() | {"without_explanation": self.without, "verdicts": self._records}

    def headline(self, verb: str) -> str:
        return (
            f"{verb} {counted(len(self._targets), 'explanation')}: {self.sufficient:,} sufficient "
            f"({self.minimal:,} minimal), {self.refuted:,} refuted, {self.undecided:,} undecided"
        )

    def ending(self) -> list[str]:
        meaning = f"Sufficient ({question(self.setting)}) means: holds {self.setting.guarantee()}"
        notes = model_notes(self.setting, np.array(self._targets, int))
        return [meaning, *[MASKS_SCALE] * self._of_masks, *notes]

    def __str__(self) -> str:
        total = len(self._targets)
        if 0 < total <= IN_FULL and not self.without:
            return "\n\n".join(map(describe_verdict, self._first))
        lines = [f"{describe_verdict(verdict)}\n" for verdict in self._failed]
        lines.append(self.headline("Checked") + f". {_worst(self.setting, self.worst_margin)}" * bool(total))
        if self.without:
            lines.append(f"The file has no explanation for {counted(self.without, self.setting.graph.noun)}.")
        return "\n".join(lines + self.ending())
