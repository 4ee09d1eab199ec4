"""Bringing a state's bounds up to date with its ranges. Only what changed is computed again."""

import numpy as np

from axsolve.general.intervals import bound_cell, bounds_of, summarise
from axsolve.general.linear_bounds import MIDDLE, linear_bound
from axsolve.general.program import DEGREE, EVERYWHERE, MAX, NOWHERE, SOURCE, Program
from axsolve.general.rows import refresh_rows, row_of, value_range
from axsolve.general.state import State, Tape
from axsolve.numerics.compiled import inner, pasted, small

_NARROWING_FRAMES = np.int64(64)
_NARROWING_WORK = 3e8  # of one update


def narrowed_nodes(program: Program) -> int:
    """At how many of the nearest nodes intervals are narrowed: fewer as the network is deeper and wider."""
    steps = program.steps
    bounds = 2 * steps["width"][steps["narrowed"] != NOWHERE].sum()
    frame_work = len(program.numbers) / (steps["reach"].max() + 1)
    return int(min(_NARROWING_WORK / (bounds * _NARROWING_FRAMES * frame_work + 1), 64))


@small
def _is_stale(state: State, position: int, node: int) -> bool:
    """Whether anything that a cell reads has changed. If so, settle whether it is open."""
    step, cells, cell = state.steps[position], state.cells, state.cells[position, node]
    changed, open_ = state.settings[0].fresh, False
    if step.kind == SOURCE:
        row = state.rows[row_of(state, state.settings[0].n_conventions, node)]
        changed |= row.changed
        for at in range(row.start, row.stop if changed else 0):
            low, high = value_range(state, state.links[at])
            open_ |= low < high
    elif step.kind >= MAX:
        row = state.rows[row_of(state, step.links, node)]
        changed, open_ = changed | row.changed, row.n_free > 0
        for k in range(row.n_present + row.n_free):
            sender = state.links[state.order[row.start + k]].sender
            for at in range(step.first, min(step.last, step.first + 2)):
                changed, open_ = (
                    changed | cells[state.sources[at], sender].changed,
                    open_ | cells[state.sources[at], sender].open,
                )
            if step.kind == DEGREE:
                other = state.rows[row_of(state, step.links, sender)]
                changed, open_ = changed | other.changed, open_ | (other.n_free > 0)
        state.settings[0].work += 4 * (row.n_present + row.n_free)
    for at in range(step.first + 2 * (step.kind >= MAX), step.last):
        changed, open_ = (
            changed | cells[state.sources[at], node].changed,
            open_ | cells[state.sources[at], node].open,
        )
    cell.changed = changed
    if changed:
        cell.open = open_
    return changed


@pasted
def _narrow(state: State, tape: Tape, position: int, node: int) -> None:
    step, (lower, upper) = state.steps[position], bounds_of(state, position, node)
    for u in range(step.width):
        for sign in (1.0, -1.0):
            if step.narrowed == EVERYWHERE or lower[u] < 0 < upper[u]:
                tape.stored[: step.width] = 0.0
                tape.stored[u] = sign
                bound = linear_bound(state, tape, position, node, state.bounds[0], MIDDLE, _NARROWING_FRAMES)
                if sign > 0:
                    lower[u] = max(lower[u], min(bound, upper[u]))
                else:
                    upper[u] = min(upper[u], max(-bound, lower[u]))
    summarise(state, position, node)


@inner
def update(state: State, tape: Tape) -> bool:
    """False if the ranges allow nothing. Afterwards `settings.broken` says if the bounds are of no use."""
    settings = state.settings[0]
    if not refresh_rows(state):
        return False
    settings.broken = False
    for position in range(len(state.steps)):
        if not (settings.fresh or state.steps[position].varies):
            continue
        for node in range(state.counts[position]):
            if _is_stale(state, position, node):
                bound_cell(state, position, node)
                if (
                    state.steps[position].narrowed != NOWHERE
                    and node < settings.narrowed_nodes
                    and state.cells[position, node].open
                    and not settings.broken
                ):
                    _narrow(state, tape, position, node)
        settings.work += 4 * state.counts[position]
    for position in range(len(state.steps) * settings.fresh):
        for node in range(state.counts[position]):
            state.cells[position, node].changed = False
    for index in range(len(state.rows)):
        state.rows[index].changed = False
    settings.fresh = settings.broken
    return True
