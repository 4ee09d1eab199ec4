"""Whole features of a linear model, a block of targets at once. No pair is listed.

These are the inequalities of `FeatureProblem` in floats. `choose` only proposes, and `least_room` decides.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from axsolve.by_feature.masses import Hubs, Moves, find_hubs, gather
from axsolve.fixed_sets import FixedSets
from axsolve.linear.entries import Targets
from axsolve.linear.solver import LinearSolver
from axsolve.network.fields import Walker, workspace
from axsolve.numerics.compiled import kernel, kernel_array, small
from axsolve.numerics.exact import EPSILON, Floats, Ints, Mask
from axsolve.search.losses import choose, exceeds, least_room, rooms, sum_depth

_BLOCK_WORK = 30_000_000  # a few hundredths of a second


class FeatureSolver:
    def __init__(self, pairs: LinearSolver) -> None:
        self._pairs, moves = pairs, Moves.of(pairs.inputs, pairs.walker)
        hubs, work = find_hubs(pairs.walker, moves, pairs.operator)
        self._work = work + pairs.layer.weights.size + 100
        # Each hop's weights are rounded once, in a hub's row or on the way to it.
        hubs = hubs._replace(depth=hubs.depth + pairs.layer.depth(pairs.operator))
        self._model = pairs.walker, moves, hubs, kernel_array(pairs.layer.weights.T)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), that are about equal in work."""
        starts = np.flatnonzero(np.diff(np.cumsum(self._work[targets]) // _BLOCK_WORK)) + 1
        return pairwise(np.unique([0, *starts, len(targets)]).tolist())

    def explain_in_floats(self, targets: Ints) -> tuple[FixedSets, Mask]:
        """A set for each target of a block, and whether floats prove it an AXp."""
        proved, sizes, fixed = _explain(*self._model, self._pairs.known(targets))
        listed = (np.flatnonzero(fixed) % max(fixed.shape[1], 1)).astype(np.int32)
        return FixedSets.of_lists(sizes, listed[:, None]), proved

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        """Per target of a block, the worst margin if floats prove its set an AXp, else NaN."""
        fixed, sizes = (
            np.zeros((len(targets), len(self._pairs.layer.weights)), bool),
            np.diff(sets.listed_ends),
        )
        fixed[np.repeat(np.arange(len(targets)), sizes), sets.listed[:, 0]] = True
        least = _confirm(*self._model, self._pairs.known(targets), fixed)
        as_stated = (fixed.sum(axis=1) == sizes) & (sizes == sets.sizes) & (np.diff(sets.band_ends) == 0)
        return np.where(as_stated, least + self._pairs.required, np.nan)


@small
def _losses(masses: Floats, weights: Floats, prediction: int, loss: Floats) -> None:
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


@small
def _error(targets: Targets, t: int, depth: int, width: int) -> float:
    """Bounds the error of a room less one more loss. A zero's move is taken off and added, hence the 2."""
    return targets.error[t] + 2 * EPSILON * (depth + sum_depth(width)) * targets.magnitude[t]


@kernel
def _explain(walker: Walker, moves: Moves, hubs: Hubs, weights: Floats, targets: Targets) -> tuple:
    """Whether each target's proposal is proved an AXp, its size, and its features."""
    count, width, work = len(targets.nodes), weights.shape[1], workspace(len(walker.indptr) - 1)
    masses, loss = np.empty(moves.zeros.shape), np.empty((len(weights) - 1, width))
    proved, sizes, fixed = np.ones(count, np.bool_), np.full(count, -1), np.zeros((count, width), np.bool_)
    for t in range(count):
        slack = targets.slack[t].copy()
        if exceeds(slack, -targets.error[t]):
            depth = hubs.depth + gather(walker, moves, hubs, np.int64(0), targets.nodes[t], work, masses)
            _losses(masses, weights, targets.predictions[t], loss)
            error = _error(targets, t, depth, width)
            chosen = choose(loss, slack, 2 * error)
            proved[t], sizes[t] = least_room(loss, rooms(loss, slack, chosen), chosen, error) > 0, 0
            for j in range(width):
                fixed[t, j] = chosen[j]
                sizes[t] += chosen[j]
    return proved, sizes, fixed


@kernel
def _confirm(
    walker: Walker, moves: Moves, hubs: Hubs, weights: Floats, targets: Targets, fixed: Mask
) -> Floats:
    """Per target, the least room if its features are certainly an AXp, else NaN."""
    width, work, least = weights.shape[1], workspace(len(walker.indptr) - 1), np.empty(len(fixed))
    masses, loss = np.empty(moves.zeros.shape), np.empty((len(weights) - 1, width))
    for t in range(len(fixed)):
        depth = hubs.depth + gather(walker, moves, hubs, np.int64(0), targets.nodes[t], work, masses)
        _losses(masses, weights, targets.predictions[t], loss)
        room = rooms(loss, targets.slack[t].copy(), fixed[t])
        least[t] = least_room(loss, room, fixed[t], _error(targets, t, depth, width))
    return least
