"""Interval bounds on one cell, from those on the cells that it reads.

Each function writes bounds as if arithmetic were exact, and returns a *size*: a bound on the sum of the
absolute terms of any output. `bound_cell` then widens them by ``rounding * size``; see `numerics.exact`.
"""

from typing import Any

import numpy as np

from axsolve.general import curves
from axsolve.general.extremes import least_mean, scaled, sort_least, times
from axsolve.general.program import (
    ACTIVATION,
    ADD,
    AFFINE,
    ATTENTION,
    DEGREE,
    MAX,
    NORMALIZE,
    PRODUCT,
    SOURCE,
)
from axsolve.general.rows import row_of, sender_scale, value_range
from axsolve.general.state import State
from axsolve.numerics.compiled import inner, small
from axsolve.numerics.exact import EPSILON, FLOOR, Floats

_LARGEST = 1e100  # past this size a state is broken, so that no later product overflows
_FAINT = 1e-150  # an attention weight below this is only known to lie between 0 and it


@small
def bounds_of(state: State, step: int, node: int) -> tuple[Floats, Floats]:
    start, stop = state.steps[step].at, state.steps[step].at + state.steps[step].width
    return state.bounds[0, node, start:stop], state.bounds[1, node, start:stop]


@small
def _add_scaled(low: float, high: float, source: tuple[Floats, Floats], lower: Floats, upper: Floats) -> None:
    """Add the source times a factor between two ends of one sign."""
    near, far = (source[0], source[1]) if high > 0 else (source[1], source[0])
    for u in range(len(lower)):
        one, other = low * near[u], high * near[u]
        lower[u] += one if one < other else other
        one, other = low * far[u], high * far[u]
        upper[u] += one if one > other else other


@small
def _add_row(low: float, high: float, row: Floats, lower: Floats, upper: Floats) -> None:
    """Add a row of numbers times a factor between any two ends."""
    for u in range(len(lower)):
        one, other = low * row[u], high * row[u]
        lower[u] += one if one < other else other
        upper[u] += other if one < other else one


@small
def normalising_weights(state: State, row: Any) -> int:
    """Dividing features by ``max(sum, 1)`` is a weighted mean of them and of a 0 that makes up the sum.

    Leaves the ends of the weights in the scratch rows 1 and 2, and returns their number.
    """
    low, high, count = state.scratch[1], state.scratch[2], row.stop - row.start
    least, most = 0.0, 0.0
    for k in range(count):
        link = state.links[row.start + k]
        one, other = value_range(state, link)
        low[k], high[k] = one * link.mass, other * link.mass
        least, most = least + low[k], most + high[k]
    low[count], high[count] = max(1 - most, 0.0), max(1 - least, 0.0)
    return count + 1


@inner
def _source(state: State, step: Any, node: int, lower: Floats, upper: Floats) -> float:
    settings = state.settings[0]
    row, size = state.rows[row_of(state, settings.n_conventions, node)], 0.0
    for at in range(row.start, row.stop):
        link = state.links[at]
        low, high = value_range(state, link)
        size += max(-low, high, 1.0 * settings.normalized / link.mass) * state.inputs[link.sender, -1]
        if not settings.normalized and (low or high):
            _add_row(low, high, state.inputs[link.sender, step.variant :], lower, upper)
    if settings.normalized:
        count, values = normalising_weights(state, row), state.scratch[0]
        for u in range(len(lower)):
            for sign in (1.0, -1.0):
                for k in range(count - 1):
                    link = state.links[row.start + k]
                    values[k] = sign * state.inputs[link.sender, step.variant + u] / link.mass
                values[count - 1] = 0.0
                least = least_mean(values, state.scratch[1], state.scratch[2], state.ranks, count)[0]
                (lower if sign > 0 else upper)[u] += sign * least
    settings.work += (row.stop - row.start) * (len(lower) * (1 + 40 * settings.normalized) + 10)
    return size


