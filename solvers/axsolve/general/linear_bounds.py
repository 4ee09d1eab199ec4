"""A lower bound on a weighted sum of one cell's outputs, by substituting back through every layer.

A *frame* takes multipliers back through the steps of one node, with a line in place of each activation. Where
it meets a step that gathers, it needs only one number for each link: the least that the multipliers make of
the sender's message. That is another frame, or an interval if the message is settled or the tape is full.
Which links stay is then decided exactly on those numbers, for each count of them, so the links between units
and between a node's degree and its messages are kept. Frames are laid out breadth first, then summed
in reverse.

Any multipliers give a valid bound. Each cell that they pass is charged ``rounding * |multipliers| * size``.
"""

from typing import Any

import numpy as np

from axsolve.general import curves
from axsolve.general.extremes import least_mean, scaled, sort_least, times
from axsolve.general.intervals import (
    attention_weights,
    bounds_of,
    coefficient,
    divisor,
    factor_of,
    norm_range,
    normalising_weights,
)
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
from axsolve.general.rows import forced_by, row_of, value_range
from axsolve.general.state import NONE, State, Tape
from axsolve.numerics.compiled import inner, pasted, small, unordered
from axsolve.numerics.exact import Floats

# How lines are chosen. BY_CASES is tighter and dearer; see `_take_case`. TANGENT proves nothing: it makes the
# network linear around the guide.
MIDDLE, BY_CASES, TANGENT = np.arange(3)
_CASE_UNITS = 5


@unordered
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for u in range(len(one)):
        total += one[u] * other[u]
    return total


@unordered
def _by_intervals(multipliers: Floats, sign: float, lower: Floats, upper: Floats) -> tuple[float, float]:
    """The least weighted sum, and its distance from the greatest."""
    least, gap = 0.0, 0.0
    for u in range(len(multipliers)):
        one, other = sign * multipliers[u] * lower[u], sign * multipliers[u] * upper[u]
        least, gap = least + (one if one < other else other), gap + abs(one - other)
    return least, gap


@pasted
def _multipliers_of(state: State, tape: Tape, position: int) -> Floats:
    """A step's multipliers in the frame at hand, which start at 0."""
    step = state.steps[position]
    own = tape.multipliers[step.at : step.at + step.width]
    if not tape.active[position]:
        tape.active[position] = True
        own[:] = 0.0
    return own


@pasted
def _stored(tape: Tape, gather: Any) -> Floats:
    return tape.stored[gather.at : gather.at + gather.stop - gather.start]


@inner
def _lay_gather(
    state: State, tape: Tape, position: int, node: int, start: int, stop: int, most_frames: int
) -> None:
    """Record a gather of some of a step's columns, and give each link a frame or its interval."""
    settings, step = state.settings[0], state.steps[position]
    number, before, gather = (
        settings.n_gathers,
        tape.gathers[settings.n_gathers - 1],
        tape.gathers[settings.n_gathers],
    )
    row = state.rows[row_of(state, step.links, node)]
    count = 0 if step.kind == SOURCE else row.n_present + row.n_free
    gather.step, gather.start, gather.stop, gather.size = position, start, stop, count
    gather.at, gather.slot = before.at + before.stop - before.start, before.slot + before.size
    multipliers = _stored(tape, gather)
    for u in range(len(multipliers)):
        multipliers[u] = tape.multipliers[step.at + start + u]
    settings.n_gathers += 1
    for k in range(count):
        link, slot, source = (
            state.links[state.order[row.start + k]],
            tape.slots[gather.slot + k],
            state.sources[step.first],
        )
        sign, (lower, upper) = -1.0 if link.weight < 0 else 1.0, bounds_of(state, source, link.sender)
        least, slot.gap = _by_intervals(multipliers, sign, lower[start:], upper[start:])
        low, high, own = coefficient(state, step, node, link, k < row.n_present)
        slot.term, slot.frame = times(low, high, least), NONE
        if state.cells[source, link.sender].open and settings.n_frames < most_frames:
            slot.frame, frame = settings.n_frames, tape.frames[settings.n_frames]
            frame.step, frame.node, frame.gather, frame.slot = source, link.sender, number, gather.slot + k
            frame.link, frame.sign, frame.floor = state.order[row.start + k], sign, least
            frame.scaled, frame.cases, frame.share = step.kind == DEGREE and not own, NONE, 0.0
            slot.term = np.inf
            settings.n_frames += 1
    settings.work += count * (2 * (stop - start) + 40) + 60


