"""One target's receptive field as the arrays of a `State`, from those of the whole graph."""

from typing import Any, NamedTuple

import numpy as np

from axsolve.general.links import Links
from axsolve.general.program import Program
from axsolve.general.state import CELL, FRAME, GATHER, LINK, NONE, ROW, SETTINGS, SLOT, VARIABLE, State, Tape
from axsolve.numerics.compiled import kernel, small
from axsolve.numerics.exact import EPSILON, Floats, Ints
from axsolve.problem import Intervals, LimitError

MAX_LINKS = 2_000_000  # in one field
MAX_BOUNDS = 100_000_000  # its nodes times the columns of all steps
NO_BUDGET = 1 << 40
_MOST_FRAMES = 2048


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
    links: Any  # those into them that matter, with senders, mirrors and variables numbered within the field
    lengths: Ints  # of each row
    variables: Ints  # each one's number in the whole graph, the nearest first


class Wiring(NamedTuple):
    """The links of a whole graph under all conventions."""

    starts: Ints  # conventions x (nodes + 1)
    records: Any  # a mirror is numbered within its convention
    reach: Ints  # per convention; see `Program.link_reach`
    radius: int
    n_variables: int

    @classmethod
    def of(cls, program: Program, links: list[Links], n_nodes: int) -> "Wiring":
        ends = np.cumsum([0, *(len(each.records) for each in links)])
        starts, records = np.zeros((len(links), n_nodes + 1), np.int64), np.zeros(ends[-1], LINK)
        for convention, each in enumerate(links):
            starts[convention] = each.starts + ends[convention]
            records[ends[convention] : ends[convention + 1]] = each.records
        radius = int(max(program.steps["reach"].max(), *program.link_reach, 0))
        return cls(
            starts,
            records,
            np.array(program.link_reach, np.int64),
            radius,
            int(records["variable"].max(initial=0)) + 1,
        )


@small
def _place(members: Ints, places: Ints, count: int, wanted: int) -> int:
    """Where a number is among the first members, or NONE. `places` may hold anything for the others."""
    at = places[wanted]
    return at if 0 <= at < count and members[at] == wanted else NONE


@kernel
def field_of(wiring: Wiring, target: int, kept: int, listed: int) -> Field:
    """The variable numbered `kept` is none, and the first so many are `listed` even if they are not met.

    Nothing here takes time in proportion to the whole graph.
    """
    starts, records, reach = wiring.starts, wiring.records, wiring.reach
    nodes, places = np.empty(starts.shape[1], np.int64), np.empty(starts.shape[1], np.int64)
    ends, count = np.ones(wiring.radius + 1, np.int64), 1
    nodes[0], places[target] = target, 0
    for distance in range(wiring.radius):
        for slot in range(ends[distance - 1] if distance else 0, ends[distance]):
            for c in range(len(reach)):
                for at in range(starts[c, nodes[slot]], starts[c, nodes[slot] + 1] * (distance <= reach[c])):
                    sender = records[at].sender
                    if _place(nodes, places, count, sender) == NONE:
                        nodes[count], places[sender], count = sender, count, count + 1
        ends[distance + 1] = count
    lengths, firsts, total = np.zeros(len(reach) * count, np.int64), np.zeros(len(reach) * count, np.int64), 0
    for c in range(len(reach)):
        for slot in range(ends[reach[c]]):
            lengths[c * count + slot] = starts[c, nodes[slot] + 1] - starts[c, nodes[slot]]
            firsts[c * count + slot], total = total, total + lengths[c * count + slot]
    links, variables, n_variables = np.empty(total, LINK), np.empty(total + listed, np.int64), listed
    numbers = np.empty(wiring.n_variables + listed, np.int64)
    for v in range(listed):
        variables[v] = numbers[v] = v
    for row in range(len(lengths)):
        c = row // count
        for k in range(lengths[row]):
            links[firsts[row] + k] = records[starts[c, nodes[row % count]] + k]
            link = links[firsts[row] + k]
            sender = _place(nodes, places, count, link.sender)
            if link.mirror != NONE and sender != NONE and lengths[c * count + sender]:
                link.mirror += starts[c, 0] - starts[c, link.sender] + firsts[c * count + sender]
            else:
                link.mirror = NONE
            link.sender, link.variable = sender, NONE if link.variable == kept else link.variable
            if link.variable != NONE:
                if _place(variables, numbers, n_variables, link.variable) == NONE:
                    variables[n_variables], numbers[link.variable] = link.variable, n_variables
                    n_variables += 1
                link.variable = numbers[link.variable]
    return Field(nodes[:count].copy(), ends, links, lengths, variables[:n_variables])


