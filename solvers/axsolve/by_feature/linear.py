"""Whole features of a linear model, a block of targets at once. No pair is listed.

These are the inequalities of `FeatureProblem` in floats. `choose` only proposes, and `least_room` decides.
"""

from collections.abc import Iterator

import numpy as np

from axsolve.by_feature.masses import Hubs, Moves, find_hubs, gather
from axsolve.fixed_sets import FixedSets
from axsolve.linear.entries import Targets
from axsolve.linear.solver import LinearSolver
from axsolve.network.fields import Walker, workspace
from axsolve.numerics.compiled import equal_runs, inner, kernel, small
from axsolve.numerics.exact import EPSILON, Floats, Ints, Mask
from axsolve.search.losses import choose, exceeds, fits, least_room, rooms, sum_depth, weighted

_BLOCK_WORK = 60_000_000  # about a tenth of a second
_TRIES = 16
_SPARSE = 3  # if fewer than one feature in so many can move, those are picked out


class FeatureSolver:
    def __init__(self, pairs: LinearSolver) -> None:
        self._pairs, moves = pairs, Moves.of(pairs.inputs, pairs.signed)
        hubs, work = find_hubs(pairs.walker, moves, pairs.operator)
        self._width, classes = pairs.layer.weights.shape
        self._work = work + np.minimum(_SPARSE * work, self._width) * classes + 2 * self._width + 100
        # Each hop's weights are rounded once, in a hub's row or on the way to it.
        hubs = hubs._replace(depth=hubs.depth + pairs.layer.depth(pairs.operator))
        self._model = pairs.walker, moves, hubs, np.array(pairs.layer.weights.T, order="C")

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), that are about equal in work."""
        return equal_runs(self._work[targets], _BLOCK_WORK)

    def explain_in_floats(self, targets: Ints) -> tuple[Mask, Ints, Mask]:
        """For a block: a mask of targets x features, the sizes, and whether floats prove each an AXp."""
        return _explain(*self._model, self._pairs.known(targets))

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        """Per target of a block, the worst margin if floats prove its set an AXp, else NaN."""
        least = _confirm(*self._model, self._pairs.known(targets), sets.as_mask(self._width), sets.sizes)
        return np.where(np.diff(sets.band_ends), np.nan, least + self._pairs.required)


@inner
def _count_moving(masses: Floats) -> int:
    fall, rise, count = masses[0], masses[-1], 0
    for j in range(len(fall)):
        count += (fall[j] != 0) | (rise[j] != 0)
    return count


@inner
def _list_moving(masses: Floats, features: Ints) -> None:
    """The last place of `features` is spare, so that nothing branches."""
    fall, rise, count = masses[0], masses[-1], np.uint32(0)
    for j in range(len(fall)):
        features[count] = j
        count = np.uint32(count + ((fall[j] != 0) | (rise[j] != 0)))


@kernel
def _columns(matrix: Floats, columns: Ints) -> Floats:
    picked = np.empty((len(matrix), len(columns)))
    for row in range(len(matrix)):
        for i in range(len(columns)):
            picked[row, i] = matrix[row, columns[i]]
    return picked


@inner
def _fill_losses(masses: Floats, weights: Floats, prediction: int, loss: Floats) -> None:
    """A feature that favours the prediction does harm by falling, and any other by rising."""
    own, fall, rise = weights[prediction], masses[0], masses[-1]
    for r in range(len(loss)):
        rival, row = weights[r + (r >= prediction)], loss[r]
        if len(masses) == 1:
            for j in range(len(row)):
                harm = (own[j] - rival[j]) * fall[j]
                row[j] = harm if harm > 0 else 0.0
        else:
            for j in range(len(row)):
                contrast = own[j] - rival[j]
                harm = contrast * fall[j] if contrast > 0 else -contrast * rise[j]
                row[j] = harm if harm > 0 else 0.0


@kernel
def _losses(masses: Floats, weights: Floats, prediction: int, every: Ints) -> tuple[Ints, Floats]:
    """Features, among them all that can do harm, and the loss of each against each rival."""
    features, count = every, _count_moving(masses)
    if _SPARSE * count < len(every):
        features = np.empty(count + 1, np.uint32)
        _list_moving(masses, features)
        features = features[:count]
        masses, weights = _columns(masses, features), _columns(weights, features)
    loss = np.empty((len(weights) - 1, len(features)))
    _fill_losses(masses, weights, prediction, loss)
    return features, loss


@small
def _error(targets: Targets, t: int, depth: int, width: int) -> float:
    """Bounds the error of a room less one more loss. A zero's move is taken off and added, hence the 2."""
    return targets.error[t] + 2 * EPSILON * (depth + sum_depth(width)) * targets.magnitude[t]


