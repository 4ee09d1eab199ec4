"""Reading the tape of a linear bound: where its worst case lies, and which choice most loosens it.

Nothing here is trusted. Each use of a variable or of a degree *votes* for a place in its range, from 0 to 1,
as strongly as the bound depends on it. The mean is a guess at a counterexample, and the variance is what the
bound gains by letting the uses disagree. What a relaxation gave away is *blame* on its cell, which passes it
on to whatever keeps that cell's range wide.
"""

from typing import Any

from axsolve.general.intervals import coefficient, factor_of
from axsolve.general.linear_bounds import feature_slope
from axsolve.general.program import ATTENTION, MAX, MEAN, SOURCE, SUM
from axsolve.general.rows import forced_by, row_of, value_range
from axsolve.general.state import NONE, State, Tape
from axsolve.numerics.compiled import inner, small

_COUNT_SHARE = 0.1  # of the blame on a row's free links, that also goes to their number
_DISAGREEMENT = 2.0  # what a variable's variance counts for, as both its branches gain by it
_UNUSED = 1e-6  # the share of a frame whose link does not stay: it still says what would be worst behind it


@small
def _vote(record: Any, strength: float, place: float) -> None:
    record.votes += strength
    record.mean += strength * place
    record.spread += strength * place * place


@small
def _vote_on_degree(state: State, index: int, strength: float, count: int) -> None:
    row = state.rows[index]
    if row.amplest > row.fewest:
        low, high = state.roots[row.start + index + row.amplest, 0], state.scales[index, 0, 1]
        _vote(row, strength, (high - state.roots[row.start + index + count, 0]) / (high - low + 1e-300))


@inner
def _read_gather(state: State, tape: Tape, frame: Any, gather: Any, share: float) -> None:
    step, node, slots = state.steps[gather.step], frame.node, tape.slots[gather.slot :]
    if step.kind == SOURCE:
        row = state.rows[row_of(state, state.settings[0].n_conventions, node)]
        for at in range(row.start, row.stop):
            link = state.links[at]
            low, high = value_range(state, link)
            if low < high:
                slope = (
                    feature_slope(state, tape, gather, link) - gather.threshold * link.mass
                ) * gather.factor
                _vote(state.variables[link.variable], share * abs(slope) * (high - low), 1.0 * (slope < 0))
        return
    index, source = row_of(state, step.links, node), state.sources[step.first]
    row, count, root, factor, threshold = (
        state.rows[index],
        frame.count if gather.count == NONE else gather.count,
        1.0,
        1.0,
        0.0,
    )
    if step.kind == ATTENTION:
        threshold = gather.threshold
    elif step.kind != SUM:
        root = state.roots[row.start + index + count, 1] if row.n_present + count else 1.0
        factor = root * root if step.kind == MEAN else root
        for k in range(gather.size):
            threshold += (
                slots[k].term * (slots[k].rank < count) * root * root * (1.0 if step.kind == MEAN else 0.5)
            )
    for k in range(gather.size):
        link, slot, present = state.links[state.order[row.start + k]], slots[k], k < row.n_present
        low, high, own = coefficient(state, step, node, link, present)
        stays = present or slot.rank < count
        weight = share * (slot.share if step.kind == ATTENTION else factor * root if own else factor)
        weight = weight if stays and weight > 0 else share * _UNUSED
        if not present:
            strength = share * (slot.most if step.kind == ATTENTION else factor) * abs(slot.term - threshold)
            _vote(state.variables[link.variable], strength, 1.0 * stays)
        if step.kind == ATTENTION:
            gap = (
                share * slot.gap
                if present
                else weight
                * abs(slot.term - threshold)
                * min(state.cells[state.sources[step.first + 1], link.sender].extent, 1.0)
            )
            one, other = (
                state.cells[state.sources[step.first + 1], link.sender],
                state.cells[state.sources[step.first + 2], node],
            )
            one.blame += 0.5 * gap * one.open
            other.blame += 0.2 * gap * other.open
        if slot.frame != NONE:
            tape.frames[slot.frame].share = weight * factor_of(step, link)
            continue
        if step.kind != ATTENTION:
            state.cells[source, link.sender].blame += (
                0.5 * weight * high * slot.gap * state.cells[source, link.sender].open
            )
        if low < high:  # the sender's degree is at its least if its message harms, and else at its greatest
            theirs = row_of(state, step.links, link.sender)
            other_row, strength = (
                state.rows[theirs],
                weight * abs(slot.term) * (high - low) / (high if slot.term < 0 else low + 1e-300),
            )
            wanted = (
                max(other_row.fewest, int(forced_by(state, link) != NONE))
                if slot.term < 0
                else other_row.amplest
            )
            _vote_on_degree(state, theirs, strength, wanted)
            other_row.wishes += strength
            other_row.wished += strength * wanted


