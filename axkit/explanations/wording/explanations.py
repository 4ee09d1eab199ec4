"""Explanations in words: one in full, and many at a glance."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.explanations.wording.cells import by_node
from axkit.explanations.wording.common import (
    MORE_TIME,
    SHOWN,
    asked,
    framed,
    grouped,
    labelled,
    model_notes,
    proved,
    question,
    runner_up,
    signed,
    target_figures,
)
from axkit.explanations.wording.subgraphs import kept_lines
from axkit.explanations.wording.whole_graphs import class_lines, graph_lines
from axkit.problems.cells import Cell
from axkit.problems.deletions import Deletion
from axkit.problems.setting import UNKNOWN, Setting
from axkit.text import counted, first_few, plain
from axsolve.fixed_sets import FixedSet

_NEIGHBOURS_SHOWN = 8  # per hop


def _with_effects(groups: list[tuple[str, float]]) -> str:
    return first_few([f"{name} {signed(total)}" for name, total in groups], SHOWN)


def _state(setting: Setting, found: FixedSet) -> str:
    if found.lower_bound == found.size:
        return "none is smaller"
    bound = f", and none is smaller than {found.lower_bound:,}" * (found.lower_bound > 1)
    return ("minimal" if found.minimal else f"not {setting.shown} minimal") + bound


def describe(setting: Setting, target: int, found: FixedSet, detail: bool = False) -> str:
    """An explanation grouped by feature. The figures are contributions to the lead over the runner-up."""
    if found.lower_bound == UNKNOWN:
        return framed(setting, target, [f"Undecided ({question(setting)}): {setting.undecided}."])
    if found.size < 0:
        cause = "the lead can fall to the margin even with all fixed"
        return framed(setting, target, [f"No explanation ({question(setting)}): {cause}."])
    kind, (problem, variables) = setting.kind, setting.problem(target)
    with setting.within_limits(target):
        fixed, _ = variables.locate(found.members())
    kept, value = variables.rows[fixed], problem.intervals.value[fixed]
    searched = not found.minimal and setting.knows == Setting.knows
    ending = [proved(setting), *[f"A longer search may find less. {MORE_TIME}"] * searched]
    lines = [f"Kept: {len(kept):,} of {len(variables):,} {kind.plural}{kind.spread(kept)}; "]
    if isinstance(kind, Deletion):
        lines[0] += _state(setting, found) if found.size > 1 or not found.minimal else "minimal"
        if setting.graph.noun == "graph":
            lines += graph_lines(setting, kind, target, kept, len(variables), found.minimal)
        else:
            lines += kept_lines(setting, kind, target, kept, detail)
        return framed(setting, target, lines + ending)
    lines[0] += _state(setting, found)
    if setting.finest is not setting:  # whole features are told by what their pairs do
        kind, (problem, variables) = setting.finest.kind, setting.finest.problem(target)
        fixed = np.isin(variables.rows[:, 1], kept)
        kept, value = variables.rows[fixed], problem.intervals.value[fixed]
    slopes = problem.slopes(runner_up(setting, target)[0])
    if isinstance(kind, Cell) and len(kept):
        lines += by_node(kind, target, kept, slopes[fixed], lambda at: kind.says(kept[at]), detail)
        return framed(setting, target, lines + ending)
    absent = value == 0
    # A zero contributes nothing; what it guards against is the harm that its change would do.
    effects = slopes[fixed] * np.where(absent, -problem.intervals.lowest(slopes, ~fixed)[fixed], value)

    groups, zeros = (grouped(kept[own, -1], effects[own], kind.captions(target)) for own in (~absent, absent))
    sides = {
        "for": [group for group in groups if group[1] >= 0],
        "against": [group for group in groups if group[1] < 0],
        "absent": zeros,
    }
    lines += [labelled(side, _with_effects(own)) for side, own in sides.items() if own]
    if not len(kept):
        lines.append("  Nothing needs to be fixed: no change within the domain ends the lead.")
    if detail:
        lines += _by_neighbour(setting, target, kept, effects)
    return framed(setting, target, lines + ending)


def _by_neighbour(setting: Setting, target: int, kept: Ints, effects: Floats) -> Iterator[str]:
    graph, totals = setting.graph, np.bincount(kept[:, 0], effects)
    for hop, ring in enumerate(setting.nodes_by_distance(target)):
        if not len(nodes := np.intersect1d(ring, kept[:, 0])):
            continue
        yield f"  hop {hop}: {len(nodes):,} of {counted(len(ring), 'node')}, {signed(totals[nodes].sum())}"
        for node in nodes[np.argsort(-np.abs(totals[nodes]), kind="stable")][:_NEIGHBOURS_SHOWN]:
            own = kept[:, 0] == node
            line = f"    {plain(graph.ids[node])} {signed(totals[node])}"
            if "feature" in setting.kind.columns:
                line += f": {_with_effects(grouped(kept[own, -1], effects[own], graph.feature_names))}"
            yield line
        if len(nodes) > _NEIGHBOURS_SHOWN:
            yield f"    and {len(nodes) - _NEIGHBOURS_SHOWN:,} more"


def explanation_figures(explanations: ExplanationsRecord) -> dict[str, Any]:
    assert explanations.setting is not None
    found = explanations.sizes >= 0
    sizes = explanations.sizes[found]
    return asked(explanations.setting, explanations.targets) | {
        "method": explanations.method,
        "explained": len(sizes),
        "without_explanation": int(np.sum(~found & ~explanations.undecided)),
        "undecided": int(explanations.undecided.sum()),
        "proved_minimal": int(explanations.minimal.sum()),
        "proved_smallest": int(np.sum(explanations.lower_bounds[found] == sizes)),
        "median_size": float(np.median(sizes)) if len(sizes) else None,
        "mean_size": float(sizes.mean()) if len(sizes) else None,
        "largest_size": int(sizes.max(initial=0)),
    }


def each_figures(explanations: ExplanationsRecord, *, with_members: bool) -> Iterator[dict[str, Any]]:
    """The figures of each explanation. Without their members, no set is read."""
    setting = explanations.setting
    assert setting is not None
    sets = (found for _, found in explanations.sets())
    columns = (
        getattr(explanations, name).tolist() for name in ("targets", "sizes", "minimal", "lower_bounds")
    )
    for target, size, minimal, bound in zip(*columns, strict=True):
        figures = {"size": size, "minimal": size >= 0 and (minimal or None), "lower_bound": bound}
        if bound == UNKNOWN:
            figures |= {"minimal": None, "lower_bound": 0}
        if with_members:
            with setting.within_limits(target):
                figures[setting.kind.attribute] = setting.variables(target, next(sets).members()).named()
        yield target_figures(setting, target) | figures


def summarise_explanations(explanations: ExplanationsRecord) -> str:
    setting, figures = explanations.setting, explanation_figures(explanations)
    assert setting is not None
    graph = setting.graph
    minimal = f"{figures['proved_minimal']:,} {setting.shown} minimal"
    lines = [f"Explained {counted(figures['explained'], graph.noun)}; {minimal}"]
    if figures["explained"]:
        lines.append(
            f"Size in {setting.kind.plural}: median {figures['median_size']:,g}, "
            f"mean {figures['mean_size']:,.1f}, largest {figures['largest_size']:,}"
        )
    if isinstance(setting.kind, Deletion) and graph.noun == "graph":
        lines += class_lines(explanations)
    elif isinstance(setting.kind, Deletion) and (empty := int(np.sum(explanations.sizes == 0))):
        cause = (
            "their own features decide"
            if setting.domain.budget is None
            else "no allowed deletion ends the lead"
        )
        lines.append(f"No {setting.kind.noun} is needed at {counted(empty, graph.noun)}: {cause}")
    if explanations.method != setting.method:
        gap = (explanations.sizes - explanations.lower_bounds)[explanations.sizes >= 0]
        rest = f"; the others are at most {gap.max(initial=0):,} above their lower bounds" * bool(gap.any())
        lines.append(f"{setting.shown.capitalize()} smallest: {figures['proved_smallest']:,}{rest}")
    if unknown := [plain(graph.ids[target]) for target in explanations.targets[explanations.undecided]]:
        where = counted(len(unknown), graph.noun)
        lines.append(f"Undecided at {where}, as {setting.undecided}: {first_few(unknown, 5)}")
    lacking = explanations.targets[(explanations.sizes < 0) & ~explanations.undecided]
    if without := [plain(graph.ids[target]) for target in lacking]:
        lines.append(
            f"No explanation for {counted(len(without), graph.noun)}, whose lead can fall to the margin even "
            f"with all fixed: {first_few(without, 5)}"
        )
    lines.append(proved(setting) if figures["explained"] else f"Asked in {question(setting)}.")
    return "\n".join(lines + model_notes(setting, explanations.targets))
