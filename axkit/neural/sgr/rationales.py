"""SGR's own rationales as a file of claims, and how often they suffice."""

from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.collection import GraphCollection
from axkit.data.tables.csv_files import write_table
from axkit.explanations.files.tables import graph_key
from axkit.explanations.wording.common import asked, model_notes, question
from axkit.files import PathLike
from axkit.problems.posing import pose
from axkit.problems.running import Values, one_by_one
from axkit.problems.setting import Setting
from axkit.text import counted
from axsolve.numerics.clock import deadline_after


def _suffices(setting: Setting, target: int, nodes: Ints, seconds: float) -> Values:
    problem, variables = setting.problem(target)
    return {
        "sufficient": problem.check(variables.locate(nodes[:, None])[0], deadline_after(seconds)).sufficient
    }


def write_rationales(
    model: Any, chosen: GraphCollection, output: PathLike, seconds: float
) -> tuple[str, dict[str, Any]]:
    """Write each graph's nodes, the highest score first, and check them. Both in words and as JSON."""
    rows: list[tuple[str, object, None, str | None, str]] = []
    rationales = model.rationales(chosen)
    for target, (scores, kept) in enumerate(zip(model.node_scores(chosen), rationales, strict=True)):
        id_, key = chosen.ids[target], graph_key(chosen, target)
        rows += [(id_, node, None, f"{scores[node]:.6g}", key) for node in kept]
        if not len(kept):
            rows.append((id_, None, None, None, key))
    write_table(output, ["target", "node", "feature", "score", "graph_key"], rows)
    setting, targets, size = (
        pose(model, chosen, "nodes"),
        chosen.targets(),
        np.mean(list(map(len, rationales))),
    )
    results = one_by_one(
        setting,
        _suffices,
        targets,
        lambda target: {"nodes": rationales[target]},
        "Verifying",
        seconds=seconds,
    )
    answers = [found.get("sufficient") for _, found in results]
    counts = dict(
        zip(("sufficient", "refuted", "undecided"), map(answers.count, (True, False, None)), strict=True)
    )
    proved, refuted, undecided = (f"{count:,} ({count / len(chosen):.0%})" for count in counts.values())
    lines = [
        f"Wrote {counted(len(chosen), 'rationale')} to {output}: the {model.alpha * 100:g}% of nodes with "
        f"the highest scores, {size:,.1f} a graph.",
        f"Of these, {proved} are {setting.shown} sufficient, {refuted} refuted and {undecided} undecided.",
        f"Sufficient ({question(setting)}) means: holds {setting.guarantee()}",
        *["axkit verify --domain nodes shows the counterexamples."] * bool(counts["refuted"]),
        *model_notes(setting, targets),
    ]
    figures = {"graphs": len(chosen), "alpha": model.alpha, "mean_size": size, "caveat": model.caveat}
    return "\n".join(lines), figures | asked(setting, targets) | counts
