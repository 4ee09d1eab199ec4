"""What a state's ranges mean for each row: which links are there, and how large the degree can be."""

from typing import Any

import numpy as np

from axsolve.general.extremes import sort_least
from axsolve.general.state import ABSENT, FREE, NONE, PRESENT, State
from axsolve.numerics.compiled import inner, small

_UNBOUNDED = 1e200


@small
def row_of(state: State, convention: int, node: int) -> int:
    return convention * state.settings[0].n_nodes + node


@small
def value_range(state: State, link: Any) -> tuple[float, float]:
    """The range of a feature link's value."""
    if link.variable == NONE:
        return 1.0, 1.0
    return state.variables[link.variable].low, state.variables[link.variable].high


@small
def forced_by(state: State, link: Any) -> int:
    """The sender's free link that is present whenever this link counts, if its range allows that; or NONE."""
    return link.mirror if link.mirror != NONE and state.links[link.mirror].status == FREE else NONE


@small
def sender_scale(state: State, convention: int, link: Any) -> tuple[float, float]:
    """Bounds on the sender's degree^(-1/2), given that this link counts."""
    index, given = row_of(state, convention, link.sender), int(forced_by(state, link) != NONE)
    return state.scales[index, given, 0], state.scales[index, given, 1]


@inner
def _bound_degrees(state: State, index: int) -> None:
    """With c free links, the degree lies between the sums with the c lightest and the c heaviest."""
    row, masses, roots = state.rows[index], state.scratch[0], state.roots
    lightest, negative = 0.0, 0.0
    for k in range(row.n_present + row.n_free):
        mass = state.links[state.order[row.start + k]].mass
        negative += max(-mass, 0.0)
        if k < row.n_present:
            lightest += mass
        else:
            masses[k - row.n_present] = mass
    sort_least(masses, state.ranks, row.n_free, row.n_free)
    heaviest, at, rounding = lightest, row.start + index, state.settings[0].rounding
    for given in range(2):
        state.scales[index, given, 0], state.scales[index, given, 1] = _UNBOUNDED, 0.0
    for count in range(row.amplest + 1):
        if count:
            lightest, heaviest = lightest + masses[count - 1], heaviest + masses[row.n_free - count]
        if count < row.fewest:
            continue
        low, high = 0.0, 0.0  # a node with no links neither sends nor receives
        if row.n_present + count:
            least, most = lightest - 2 * rounding * negative, heaviest + 2 * rounding * negative
            low, high = (1 / np.sqrt(most), 1 / np.sqrt(least)) if least > 1e-100 else (0.0, _UNBOUNDED)
        roots[at + count, 0], roots[at + count, 1] = low, high
        for given in range(1 + (count > 0)):
            state.scales[index, given, 0] = min(state.scales[index, given, 0], low)
            state.scales[index, given, 1] = max(state.scales[index, given, 1], high)


@inner
def _settle(state: State, index: int, budget: int) -> bool:
    """Sort a row's links by status. False if no number of them is allowed."""
    row, links = state.rows[index], state.links
    present, free = 0, 0
    for at in range(row.start, row.stop):
        low, high = value_range(state, links[at])
        links[at].status = PRESENT if low > 0 else FREE if high > 0 else ABSENT
        present, free = present + (low > 0), free + (low < high)
    fewest, amplest = max(row.least - present, free - budget, 0), min(row.most - present, free)
    if fewest > amplest:
        return False
    forced = ABSENT if amplest == 0 else PRESENT if fewest == free else FREE
    if forced != FREE:
        present, free, fewest, amplest = present + fewest, 0, 0, 0
    row.n_present, row.n_free, row.fewest, row.amplest = present, free, fewest, amplest
    front, back = row.start, row.start + present
    for at in range(row.start, row.stop):
        if links[at].status == FREE:
            links[at].status = forced
        if links[at].status == PRESENT:
            state.order[front], front = at, front + 1
        elif links[at].status == FREE:
            state.order[back], back = at, back + 1
    _bound_degrees(state, index)
    state.settings[0].work += 12 * (row.stop - row.start) + 40
    return True


@inner
def refresh_rows(state: State) -> bool:
    """Mark the rows that changed since the last call, and settle them. False if the ranges allow nothing."""
    settings, rows, variables = state.settings[0], state.rows, state.variables
    for index in range(len(rows)):
        row = rows[index]
        row.changed |= settings.fresh | (row.least != row.seen_least) | (row.most != row.seen_most)
        row.seen_least, row.seen_most = row.least, row.most
    budget = settings.budget
    for v in range(len(variables)):
        variable = variables[v]
        budget -= variable.high == 0
        if variable.low != variable.seen_low or variable.high != variable.seen_high:
            variable.seen_low, variable.seen_high = variable.low, variable.high
            for use in range(variable.first, variable.last):
                rows[state.uses[use]].changed = True
    settings.work += 2 * (len(rows) + len(variables))
    feasible, tightest = (
        True,
        min(budget, settings.seen_budget) if budget != settings.seen_budget else 1 << 40,
    )
    settings.seen_budget = budget
    for index in range(settings.n_conventions * settings.n_nodes):
        row = rows[index]
        row.changed |= row.stop - row.start > tightest
        if row.changed:
            feasible &= _settle(state, index, budget)
    return feasible