@kernel
def _proved_choice(loss: Floats, slack: Floats, error: float) -> tuple[Mask, bool]:
    """A set, and whether floats prove it an AXp.

    Near ties grow with hubs, and so does the cost of deciding one exactly. So other sets are tried first,
    each with one more feature given up beforehand: the least of those that were clearly needed.
    """
    tried, left = loss, slack
    for _ in range(_TRIES):
        chosen = choose(tried, left, 2 * error)
        room = rooms(loss, slack, chosen)
        if least_room(loss, room, chosen, error) > 0:
            return chosen, True
        harm, least = weighted(tried, np.ones(len(slack))), -1
        for j in range(len(chosen)):
            if chosen[j] and not fits(loss, j, 1.0, room, -error) and (least < 0 or harm[j] < harm[least]):
                least = j
        if least < 0:
            break
        tried, left = tried.copy(), left.copy()
        for r in range(len(left)):
            left[r], tried[r, least] = left[r] - tried[r, least], 0.0
    return chosen, False


@kernel
def _explain(walker: Walker, moves: Moves, hubs: Hubs, weights: Floats, targets: Targets) -> tuple:
    count, width, work = len(targets.nodes), weights.shape[1], workspace(len(walker.indptr) - 1)
    masses, every = np.empty(moves.zeros.shape), np.arange(width, dtype=np.uint32)
    fixed, sizes, proved = np.zeros((count, width), np.bool_), np.full(count, -1), np.ones(count, np.bool_)
    for t in range(count):
        slack = targets.slack[t].copy()
        if exceeds(slack, -targets.error[t]):
            depth = hubs.depth + gather(walker, moves, hubs, np.int64(0), targets.nodes[t], work, masses)
            features, loss = _losses(masses, weights, targets.predictions[t], every)
            error = _error(targets, t, depth, width)
            (chosen, proved[t]), row = _proved_choice(loss, slack, error), fixed[t]
            for i in range(len(features)):
                row[features[i]] = chosen[i]
            sizes[t] = _size(chosen)
    return fixed, sizes, proved


@kernel
def _confirm(
    walker: Walker, moves: Moves, hubs: Hubs, weights: Floats, targets: Targets, fixed: Mask, sizes: Ints
) -> Floats:
    """Per target, the least room if its features are certainly an AXp of the stated size, else NaN."""
    width, work, least = weights.shape[1], workspace(len(walker.indptr) - 1), np.full(len(fixed), np.nan)
    masses, every = np.empty(moves.zeros.shape), np.arange(width, dtype=np.uint32)
    for t in range(len(fixed)):
        depth = hubs.depth + gather(walker, moves, hubs, np.int64(0), targets.nodes[t], work, masses)
        features, loss = _losses(masses, weights, targets.predictions[t], every)
        chosen, row = np.empty(len(features), np.bool_), fixed[t]
        for i in range(len(features)):
            chosen[i] = row[features[i]]
        if _size(chosen) == _size(row) == sizes[t]:
            room = rooms(loss, targets.slack[t].copy(), chosen)
            least[t] = least_room(loss, room, chosen, _error(targets, t, depth, width))
    return least


@inner
def _size(fixed: Mask) -> int:
    size = 0
    for j in range(len(fixed)):
        size += fixed[j]
    return size
