"""Kept edges or nodes in words."""

import numpy as np

from axkit.arrays import Ints
from axkit.explanations.wording.cells import telling_values
from axkit.problems.deletions import Deletion
from axkit.problems.setting import Setting
from axkit.text import counted

MASKS_SCALE = (
    "This concerns deletion, which also changes degrees, means and attention; PyG's masks only scale."
)
_LISTED = 12  # lines, unless all are asked for


def kept_lines(setting: Setting, kind: Deletion, target: int, kept: Ints, detail: bool) -> list[str]:
    """A line for each of the kept, in the order given, or why none is needed."""
    if len(kept):
        shown = kept if detail or len(kept) <= _LISTED + 1 else kept[:_LISTED]
        rest = [f"and {len(kept) - len(shown):,} more"] * (len(shown) < len(kept))
        values, lines = telling_values(setting, target), kind.lines(target, shown)
        width = max(map(len, lines))
        for at, other in enumerate(np.where(shown[:, 0] == target, shown[:, -1], shown[:, 0]).tolist()):
            if other in values:
                lines[at] = f"{lines[at]:{width}}   ({values[other]})"
        return [f"  {line}" for line in lines + rest]
    nothing = "No edge is needed" if kind.plural == "edges" else "No other node is needed"
    if (budget := setting.domain.budget) is None:
        return [f"  {nothing}: the node's own features decide."]
    return [f"  {nothing}: deleting up to {counted(budget, kind.noun)} cannot end the lead."]
