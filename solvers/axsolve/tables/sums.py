"""The least sum of terms that are decision diagrams, or that it lies above a threshold.

The sum of the terms' own minima is a lower bound. Prices on the variables, which cancel between the terms,
raise it (min-marginal averaging; Lange and Swoboda, ICML 2021). A dynamic programme then decides one variable
after another, merges equal states, and drops those whose bound is past the threshold.
"""

from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel, small
from axsolve.numerics.exact import Floats, Ints
from axsolve.tables.diagrams import FREE, NO_VARIABLE, OVER_BUDGET, Diagram
from axsolve.tables.hashing import number_of, table_of


class Terms(NamedTuple):
    """The diagrams under one question, each with vertices of its own, and with no variable skipped.

    A *block* is one term's vertices at one variable. A term's blocks are in a row; the last has leaves.
    """

    origins: Ints  # per vertex, the diagram's
    children: Ints
    likes: Ints  # per vertex, one of its block whose future differs from its own only by a constant
    starts: Ints  # per block, and one more
    variables: Ints  # per block
    owners: Ints  # per block, its term


@small
def _skipping(diagram: Diagram, places: Ints, vertex: int) -> int:
    while diagram.variables[vertex] != NO_VARIABLE and places[diagram.variables[vertex]] != FREE:
        vertex = diagram.children[vertex, places[diagram.variables[vertex]]]
    return vertex


@kernel
def unfolded(diagram: Diagram, places: Ints, most: int) -> Terms:
    """The terms when the variables are in these places. Past `most` vertices, there is no block."""
    origins, likes = np.empty(most + 2, np.int32), np.empty(most + 2, np.int32)
    children, copies = np.empty((most + 2, 2), np.int32), np.zeros(len(diagram.variables), np.int32)
    blocks = np.empty((3, len(diagram.roots) * (len(places) + 1) + 1), np.int64)
    count, n_blocks = 0, 0
    for term in range(len(diagram.roots)):
        start, count, variable = count, count + 1, -1
        origins[min(start, most)] = _skipping(diagram, places, diagram.roots[term])
        while variable != NO_VARIABLE and count <= most:
            stop, variable, settled = count, NO_VARIABLE, -1
            for at in range(start, stop):
                variable = min(variable, diagram.variables[origins[at]])
            blocks[0, n_blocks], blocks[1, n_blocks], blocks[2, n_blocks] = start, variable, term
            n_blocks += 1
            for at in range(start, stop):
                vertex, likes[at] = origins[at], at
                if diagram.variables[vertex] == NO_VARIABLE and vertex != OVER_BUDGET:
                    settled = at if settled < 0 else settled
                    likes[at] = settled
                for place in range(2 * (variable != NO_VARIABLE and count <= most)):
                    child = np.int64(vertex)
                    if diagram.variables[vertex] == variable:
                        child = _skipping(diagram, places, diagram.children[vertex, place])
                    if copies[child] < stop:
                        copies[child], origins[count], count = count, child, count + 1
                    children[at, place] = copies[child]
            start = stop
    n_blocks *= count <= most
    blocks[0, n_blocks] = count
    return Terms(
        origins[:count],
        children[:count],
        likes[:count],
        blocks[0, : n_blocks + 1],
        blocks[1, :n_blocks],
        blocks[2, :n_blocks],
    )


@small
def _pull(terms: Terms, block: int, price: float, rest: Floats) -> None:
    for at in range(terms.starts[block], terms.starts[block + 1]):
        rest[at] = min(rest[terms.children[at, 0]], price + rest[terms.children[at, 1]])


@small
def _push(terms: Terms, block: int, price: float, past: Floats) -> None:
    for at in range(terms.starts[block + 1], terms.starts[block + 2]):
        past[at] = np.inf
    for at in range(terms.starts[block], terms.starts[block + 1]):
        low, high = terms.children[at, 0], terms.children[at, 1]
        past[low] = min(past[low], past[at])
        past[high] = min(past[high], past[at] + price)