@kernel
def _new_state(
    settings: Any, program: tuple, counts: Ints, field: Field, features: tuple, n_varying: int, values: Floats
) -> State:
    """A state at the input, with the features as the last convention."""
    (steps, sources, numbers), (slots, inputs, senders, masses) = program, features
    own, n_nodes, n_links = np.empty(1, SETTINGS), len(field.nodes), len(field.links)
    links, rows = np.zeros(n_links + len(slots), LINK), np.zeros(len(field.lengths) + n_nodes, ROW)
    for at in range(n_links):
        links[at] = field.links[at]
    for k in range(len(slots)):
        link = links[n_links + k]
        link.sender, link.mass, link.mirror, link.variable = (
            senders[k],
            masses[k],
            NONE,
            k if k < n_varying else NONE,
        )
        rows[len(field.lengths) + slots[k]].most += 1
    variables, longest, columns = np.zeros(len(values), VARIABLE), 0, 0
    for index in range(len(rows)):
        row = rows[index]
        row.most = field.lengths[index] if index < len(field.lengths) else row.most
        row.start = rows[index - 1].stop if index else 0
        row.stop, longest = row.start + row.most, max(longest, row.most)
        for at in range(row.start, row.stop):
            if links[at].variable != NONE:
                variables[links[at].variable].last += 1
    uses, used = np.empty(len(links), np.int64), 0
    for v in range(len(variables)):
        variable = variables[v]
        variable.value = variable.low = variable.high = values[v]
        variable.first, variable.last, used = used, used, used + variable.last
    for index in range(len(rows)):
        for at in range(rows[index].start, rows[index].stop):
            if links[at].variable != NONE:
                uses[variables[links[at].variable].last] = index
                variables[links[at].variable].last += 1
    for position in range(len(steps)):
        longest, columns = max(longest, steps[position].width), columns + steps[position].width
    own[0] = settings[0]
    own[0].n_nodes, own[0].fresh, room = n_nodes, True, max(longest + 2, len(variables))
    own[0].rounding += 4 * EPSILON * (longest + len(sources) + 2 * len(steps) + 34)
    return State(
        own,
        steps,
        sources,
        numbers,
        counts,
        inputs,
        uses,
        variables,
        rows,
        links,
        np.zeros(len(links), np.int64),
        np.zeros((len(links) + len(rows), 2)),
        np.zeros((len(rows), 2, 2)),
        np.zeros((len(steps), n_nodes), CELL),
        np.zeros((2, n_nodes, columns)),
        np.zeros((5, room)),
        np.zeros(room, np.int64),
    )


def new_states(
    settings: Any, program: Program, field: Field, features: FeatureLinks, values: Floats
) -> list[State]:
    """A box and a point. The `rounding` of the settings need only cover the sums of a node's features."""
    if len(field.links) > MAX_LINKS:
        raise LimitError(f"its field has {len(field.links):,} edges, past the limit of {MAX_LINKS:,}")
    if (count := len(field.nodes) * int(program.steps["width"].sum())) > MAX_BOUNDS:
        raise LimitError(f"its field has {count:,} hidden values, past the limit of {MAX_BOUNDS:,}")
    slots, senders = (np.array(part, np.int64) for part in (features.slots, features.senders))
    entering = slots, features.weights, senders, np.array(features.masses, float)
    n_varying = 0 if features.intervals is None else len(features.intervals.value)
    known = settings, program[:3], field.ends[program.steps["reach"]], field, entering, n_varying
    return [_new_state(*known, np.array(values, float)) for _ in range(2)]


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