@small
def norm_range(state: State, step: Any, source: tuple[Floats, Floats]) -> tuple[float, float]:
    """Bounds on the padded sum of powers."""
    least = most = state.numbers[step.numbers]
    for u in range(step.width):
        near, far = max(source[0][u], -source[1][u], 0.0), max(-source[0][u], source[1][u])
        least, most = (
            least + (near if step.variant == 1 else near * near),
            most + (far if step.variant == 1 else far * far),
        )
    return least, most


@small
def divisor(state: State, step: Any, powers: float) -> float:
    return max(powers if step.variant == 1 else np.sqrt(powers), state.numbers[step.numbers + 1], 1e-100)


@inner
def _normalize(state: State, step: Any, source: tuple[Floats, Floats], lower: Floats, upper: Floats) -> None:
    """An output rises with its own input, and shrinks as the others grow."""
    least, most = norm_range(state, step, source)
    rounding, padding = state.settings[0].rounding, state.numbers[step.numbers]
    for u in range(step.width):
        low, high = source[0][u], source[1][u]
        near, far = max(low, -high, 0.0) ** step.variant, max(-low, high) ** step.variant
        few, many = max(least * (1 - rounding) - near, padding), most * (1 + rounding) - far
        lower[u] = low / divisor(state, step, abs(low) ** step.variant + (many if low > 0 else few))
        upper[u] = high / divisor(state, step, abs(high) ** step.variant + (few if high > 0 else many))


@inner
def _local(state: State, step: Any, node: int, lower: Floats, upper: Floats) -> float:
    """A step that reads only its own node."""
    width, top = step.width, 0.0
    for at in range(step.first, step.last):
        top = max(top, state.cells[state.sources[at], node].top)
    source, own = bounds_of(state, state.sources[step.first], node), state.numbers[step.numbers :]
    if step.kind == AFFINE:
        for k in range(len(source[0])):
            _add_row(source[0][k], source[1][k], own[(k + 1) * width :], lower, upper)
        state.settings[0].work += len(source[0]) * (width + 8)
    elif step.kind == ADD:
        for k in range(step.last - step.first):
            low, high = bounds_of(state, state.sources[step.first + k], node)
            factors = own[(k + 1) * width :]
            for u in range(width):
                one, other = factors[u] * low[u], factors[u] * high[u]
                lower[u] += one if one < other else other
                upper[u] += other if one < other else one
    elif step.kind == ACTIVATION:
        for u in range(width):
            lower[u], upper[u] = curves.value_range(step.variant, own[u], source[0][u], source[1][u])
        state.settings[0].work += 20 * width
    elif step.kind == PRODUCT:
        low, high = bounds_of(state, state.sources[step.first + 1], node)
        for u in range(width):
            lower[u] = min(times(low[u], high[u], source[0][u]), times(low[u], high[u], source[1][u]))
            upper[u] = -min(times(low[u], high[u], -source[0][u]), times(low[u], high[u], -source[1][u]))
        return 8 * top * top
    elif step.kind == NORMALIZE:
        _normalize(state, step, source, lower, upper)
    return step.gain * top


@inner
def _maximum(state: State, step: Any, node: int, lower: Floats, upper: Floats) -> float:
    row, source, top = state.rows[row_of(state, step.links, node)], state.sources[step.first], 0.0
    may_be_empty = row.n_present + row.fewest == 0
    for k in range(row.n_present + row.n_free):
        sender = state.links[state.order[row.start + k]].sender
        (low, high), top = bounds_of(state, source, sender), max(top, state.cells[source, sender].top)
        for u in range(step.width):
            if k == 0 and not may_be_empty:
                lower[u], upper[u] = low[u], high[u]
            upper[u] = max(upper[u], high[u])
            if k < row.n_present:
                lower[u] = max(lower[u], low[u])
            elif not row.n_present:  # any one of them may be all that stays
                lower[u] = min(lower[u], low[u])
    state.settings[0].work += 3 * (row.n_present + row.n_free) * step.width
    return top


