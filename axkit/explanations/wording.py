"""Explanations and verdicts in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.explanations.claims import locate
from axkit.problems.lowering import InputLowering, Lowering, within_limits
from axkit.text import brief, counted, first_few, plain, quoted
from axsolve.fixed_sets import FixedSet
from axsolve.network.distances import nodes_by_distance
from axsolve.problem import rivals_of

if TYPE_CHECKING:
    from axkit.explanations.verification import Verdict

_SHOWN = 4  # names on a line
_NEIGHBOURS_SHOWN = 8  # per hop


def question(lowering: Lowering) -> str:
    """The scope, domain and margin, which every result names."""
    margin = f", margin {lowering.margin:g}" if lowering.margin else ""
    return f"scope {lowering.model.scope}, domain {lowering.domain}{margin}"


def proved(lowering: Lowering) -> str:
    return f"Proved ({question(lowering)}): holds {lowering.guarantee()}"


def worst(lowering: Lowering, margin: float) -> str:
    return f"Worst margin {'' if lowering.exact_margins else 'at least '}{margin:+.3g}"


def model_notes(lowering: Lowering, targets: Ints) -> list[str]:
    """The lines that end a result: the model's caveat, and that it is a student."""
    return [lowering.model.caveat] * bool(lowering.model.caveat) + student_note(lowering, targets)


def student_note(lowering: Lowering, targets: Ints) -> list[str]:
    """For a distilled model, a line that says so and flags the targets where its teacher differs."""
    if (teacher := lowering.model.student_of) is None:
        return []
    note = f"This concerns the distilled student, not its teacher {plain(teacher)}"
    if (differs := lowering.model.teacher_differs(lowering.graph)) is None:
        return [f"{note}, whose predictions on these data are unknown."]
    flagged = [plain(lowering.graph.ids[target]) for target in np.intersect1d(targets, differs)]
    if not flagged:
        return [f"{note}, which agrees here."]
    where = counted(len(flagged), lowering.graph.noun)
    return [f"{note}, which DIFFERS at {where}: {first_few(flagged, _SHOWN)}."]


def _runner_up(lowering: Lowering, target: int) -> tuple[int, int, float]:
    """The closest rival's inequality and class, and the lead over it."""
    logits, prediction = lowering.logits[target], lowering.predictions[target]
    rivals = rivals_of(prediction, len(logits))
    rival = int(np.argmax(logits[rivals]))
    return rival, rivals[rival], max(logits[prediction] - logits[rivals[rival]], 0.0)


def heading(lowering: Lowering, target: int) -> str:
    graph, classes = lowering.graph, brief(lowering.model.class_names)
    _, rival, lead = _runner_up(lowering, target)
    own, other = (
        f"class {name}" if name.lstrip("-").isdigit() else plain(name)
        for name in (classes[lowering.predictions[target]], classes[rival])
    )
    return f"{graph.noun.capitalize()} {plain(graph.ids[target])} -> {own} (leads {other} by {lead:.3g})"


def _signed(effect: float) -> str:
    return f"{effect:+.2f}" if abs(effect) >= 0.01 else f"{effect + 0.0:+.1g}"


def _grouped(groups: Ints, effects: Floats, names: Sequence[str]) -> list[tuple[float, str]]:
    """Each group's total effect and its text, the strongest first."""
    present, slots, counts = np.unique(groups, return_inverse=True, return_counts=True)
    totals = np.bincount(slots, effects, len(present))
    return [
        (
            totals[g],
            f"{quoted(names[present[g]])}{f' x{counts[g]}' * int(counts[g] > 1)} {_signed(totals[g])}",
        )
        for g in np.argsort(-np.abs(totals), kind="stable")
    ]


