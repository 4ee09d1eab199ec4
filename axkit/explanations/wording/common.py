"""The lines and figures that all results share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.explanations.wording.cells import by_node
from axkit.problems.cells import Cell
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axkit.text import brief, counted, first_few, plain, quoted
from axsolve.numerics.exact import Mask
from axsolve.problem import rivals_of

SHOWN = 4  # names on a line
MORE_TIME = "Allow more seconds with --time-limit, or time_limit=."


def question(setting: Setting) -> str:
    """The scope, domain and margin, which every result names."""
    margin = f", margin {setting.margin:g}" if setting.margin else ""
    return f"scope {setting.scope}, domain {setting.domain}{margin}"


def proved(setting: Setting) -> str:
    return f"{setting.knows.capitalize()} ({question(setting)}): holds {setting.guarantee()}"


def model_notes(setting: Setting, targets: Ints) -> list[str]:
    """The lines that end a result: the model's caveat, and that it is a student."""
    return [setting.model.caveat] * bool(setting.model.caveat) + student_note(setting, targets)


def student_note(setting: Setting, targets: Ints) -> list[str]:
    """For a distilled model, a line that says so and flags the targets where its teacher differs."""
    if (teacher := setting.model.student_of) is None:
        return []
    note = f"This concerns the distilled student, not its teacher {plain(teacher)}"
    if (differs := setting.model.teacher_differs(setting.graph)) is None:
        return [f"{note}, whose predictions on these data are unknown."]
    flagged = [plain(setting.graph.ids[target]) for target in np.intersect1d(targets, differs)]
    if not flagged:
        return [f"{note}, which agrees here."]
    where = counted(len(flagged), setting.graph.noun)
    return [f"{note}, which DIFFERS at {where}: {first_few(flagged, SHOWN)}."]


def runner_up(setting: Setting, target: int) -> tuple[int, int, float]:
    """The closest rival's inequality and class, and the lead over it."""
    logits, prediction = setting.logits[target], setting.predictions[target]
    rivals = rivals_of(prediction, len(logits))
    rival = int(np.argmax(logits[rivals]))
    return rival, rivals[rival], max(logits[prediction] - logits[rivals[rival]], 0.0)


def heading(setting: Setting, target: int) -> str:
    graph, classes = setting.graph, brief(setting.model.class_names)
    _, rival, lead = runner_up(setting, target)
    own, other = (
        f"class {name}" if name.lstrip("-").isdigit() else plain(name)
        for name in (classes[setting.predictions[target]], classes[rival])
    )
    return f"{graph.noun.capitalize()} {plain(graph.ids[target])} -> {own} (leads {other} by {lead:.3g})"


def signed(effect: float) -> str:
    return f"{effect:+.2f}" if abs(effect) >= 0.01 else f"{effect + 0.0:+.1g}"


def grouped(groups: Ints, effects: Floats, names: Sequence[str]) -> list[tuple[str, float]]:
    """Each group's name and count, and its total effect, the strongest first."""
    present, slots, counts = np.unique(groups, return_inverse=True, return_counts=True)
    totals = np.bincount(slots, effects, len(present))
    order = np.argsort(-np.abs(totals), kind="stable")
    return [(quoted(names[present[g]]) + f" x{counts[g]}" * int(counts[g] > 1), totals[g]) for g in order]


def framed(setting: Setting, target: int, lines: list[str]) -> str:
    """One target's result, between its heading and the model's notes."""
    return "\n".join([heading(setting, target), *lines, *model_notes(setting, np.array([target]))])


def labelled(label: str, text: str) -> str:
    return f"  {label + ': ':9}{text}"


def changes(witness: Witness, listed: Callable[[Mask], str]) -> list[str]:
    """A line for each thing that a witness does, with the variables that it does it to."""
    if isinstance(kind := witness.kind, Cell):
        moved = witness.new != witness.old
        rows, values = witness.variables.rows[moved], witness.new[moved]
        target = witness.variables.target
        return by_node(kind, target, rows, np.ones(len(rows)), lambda at: kind.changes(rows[at], values[at]))
    return [labelled(verb, listed(moved)) for verb, moved in witness.actions()]


def target_figures(setting: Setting, target: int) -> dict[str, Any]:
    return {
        "target": setting.graph.ids[target],
        "class": setting.model.class_names[setting.predictions[target]],
    }


def asked(setting: Setting, targets: Any) -> dict[str, Any]:
    figures = {"scope": setting.scope, "domain": str(setting.domain), "margin": setting.margin}
    figures["guarantee"] = f"A sufficient set holds {setting.guarantee()}"
    figures["known"] = setting.knows
    if setting.domain.budget is not None:
        figures |= {"domain": setting.domain.name, "budget": setting.domain.budget}
    if setting.model.caveat:
        figures["caveat"] = setting.model.caveat
    if setting.model.student_of:
        differs = setting.model.teacher_differs(setting.graph)
        flagged = (
            None if differs is None else [setting.graph.ids[t] for t in np.intersect1d(targets, differs)]
        )
        figures |= {"student_of": setting.model.student_of, "teacher_differs": flagged}
    return figures