@kernel
def averaged(
    terms: Terms, order: Ints, prices: Floats, rest: Floats, rounds: int, goal: float, scale: float
) -> tuple[float, int]:
    """Improve the prices of keeping each block's variable while that pays. Returns the bound and the rounds.

    `order` has the blocks that are no leaves, by variable. `rest` has the leaves' values, and gets the least
    that is still to come from every other vertex. No price moves further than `scale` at once.
    """
    past, wishes, bound, done = np.zeros(len(rest)), np.zeros(len(prices)), -np.inf, 0
    for block in order[::-1]:
        _pull(terms, block, prices[block], rest)
    while True:
        before, bound = bound, 0.0
        for block in range(len(prices)):
            if not block or terms.owners[block] != terms.owners[block - 1]:
                bound += rest[terms.starts[block]]
        if bound > goal or done == rounds or bound - before < 0.01 * (goal - bound):
            return bound, done
        for forwards in (True, False):
            blocks, first = order[:: 1 if forwards else -1], 0
            while first < len(blocks):
                last, total = first, 0.0
                while last < len(blocks) and terms.variables[blocks[last]] == terms.variables[blocks[first]]:
                    block, deleted, kept = blocks[last], np.inf, np.inf
                    for at in range(terms.starts[block], terms.starts[block + 1]):
                        deleted = min(deleted, past[at] + rest[terms.children[at, 0]])
                        kept = min(kept, past[at] + rest[terms.children[at, 1]])
                    wishes[block] = min(max(kept + prices[block] - deleted, -scale), scale)
                    last, total = last + 1, total + wishes[block]
                for block in blocks[first:last]:
                    prices[block] += total / (last - first) - wishes[block]
                    if forwards:
                        _push(terms, block, prices[block], past)
                    else:
                        _pull(terms, block, prices[block], rest)
                first = last
        done += 1


@kernel
def swept(
    terms: Terms, order: Ints, rest: Floats, bound: float, goal: float, widest: int, point: Ints
) -> tuple[float, float, int]:
    """The least sum at or below the goal that is met with `widest` states at a time, or infinity.

    Its variables are written to `point`. Also returns the least bound of a dropped state, and the steps.
    """
    n_terms, dropped, steps = terms.owners[-1] + 1, np.inf, 0
    columns, roots = np.full(n_terms, -1), np.zeros(n_terms, np.int64)
    for block in range(len(terms.owners) - 1, -1, -1):
        roots[terms.owners[block]] = terms.starts[block]
    states, bounds, alive = np.zeros((1, 0), np.int32), np.full(1, bound), np.arange(1)
    trail, first = [(np.int64(0), np.zeros(0, np.int32))], 0
    while first < len(order) and len(alive):
        variable, last, before = terms.variables[order[first]], first, columns.copy()
        while last < len(order) and terms.variables[order[last]] == variable:
            columns[terms.owners[order[last]]] = -1 if terms.variables[order[last] + 1] == NO_VARIABLE else 0
            last += 1
        width, moved = 0, np.empty((last - first, 3), np.int64)
        carried, n_carried = np.empty((n_terms, 2), np.int64), 0
        for term in range(n_terms):
            if columns[term] >= 0:
                columns[term], width = width, width + 1
            if first < last and terms.owners[order[first]] == term:
                k, first = len(moved) - (last - first), first + 1
                moved[k, 0], moved[k, 1], moved[k, 2] = before[term], columns[term], roots[term]
            elif columns[term] >= 0:
                carried[n_carried, 0], carried[n_carried, 1] = before[term], columns[term]
                n_carried += 1
        news, sums = np.empty((2 * len(alive), width), np.int32), np.empty(2 * len(alive))
        parents, table, count = np.empty(len(sums), np.int32), table_of(news, np.int64(0), len(sums)), 0
        for state in alive:
            for place in range(2):
                total = bounds[state]
                for k in range(len(moved)):
                    vertex = states[state, moved[k, 0]] if moved[k, 0] >= 0 else moved[k, 2]
                    child = terms.children[vertex, place]
                    total += rest[child] - rest[vertex]
                    if moved[k, 1] >= 0:
                        news[count, moved[k, 1]] = terms.likes[child]
                if total > goal:
                    dropped = min(dropped, total)
                    continue
                for k in range(n_carried):
                    news[count, carried[k, 1]] = states[state, carried[k, 0]]
                number = number_of(table, news, count)
                if number == count or total < sums[number]:
                    sums[number], parents[number] = total, 2 * state + place
                count += number == count
        steps += len(alive) * (width + len(moved) + 16)
        states, bounds, cut = news, sums[:count], np.inf
        if count > widest:
            cut = _cut(bounds, widest)
        alive, kept = np.empty(min(count, widest), np.int64), 0
        for new in range(count):
            if bounds[new] <= cut and kept < widest:
                alive[kept], kept = new, kept + 1
            else:
                dropped = min(dropped, bounds[new])
        alive = alive[:kept]
        trail.append((variable, parents))
    if not len(alive):
        return np.inf, dropped, steps
    state = np.int64(0)  # no term is open, so one state is left
    for level in range(len(trail) - 1, 0, -1):
        variable, parents = trail[level]
        point[variable], state = parents[state] & 1, parents[state] >> 1
    return bounds[0], dropped, steps


@small
def _cut(values: Floats, count: int) -> float:
    """A value that about `count` of these do not exceed, and at least one."""
    low, high = np.inf, -np.inf
    for value in values:
        low, high = min(low, value), max(high, value)
    for _ in range(8):
        middle, below = 0.5 * (low + high), 0
        for value in values:
            below += value <= middle
        low, high = (middle, high) if below <= count else (low, middle)
    return low
