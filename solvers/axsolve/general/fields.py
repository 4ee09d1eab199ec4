"""One target's receptive field as the arrays of a `State`, from those of the whole graph."""

from typing import Any, NamedTuple

import numpy as np

from axsolve.general.links import Links
from axsolve.general.program import Program
from axsolve.general.state import CELL, FRAME, GATHER, LINK, NONE, ROW, SETTINGS, SLOT, VARIABLE, State, Tape
from axsolve.numerics.exact import EPSILON, Floats, Ints
from axsolve.problem import Intervals, LimitError

MAX_LINKS = 2_000_000  # in one field
MAX_BOUNDS = 100_000_000  # its nodes times the columns of all steps
NO_BUDGET = 1 << 40
_MOST_FRAMES = 2048


def _runs(starts: Ints, lengths: Ints) -> Ints:
    """The positions in some runs, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


class FeatureLinks(NamedTuple):
    """What enters at some nodes: a link for each variable, or one for each node's whole row."""

    slots: Ints  # positions in the given nodes, rising
    weights: Floats  # `State.inputs`
    senders: Ints  # rows of the weights
    masses: Floats
    intervals: Intervals | None  # of the first so many links; None if none is a variable


class Field(NamedTuple):
    nodes: Ints  # nearest first
    ends: Ints  # how many of them lie within each distance
    taken: list[Ints]  # per convention, the links into them that matter, by position in the whole graph
    lengths: list[Ints]  # and their number at each node


def field_of(program: Program, links: list[Links], target: int) -> Field:
    nodes, ends = np.array([target]), [1]
    for distance in range(max(program.steps["reach"].max(), *program.link_reach, 0)):
        ring = nodes[ends[-2] if distance else 0 :]
        senders = [
            each.records["sender"][_runs(each.starts[ring], each.starts[ring + 1] - each.starts[ring])]
            for each, reach in zip(links, program.link_reach, strict=True)
            if distance <= reach
        ]
        nodes = np.append(nodes, np.setdiff1d(np.concatenate(senders), nodes))
        ends.append(len(nodes))
    lengths = [
        (each.starts[nodes + 1] - each.starts[nodes]) * (np.arange(len(nodes)) < ends[reach])
        for each, reach in zip(links, program.link_reach, strict=True)
    ]
    if (count := int(np.sum(lengths))) > MAX_LINKS:
        raise LimitError(f"its field has {count:,} edges, past the limit of {MAX_LINKS:,}")
    if (count := len(nodes) * int(program.steps["width"].sum())) > MAX_BOUNDS:
        raise LimitError(f"its field has {count:,} hidden values, past the limit of {MAX_BOUNDS:,}")
    taken = [_runs(each.starts[nodes], own) for each, own in zip(links, lengths, strict=True)]
    return Field(nodes, np.array(ends), taken, lengths)


def _positions(among: Ints, wanted: Ints) -> Ints:
    """Where each wanted value is among distinct ones, or NONE."""
    if not len(among):
        return np.full(len(wanted), NONE)
    order = np.argsort(among)
    found = order[np.searchsorted(among, wanted, sorter=order).clip(max=len(among) - 1)]
    return np.where(among[found] == wanted, found, NONE)


def local_links(links: list[Links], field: Field, features: FeatureLinks) -> tuple[Any, Ints]:
    """The field's links, with senders and mirrors numbered within it, and the length of each row."""
    parts, done = [], 0
    for each, taken in zip(links, field.taken, strict=True):
        part = each.records[taken]
        mirrors = _positions(taken, part["mirror"])
        part["mirror"] = np.where(mirrors == NONE, NONE, mirrors + done)
        part["sender"] = _positions(field.nodes, part["sender"])
        parts.append(part)
        done += len(part)
    part = np.zeros(len(features.slots), LINK)
    part["sender"], part["mass"], part["mirror"] = features.senders, features.masses, NONE
    count = 0 if features.intervals is None else len(features.intervals.value)
    part["variable"] = np.where(np.arange(len(part)) < count, np.arange(len(part)), NONE)
    records = np.empty(done + len(part), LINK)
    np.concatenate([*parts, part], out=records)
    return records, np.concatenate([*field.lengths, np.bincount(features.slots, minlength=len(field.nodes))])


def new_state(
    program: Program,
    field: Field,
    links: Any,
    lengths: Ints,
    inputs: Floats,
    intervals: Intervals,
    **settings: Any,
) -> State:
    """A state at the input. `settings` holds those of SETTINGS that the question gives."""
    n_nodes, n_variables, steps = len(field.nodes), len(intervals.value), program.steps
    rows = np.zeros(len(lengths), ROW)
    rows["stop"] = np.cumsum(lengths)
    rows["start"], rows["most"] = rows["stop"] - lengths, lengths
    used = np.flatnonzero(links["variable"] != NONE)
    used = used[np.argsort(links["variable"][used], kind="stable")]
    variables = np.zeros(n_variables, VARIABLE)
    ends = np.searchsorted(links["variable"][used], np.arange(n_variables + 1))
    variables["first"], variables["last"] = ends[:-1], ends[1:]
    for name in ("value", "low", "high"):
        variables[name] = intervals.value
    longest = int(max(lengths.max(), steps["width"].max())) + 2
    own = np.zeros(1, SETTINGS)
    depth = settings.pop("depth") + longest + len(program.sources) + 2 * len(steps) + 32
    known = {"n_nodes": n_nodes, "n_conventions": len(program.conventions), "normalized": program.normalized}
    for name, value in (settings | known | {"rounding": 4 * EPSILON * depth, "fresh": True}).items():
        own[name] = value
    return State(
        own,
        steps,
        program.sources,
        program.numbers,
        field.ends[steps["reach"]],
        inputs,
        np.repeat(np.arange(len(rows)), lengths)[used],
        variables,
        rows,
        links.copy(),
        np.zeros(len(links), np.int64),
        np.zeros((len(links) + len(rows), 2)),
        np.zeros((len(rows), 2, 2)),
        np.zeros((len(steps), n_nodes), CELL),
        np.zeros((2, n_nodes, steps["width"].sum())),
        np.zeros((5, max(longest, n_variables))),
        np.zeros(max(longest, n_variables), np.int64),
    )


def new_tape(state: State) -> Tape:
    widths, longest = state.steps["width"], state.scratch.shape[1]
    return Tape(
        np.empty(_MOST_FRAMES, FRAME),
        np.empty(4 * _MOST_FRAMES, GATHER),
        np.empty(16 * _MOST_FRAMES + 4 * len(state.links), SLOT),
        np.empty((_MOST_FRAMES, len(widths))),
        np.empty(64 * _MOST_FRAMES + 4 * widths.sum()),
        np.zeros(widths.sum()),
        np.zeros(len(widths), bool),
        np.zeros((2, longest)),
    )