def describe(lowering: Lowering, target: int, selection: FixedSet, detail: bool = False) -> str:
    """An explanation grouped by feature. The figures are contributions to the lead over the runner-up."""
    lines = [heading(lowering, target)]
    if selection.size < 0:
        lines.append(
            f"No explanation ({question(lowering)}): the lead can fall to the margin even with all fixed."
        )
        return "\n".join(lines + model_notes(lowering, np.array([target])))
    system, variables = lowering.problem(target)
    with within_limits(lowering.graph, target):
        fixed, _ = locate(variables, selection.members())
    kept, value = variables[fixed], system.intervals.value[fixed]
    slopes = system.slopes(_runner_up(lowering, target)[0])
    absent = value == 0
    # A zero contributes nothing; what it guards against is the harm that its change would do.
    effects = slopes[fixed] * np.where(absent, -system.intervals.lowest(slopes, ~fixed)[fixed], value)

    spread = (
        f" ({counted(len(set(kept[:, 1])), 'feature')}, {counted(len(set(kept[:, 0])), 'node')})"
        if lowering.arity == 2 and len(kept)
        else ""
    )
    state = "minimal" if selection.minimal else "not proved minimal"
    if selection.lower_bound == selection.size:
        state = "none is smaller"
    elif selection.lower_bound > 1:
        state += f", and none is smaller than {selection.lower_bound:,}"
    lines.append(f"Kept: {len(kept):,} of {len(variables):,} {lowering.noun}{spread}; {state}")

    names = lowering.graph.feature_names if lowering.arity == 2 else lowering.item_captions(target)
    groups = _grouped(kept[~absent, -1], effects[~absent], names)
    sides = {
        "for": [text for total, text in groups if total >= 0],
        "against": [text for total, text in groups if total < 0],
        "absent": [text for _, text in _grouped(kept[absent, -1], effects[absent], names)],
    }
    lines += [f"  {side + ':':9}{first_few(texts, _SHOWN)}" for side, texts in sides.items() if texts]
    if not len(kept):
        lines.append("  Nothing needs to be fixed: no change within the domain ends the lead.")
    if detail and isinstance(lowering, InputLowering):
        lines += _by_neighbour(lowering, target, kept, effects)
    return "\n".join([*lines, proved(lowering), *model_notes(lowering, np.array([target]))])


def _by_neighbour(lowering: InputLowering, target: int, kept: Ints, effects: Floats) -> Iterator[str]:
    graph = lowering.graph
    totals = np.bincount(kept[:, 0], effects, graph.n_nodes)
    around = nodes_by_distance(lowering.operator, np.array([target]), lowering.model.hops)
    for hop, ring in enumerate(each.indices for each in around):
        if not len(nodes := np.intersect1d(ring, kept[:, 0])):
            continue
        yield f"  hop {hop}: {len(nodes):,} of {counted(len(ring), 'node')}, {_signed(totals[nodes].sum())}"
        for node in nodes[np.argsort(-np.abs(totals[nodes]), kind="stable")][:_NEIGHBOURS_SHOWN]:
            own = kept[:, 0] == node
            features = (
                _grouped(kept[own, 1], effects[own], graph.feature_names) if lowering.arity == 2 else []
            )
            listed = first_few([text for _, text in features], _SHOWN)
            yield f"    {plain(graph.ids[node])} {_signed(totals[node])}{f': {listed}' * bool(listed)}"
        if len(nodes) > _NEIGHBOURS_SHOWN:
            yield f"    and {len(nodes) - _NEIGHBOURS_SHOWN:,} more"


def describe_verdict(lowering: Lowering, verdict: "Verdict", witness: tuple[Ints, Floats] | None) -> str:
    subject = f"The set of {counted(verdict.size, lowering.noun.removesuffix('s'))}"
    lines = [heading(lowering, verdict.target)]
    if verdict.sufficient:
        minimal = {True: " and minimal", False: " but not minimal", None: "; minimality is undecided"}[
            verdict.minimal
        ]
        lines += [
            f"{subject} is sufficient{minimal}. {worst(lowering, verdict.worst_margin)}.",
            proved(lowering),
        ]
    elif witness is None:
        lines.append(
            f"{subject} is undecided ({question(lowering)}): time ran out before a proof or a counterexample."
        )
    else:
        lines.append(
            f"{subject} is NOT sufficient ({question(lowering)}). {worst(lowering, verdict.worst_margin)}."
        )
        lines += _counterexample(lowering, verdict, *witness)
        lines += filter(None, [lowering.held()])
    return "\n".join(lines + model_notes(lowering, np.array([verdict.target])))


def _counterexample(lowering: Lowering, verdict: "Verdict", variables: Ints, witness: Floats) -> list[str]:
    system = lowering.problem(verdict.target).system
    value, slopes = system.intervals.value, system.slopes(_runner_up(lowering, verdict.target)[0])
    # In present+k the witness ends with the pairs that it adds, which were zeros.
    value, slopes = (np.pad(part, (0, len(witness) - len(part))) for part in (value, slopes))
    names = lowering.graph.feature_names if lowering.arity == 2 else lowering.item_captions(verdict.target)
    outcome = "changes the prediction" if verdict.flips else "keeps the prediction but not the margin"
    changed = witness != value
    lines = [f"Counterexample: changing {changed.sum():,} of the other {lowering.noun} {outcome}."]
    actions = {lowering.zeroing: witness == 0, "add": value == 0, "move": (witness != 0) & (value != 0)}
    for action, chosen in actions.items():
        if (moved := changed & chosen).any():
            groups = _grouped(variables[moved, -1], (slopes * (witness - value))[moved], names)
            lines.append(
                f"  {action + ': ':9}{first_few([text.rpartition(' ')[0] for _, text in groups], _SHOWN)}"
            )
    return lines