@small
def _has_room(state: State, tape: Tape, step: Any, node: int, most_frames: int) -> bool:
    used, row = state.settings[0].n_gathers, state.rows[row_of(state, step.links, node)]
    last, heads = tape.gathers[used - 1], step.variant if step.kind == ATTENTION else 1
    slots = 0 if step.kind == SOURCE else heads * (row.n_present + row.n_free)
    return (
        used + heads <= len(tape.gathers)
        and last.at + last.stop - last.start + step.width <= len(tape.stored)
        and last.slot + last.size + slots
        <= (len(tape.slots) if most_frames == len(tape.frames) else 8 * most_frames)
    )


@inner
def _pass_back(
    state: State, tape: Tape, position: int, node: int, guide: Floats, lines: int
) -> tuple[float, float]:
    """Move a local step's multipliers to its sources. Returns what that adds to the bound, and gives away."""
    step, constant, gap = state.steps[position], 0.0, 0.0
    own, numbers = _multipliers_of(state, tape, position), state.numbers[step.numbers :]
    source = state.sources[step.first]
    onward, (lower, upper) = _multipliers_of(state, tape, source), bounds_of(state, source, node)
    if step.kind == AFFINE:
        for k in range(len(onward)):
            onward[k] += dot(own, numbers[(k + 1) * step.width :])
        state.settings[0].work += len(onward) * (step.width // 2 + 8)
    elif step.kind == ADD:
        for k in range(step.last - step.first):
            onward = _multipliers_of(state, tape, state.sources[step.first + k])
            for u in range(step.width):
                onward[u] += own[u] * numbers[(k + 1) * step.width + u]
    elif step.kind == ACTIVATION:
        for u in range(step.width):
            if own[u] != 0:
                low, high = lower[u], upper[u]
                near = 0.5 * (low + high) if lines != TANGENT else guide[node, state.steps[source].at + u]
                if lines == TANGENT:
                    low, high = near - 0.05 * (high - low), near + 0.05 * (high - low)
                slope, intercept, height = curves.relaxed(
                    step.variant, numbers[u], np.sign(own[u]), low, high, near
                )
                onward[u] += abs(own[u]) * slope
                constant, gap = constant + abs(own[u]) * intercept, gap + abs(own[u]) * height
        state.settings[0].work += 30 * step.width
    elif step.kind == PRODUCT:  # the tangent plane at the centre
        second = state.sources[step.first + 1]
        others, (left, right) = _multipliers_of(state, tape, second), bounds_of(state, second, node)
        for u in range(step.width):
            one, other = 0.5 * (lower[u] + upper[u]), 0.5 * (left[u] + right[u])
            onward[u] += own[u] * other
            others[u] += own[u] * one
            miss = abs(own[u]) * (upper[u] - one) * (right[u] - other)
            constant, gap = constant - own[u] * one * other - miss, gap + miss
    else:  # a norm between two ends: pass on the factor that serves the least sum, and pay for the rest
        least, most = norm_range(state, step, (lower, upper))
        small, large = 1 / divisor(state, step, most), 1 / divisor(state, step, least)
        low, extent = _by_intervals(own, 1.0, lower, upper)
        factor = small if low + 0.5 * extent > 0 else large
        gap = (large - small) * max(-low if factor == small else low + extent, 0.0)
        for u in range(step.width):
            onward[u] += factor * own[u]
            gap += 4 * state.settings[0].rounding * large * abs(own[u]) * state.cells[source, node].top
        constant = -gap
    return constant + (dot(own, numbers) if step.kind <= ADD else 0.0), gap


@inner
def _take_case(state: State, tape: Tape, number: int, position: int) -> None:
    """Pass on the multipliers of a hinge's loosest concave units, with no loss.

    Each is the lesser of its two lines. So the frame gets a twin for each choice of lines, and its slot takes
    the least of them. The cases of different neighbours add up, where branches would multiply.
    """
    settings, frame, step = state.settings[0], tape.frames[number], state.steps[position]
    own, (lower, upper) = (
        _multipliers_of(state, tape, position),
        bounds_of(state, state.sources[step.first], frame.node),
    )
    onward, gaps, loose = _multipliers_of(state, tape, state.sources[step.first]), state.scratch[0], 0
    for u in range(step.width):
        a, gaps[u] = state.numbers[step.numbers + u], 0.0
        if lower[u] < 0 < upper[u]:
            bend = own[u] * (curves.value_of(step.variant, 1.0, a) + curves.value_of(step.variant, -1.0, a))
            gaps[u] = bend * -lower[u] * upper[u] / (upper[u] - lower[u])
            loose += gaps[u] < 0
    if frame.cases == NONE:
        frame.cases, frame.case = min(loose, _CASE_UNITS), 0
        if settings.n_frames + (1 << frame.cases) > len(tape.frames) // 2:
            frame.cases = 0
        for case in range(1, 1 << frame.cases):
            tape.frames[settings.n_frames] = frame
            tape.frames[settings.n_frames].case = case
            settings.n_frames += 1
    sort_least(gaps, state.ranks, step.width, frame.cases)
    for bit in range(frame.cases):
        u, side = state.ranks[bit], 1.0 if frame.case >> bit & 1 else -1.0
        onward[u] += own[u] * side * curves.value_of(step.variant, side, state.numbers[step.numbers + u])
        own[u] = 0.0
    settings.work += 20 * step.width


@small
def _lacks_a_line(state: State, step: Any, node: int) -> bool:
    if step.kind != NORMALIZE:
        return step.kind == MAX
    least, most = norm_range(state, step, bounds_of(state, state.sources[step.first], node))
    return divisor(state, step, most) > 3 * divisor(state, step, least)


@inner
def _lay_frame(state: State, tape: Tape, number: int, guide: Floats, lines: int, most_frames: int) -> None:
    settings, frame = state.settings[0], tape.frames[number]
    gather, node = tape.gathers[frame.gather], frame.node
    tape.active[: frame.step + 1] = False
    own, given = _multipliers_of(state, tape, frame.step), _stored(tape, gather)
    for u in range(len(given)):
        own[gather.start + u] = frame.sign * given[u]
    frame.constant, frame.first = 0.0, settings.n_gathers
    splits = (
        lines == BY_CASES and number > 0 and frame.gather < tape.frames[0].last
    )  # the target's own senders
    for position in range(frame.step, -1, -1):
        tape.gaps[number, position] = 0.0
        if not tape.active[position]:
            continue
        step, cell, own, norm = (
            state.steps[position],
            state.cells[position, node],
            _multipliers_of(state, tape, position),
            0.0,
        )
        for multiplier in own:
            norm += abs(multiplier)
        settings.work += 2 * step.width + 40
        frame.constant -= settings.rounding * norm * cell.size if norm < 1e100 else np.inf
        gathers = step.kind == SOURCE or step.kind > MAX
        if (
            not cell.open
            or _lacks_a_line(state, step, node)
            or (gathers and not _has_room(state, tape, step, node, most_frames))
        ):
            lower, upper = bounds_of(state, position, node)
            constant, gap = _by_intervals(own, 1.0, lower, upper)
        elif gathers:
            constant, gap = dot(own, state.numbers[step.numbers :]) if step.kind == SOURCE else 0.0, 0.0
            columns = step.width // (step.variant if step.kind == ATTENTION else 1)
            for start in range(0, step.width, columns):
                _lay_gather(state, tape, position, node, start, start + columns, most_frames)
        else:
            if splits and step.hinge:
                _take_case(state, tape, number, position)
                splits = False
            constant, gap = _pass_back(state, tape, position, node, guide, lines)
        frame.constant, tape.gaps[number, position] = frame.constant + constant, gap
    frame.last = settings.n_gathers


@small
def feature_slope(state: State, tape: Tape, gather: Any, link: Any) -> float:
    return dot(_stored(tape, gather), state.inputs[link.sender, state.steps[gather.step].variant :])


@inner
def _sum_source(state: State, tape: Tape, gather: Any, node: int) -> float:
    settings, values, total = state.settings[0], state.scratch[0], 0.0
    row = state.rows[row_of(state, settings.n_conventions, node)]
    for k in range(row.stop - row.start):
        link = state.links[row.start + k]
        slope, (low, high) = feature_slope(state, tape, gather, link), value_range(state, link)
        values[k], total = slope / link.mass, total + times(low, high, slope)
    settings.work += (row.stop - row.start) * (gather.stop // 2 + 20)
    gather.threshold, gather.factor = 0.0, 1.0
    if settings.normalized:
        count = normalising_weights(state, row)
        values[count - 1] = 0.0
        total = gather.threshold = least_mean(values, state.scratch[1], state.scratch[2], state.ranks, count)[
            0
        ]
        gather.factor = 2 / (count + 1)
    return total


@inner
def _sum_attention(state: State, tape: Tape, gather: Any, node: int) -> float:
    step, values, low, high = state.steps[gather.step], state.scratch[0], state.scratch[1], state.scratch[2]
    row, slots = state.rows[row_of(state, step.links, node)], tape.slots[gather.slot :]
    count = attention_weights(state, step, node, gather.start // (gather.stop - gather.start))
    for k in range(count):
        values[k] = slots[k].term
    (least, gather.count), total = least_mean(values, low, high, state.ranks, count), 0.0
    for rank in range(count):
        k = state.ranks[rank]
        slots[k].rank, slots[k].share = rank, high[k] if rank < gather.count else low[k]
        total += slots[k].share
    for k in range(count):
        slots[k].share, slots[k].most = slots[k].share / total, high[k] / (total + high[k] - slots[k].share)
    gather.threshold, gather.factor = least, 1.0
    for k in range(row.n_present):
        slots[k].gap = min((high[k] - low[k]) / total, 1.0) * abs(slots[k].term - least)
    return min(least, 0.0) if row.n_present + row.fewest == 0 else least


@inner
def _add_profile(state: State, tape: Tape, gather: Any, node: int, forced: int, profile: Floats) -> None:
    """Add the least sum for each number of free links that stay. The link `forced` is the first to."""
    step, terms, slots = state.steps[gather.step], state.scratch[0], tape.slots[gather.slot :]
    index = row_of(state, step.links, node)
    row, total, own = state.rows[index], 0.0, 0.0
    for k in range(gather.size):
        at = state.order[row.start + k]
        if k >= row.n_present:
            terms[k - row.n_present] = -np.inf if at == forced else slots[k].term
        elif step.kind == DEGREE and state.links[at].sender == node:
            own += slots[k].term
        else:
            total += slots[k].term
    sort_least(terms, state.ranks, row.n_free, row.amplest)
    for k in range(row.n_present):
        slots[k].rank = NONE
    for rank in range(row.n_free):
        slots[row.n_present + state.ranks[rank]].rank = rank
    roots = state.roots[row.start + index :]
    for count in range(row.amplest + 1):
        total += slots[row.n_present + state.ranks[count - 1]].term if count else 0.0
        if count >= row.fewest:
            profile[count] += scaled(step.kind, roots[count, 0], roots[count, 1], total, own)
    state.settings[0].work += gather.size * (15 + 12 * np.log2(row.amplest + 1))


@inner
def _sum_frame(state: State, tape: Tape, number: int) -> float:
    """The frame's least value, times its node's scale if it is sent so. Its children have been summed."""
    frame, profile, apart = tape.frames[number], tape.profile[0], tape.profile[1]
    node, constant, convention, forced = frame.node, frame.constant, NONE, NONE
    if number:
        convention = state.steps[tape.gathers[frame.gather].step].links
        forced = forced_by(state, state.links[frame.link])
    for g in range(frame.last - 1, frame.first - 1, -1):
        if not number and state.steps[tape.gathers[g].step].kind > ATTENTION:
            convention = state.steps[tape.gathers[g].step].links
    index = row_of(state, max(convention, 0), node)
    row, shared = state.rows[index], frame.scaled
    profile[: row.amplest + 1] = 0.0
    for g in range(frame.first, frame.last):
        gather, step = tape.gathers[g], state.steps[tape.gathers[g].step]
        if step.kind == SOURCE:
            constant += _sum_source(state, tape, gather, node)
        elif step.kind == ATTENTION:
            constant += _sum_attention(state, tape, gather, node)
        elif step.links == convention:
            _add_profile(state, tape, gather, node, forced, profile)
            gather.count, shared = NONE, True
        else:
            other = state.rows[row_of(state, step.links, node)]
            apart[: other.amplest + 1] = 0.0
            _add_profile(state, tape, gather, node, np.int64(NONE), apart)
            gather.count = other.fewest
            for count in range(other.fewest, other.amplest + 1):
                gather.count = count if apart[count] < apart[gather.count] else gather.count
            constant += apart[gather.count]
    frame.count, frame.root, frame.swing = 0, 1.0, 0.0
    if not shared:
        return constant if constant > frame.floor else frame.floor  # in this order, a NaN is dropped
    least, most, roots = np.inf, -np.inf, state.roots[row.start + index :]
    for count in range(max(row.fewest, int(forced != NONE)), row.amplest + 1):
        value = constant + profile[count] if constant + profile[count] > frame.floor else frame.floor
        root = roots[count, 0 if value > 0 else 1] if frame.scaled else 1.0
        if root * value < least:
            least, frame.count, frame.root = root * value, count, root
        most = max(most, root * value)
    frame.swing = most - least
    return least


@inner
def linear_bound(
    state: State, tape: Tape, position: int, node: int, guide: Floats, lines: int, most_frames: int
) -> float:
    """The least of ``tape.stored[:width] . outputs`` in a cell. The tape keeps what `blame` needs."""
    settings, frame, gather = state.settings[0], tape.frames[0], tape.gathers[0]
    gather.at, gather.start, gather.stop, gather.slot, gather.size = 0, 0, state.steps[position].width, 0, 0
    frame.step, frame.node, frame.gather, frame.sign, frame.scaled = position, node, 0, 1.0, False
    lower, upper = bounds_of(state, position, node)
    frame.floor = _by_intervals(_stored(tape, gather), 1.0, lower, upper)[0]
    settings.n_frames, settings.n_gathers, number = 1, 1, 0
    while number < settings.n_frames:
        _lay_frame(state, tape, np.int64(number), guide, lines, min(most_frames, len(tape.frames)))
        number += 1
    for number in range(settings.n_frames - 1, 0, -1):
        frame = tape.frames[number]
        if not frame.constant > -np.inf:
            return -np.inf
        factor = factor_of(state.steps[tape.gathers[frame.gather].step], state.links[frame.link])
        slot, term = tape.slots[frame.slot], factor * _sum_frame(state, tape, number)
        if not term > slot.term:
            slot.term, slot.frame = term, number
    if not tape.frames[0].constant > -np.inf:
        return -np.inf
    return _sum_frame(state, tape, np.int64(0))