@inner
def attention_weights(state: State, step: Any, node: int, head: int) -> int:
    """Leaves the ends of each link's raw weight in the scratch rows 1 and 2, and returns their number."""
    row, low, high = state.rows[row_of(state, step.links, node)], state.scratch[1], state.scratch[2]
    sending, receiving = state.sources[step.first + 1], state.sources[step.first + 2]
    columns, slope = state.steps[sending].width // step.variant, state.numbers[step.numbers]
    own, count, best = bounds_of(state, receiving, node), row.n_present + row.n_free, -np.inf
    rounding = state.settings[0].rounding
    for k in range(count):
        sender = state.links[state.order[row.start + k]].sender
        other = bounds_of(state, sending, sender)
        size = step.gain * (state.cells[sending, sender].top + state.cells[receiving, node].top)
        error = rounding * size + 1000 * EPSILON  # the second term covers the exponential
        low[k], high[k] = -error, error
        for u in range(head * columns, (head + 1) * columns):
            left, right = own[0][u] + other[0][u], own[1][u] + other[1][u]
            one, two = max(left, slope * left), max(right, slope * right)
            least, most = min(one, two, 0.0) if left < 0 < right else min(one, two), max(one, two)
            low[k] += times(least, most, state.numbers[step.numbers + 1 + u])
            high[k] -= times(least, most, -state.numbers[step.numbers + 1 + u])
        best = max(best, high[k])
    for k in range(count):
        mass = state.links[state.order[row.start + k]].mass
        least = mass * np.exp(low[k] - best) if k < row.n_present else 0.0
        low[k], high[k] = least if least > _FAINT else 0.0, max(mass * np.exp(high[k] - best), _FAINT)
    state.settings[0].work += count * (50 + 12 * columns)
    return count


@inner
def _attention(state: State, step: Any, node: int, lower: Floats, upper: Floats) -> float:
    row, source = state.rows[row_of(state, step.links, node)], state.sources[step.first]
    values, low, high = state.scratch[0], state.scratch[1], state.scratch[2]
    at, columns, top = state.steps[source].at, step.width // step.variant, 0.0
    for k in range(row.n_present + row.n_free):
        top = max(top, state.cells[source, state.links[state.order[row.start + k]].sender].top)
    for head in range(step.variant if row.n_present + row.n_free else 0):
        count = attention_weights(state, step, node, head)
        least, most = 0.0, 0.0
        for k in range(count):
            least, most = least + low[k], most + high[k]
        part = slice(head * columns, (head + 1) * columns)
        if most < least * (1 + 1e-7):  # as at a point: each share can be bounded alone, with no sort
            for k in range(count):
                one, other = bounds_of(state, source, state.links[state.order[row.start + k]].sender)
                _add_scaled(
                    low[k] / most, high[k] / least, (one[part], other[part]), lower[part], upper[part]
                )
            continue
        for u in range(part.start, part.stop):
            for side in range(2):
                for k in range(count):
                    sender = state.links[state.order[row.start + k]].sender
                    values[k] = (1 - 2 * side) * state.bounds[side, sender, at + u]
                bound = least_mean(values, low, high, state.ranks, count)[0]
                bound = min(bound, 0.0) if row.n_present + row.fewest == 0 else bound
                (upper if side else lower)[u] = (1 - 2 * side) * bound
        state.settings[0].work += 2 * columns * count * (20 + 6 * np.log2(count))
    return 4 * top


@small
def factor_of(step: Any, link: Any) -> float:
    """The size of a link's weight. Under attention the weight counts in the softmax instead."""
    return abs(link.weight) if step.kind > ATTENTION else 1.0


@small
def coefficient(state: State, step: Any, node: int, link: Any, present: bool) -> tuple[float, float, bool]:
    """Bounds on the size of a link's factor, and whether it is the node's own, whose degree counts twice."""
    own = step.kind == DEGREE and present and link.sender == node
    low, high = sender_scale(state, step.links, link) if step.kind == DEGREE and not own else (1.0, 1.0)
    return factor_of(step, link) * low, factor_of(step, link) * high, own