@inner
def _read_tape(state: State, tape: Tape) -> None:
    tape.frames[0].share = 1.0
    for number in range(state.settings[0].n_frames):
        frame = tape.frames[number]
        if not frame.share:  # a case that was not the least
            continue
        share = frame.share * frame.root
        for position in range(frame.step + 1):
            state.cells[position, frame.node].blame += 0.5 * share * tape.gaps[number, position]
        convention = state.steps[tape.gathers[frame.gather].step].links if number else NONE
        for g in range(frame.first, frame.last):
            gather = tape.gathers[g]
            _read_gather(state, tape, frame, gather, share)
            convention = state.steps[gather.step].links if gather.count == NONE else convention
        if frame.swing > 0:
            index = row_of(state, convention, frame.node)
            _vote_on_degree(state, index, frame.share * frame.swing, frame.count)
            if frame.first == frame.last:
                state.rows[index].wishes += frame.share * frame.swing
                state.rows[index].wished += frame.share * frame.swing * frame.count


@inner
def _pass_on(state: State, position: int, node: int) -> None:
    """Share a cell's blame among what it reads, by how much each widens it. Round one sums the parts."""
    step, cells, scale = state.steps[position], state.cells, 0.0
    index = row_of(state, state.settings[0].n_conventions if step.kind == SOURCE else step.links, node)
    row = state.rows[index]
    for _ in range(2):
        total = 1e-300
        for at in range(step.first + 2 * (step.kind >= MAX), step.last):
            other = cells[state.sources[at], node]
            part = other.extent * other.open * (0.1 if step.kind == ATTENTION else 1.0)
            other.blame, total = other.blame + scale * part, total + part
        for at in range(row.start, row.stop if step.kind == SOURCE else 0):
            low, high = value_range(state, state.links[at])
            if low < high:
                part = (high - low) * state.inputs[state.links[at].sender, -1]
                state.variables[state.links[at].variable].blame += scale * part
                total += part
        bulk = 0.0
        for k in range(row.n_present + row.n_free if step.kind >= MAX else 0):
            link = state.links[state.order[row.start + k]]
            other, (low, high, _) = (
                cells[state.sources[step.first], link.sender],
                coefficient(state, step, node, link, k < row.n_present),
            )
            stays = 1.0 if k < row.n_present else row.amplest / row.n_free
            part = stays * high * other.extent * other.open
            other.blame, total, bulk = (
                other.blame + scale * part,
                total + part,
                bulk + stays * high * other.bulk,
            )
            if step.kind == ATTENTION:
                scores = cells[state.sources[step.first + 1], link.sender]
                part = other.bulk * min(scores.extent / step.variant, 1.0) * scores.open
                scores.blame, total = scores.blame + scale * part, total + part
            if low < high:
                part = stays * (high - low) * other.bulk
                state.rows[row_of(state, step.links, link.sender)].blame += scale * part
                total += part
            if k >= row.n_present:
                part = stays * high * other.bulk
                state.variables[link.variable].blame, total = (
                    state.variables[link.variable].blame + scale * part,
                    total + part,
                )
                if row.amplest > row.fewest and step.kind > ATTENTION:
                    row.blame += scale * part * _COUNT_SHARE * (row.amplest - row.fewest) / row.amplest
        scale = cells[position, node].blame / total


@inner
def read_bound(state: State, tape: Tape, with_blame: bool) -> None:
    """Give each variable its `mean` place and its `blame`, and each row its `blame`."""
    variables, rows = state.variables, state.rows
    for v in range(len(variables)):
        variables[v].votes = variables[v].mean = variables[v].spread = variables[v].blame = 0.0
    for index in range(len(rows)):
        row = rows[index]
        row.votes = row.mean = row.spread = row.blame = row.wishes = row.wished = 0.0
    _read_tape(state, tape)
    for position in range(len(state.steps) - 1, -1, -1):
        for node in range(state.counts[position] * state.steps[position].varies):
            cell = state.cells[position, node]
            if with_blame and cell.open and cell.blame > 0:
                _pass_on(state, position, node)
            cell.blame = 0.0
    for index in range(state.settings[0].n_conventions * state.settings[0].n_nodes):
        row = rows[index]
        if row.votes > 0:
            row.blame += row.spread - row.mean * row.mean / row.votes
        if row.wishes > 0 or row.blame > 0:
            for k in range(row.n_present, row.n_present + row.n_free):
                variable = variables[state.links[state.order[row.start + k]].variable]
                _vote(variable, row.wishes / row.n_free, row.wished / (row.wishes * row.n_free + 1e-300))
                variable.blame += row.blame / row.n_free
    for v in range(len(variables)):
        variable = variables[v]
        if variable.votes > 0:
            variable.blame += _DISAGREEMENT * (
                variable.spread - variable.mean * variable.mean / variable.votes
            )
            variable.mean /= variable.votes
    state.settings[0].work += 6 * (len(rows) + len(variables)) + 100 * state.settings[0].n_frames