@inner
def _sum(state: State, step: Any, node: int, lower: Floats, upper: Floats) -> float:
    """For each number of free links that stay, the worst are those with the least terms."""
    index, source, width = row_of(state, step.links, node), state.sources[step.first], step.width
    row, scratch, size = state.rows[index], state.scratch, 0.0
    terms, low, high, own_lower, own_upper = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3, :width],
        scratch[4, :width],
    )
    own_lower[:] = 0.0
    own_upper[:] = 0.0
    largest = state.scales[index, 0, 1]
    for k in range(row.n_present + row.n_free):
        link = state.links[state.order[row.start + k]]
        low[k], high[k], own = coefficient(state, step, node, link, k < row.n_present)
        size += high[k] * state.cells[source, link.sender].top * (largest if own else 1.0)
        if k < row.n_present:
            one, other = (low[k], high[k]) if link.weight > 0 else (-high[k], -low[k])
            sums = (own_lower, own_upper) if own else (lower, upper)
            _add_scaled(one, other, bounds_of(state, source, link.sender), sums[0], sums[1])
    at, roots = state.steps[source].at, state.roots[row.start + index :]
    for side in range(2):
        sign, outputs, owns = 1 - 2 * side, upper if side else lower, own_upper if side else own_lower
        for u in range(width):
            for k in range(row.n_present, row.n_present + row.n_free):
                link = state.links[state.order[row.start + k]]
                end = side ^ int(link.weight < 0)
                terms[k - row.n_present] = times(
                    low[k], high[k], (1 - 2 * end) * state.bounds[end, link.sender, at + u]
                )
            if row.n_free:
                sort_least(terms, state.ranks, row.n_free, row.amplest)
            total, least = sign * outputs[u], np.inf
            for count in range(row.amplest + 1):
                total += terms[count - 1] if count else 0.0
                if count >= row.fewest:
                    least = min(
                        least, scaled(step.kind, roots[count, 0], roots[count, 1], total, sign * owns[u])
                    )
            outputs[u] = sign * least
    state.settings[0].work += width * (8 + row.n_present + row.n_free * (12 + 12 * np.log2(row.amplest + 1)))
    return -scaled(step.kind, 0.0, largest, -size, 0.0)


@small
def summarise(state: State, position: int, node: int) -> None:
    cell, (lower, upper) = state.cells[position, node], bounds_of(state, position, node)
    top, bulk, extent = 0.0, 0.0, 0.0
    for u in range(len(lower)):
        far = max(-lower[u], upper[u])
        top, bulk, extent = max(top, far), bulk + far, extent + upper[u] - lower[u]
    cell.top, cell.bulk, cell.extent = top, bulk, extent


@inner
def bound_cell(state: State, position: int, node: int) -> None:
    step, (lower, upper) = state.steps[position], bounds_of(state, position, node)
    for u in range(step.width):
        lower[u] = upper[u] = state.numbers[step.numbers + u] if step.kind <= ADD else 0.0
    if step.kind == SOURCE:
        size = _source(state, step, node, lower, upper)
    elif step.kind < MAX:
        size = _local(state, step, node, lower, upper)
    elif step.kind == MAX:
        size = _maximum(state, step, node, lower, upper)
    elif step.kind == ATTENTION:
        size = _attention(state, step, node, lower, upper)
    else:
        size = _sum(state, step, node, lower, upper)
    settings, size = state.settings[0], size + step.offset + FLOOR
    for u in range(step.width):
        lower[u], upper[u] = lower[u] - settings.rounding * size, upper[u] + settings.rounding * size
    state.cells[position, node].size = size
    summarise(state, position, node)
    settings.broken |= not (size < _LARGEST and state.cells[position, node].extent < _LARGEST)
    settings.work += 5 * step.width + 120
