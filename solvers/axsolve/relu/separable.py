"""Factors on rows, where the hidden layer does not propagate: one small problem per node.

A node's message is then a piecewise linear function of its own factor alone, so it is least at 0, at 1 or
where a unit changes sign. With those extremes known, sufficiency is a sum of losses, as in a linear problem.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.network.inputs import Intervals
from axsolve.numerics.exact import Floats, Mask
from axsolve.problem import Answer, Found, Problem
from axsolve.relu.decider import Holds
from axsolve.search.deletion import settle
from axsolve.search.losses import choose, rooms

_BLOCK_CELLS = 1_000_000


class Extremes(NamedTuple):
    """Of each node's message, per contrast. The first axis is (lowest, highest)."""

    changes: Floats  # 2 x contrasts x nodes: the extreme, less the message at the input
    factors: Floats  # where it is reached


def extremes(slopes: Floats, bias: Floats, contrasts: Floats) -> Extremes:
    """Of ``contrasts @ relu(bias + factor * slopes[node])``, over factors from 0 to 1."""
    n_nodes, n_units = slopes.shape
    found = Extremes(*np.empty((2, 2, len(contrasts), n_nodes)))
    step = max(_BLOCK_CELLS // (n_units + 2) // max(n_units, len(contrasts)), 1)
    for start in range(0, n_nodes, step):
        nodes = slice(start, start + step)
        block = slopes[nodes]
        kinks = np.divide(-bias, block, out=np.zeros(block.shape), where=np.abs(bias) < np.abs(block))
        factors = np.column_stack([np.ones(len(block)), np.zeros(len(block)), np.maximum(kinks, 0)])
        units = np.maximum(bias + factors[:, :, None] * block[:, None, :], 0)
        messages = np.einsum("nfu,cu->cnf", units, contrasts)  # no BLAS: the same sums on every run
        for side, best in enumerate((messages.argmin(axis=2), messages.argmax(axis=2))):
            extreme = np.take_along_axis(messages, best[:, :, None], axis=2)
            found.changes[side, :, nodes] = extreme[:, :, 0] - messages[:, :, 0]
            found.factors[side, :, nodes] = factors[np.arange(len(block)), best]
    return found


class SeparableProblem(Problem):
    """``slack[r] + sum(shares * (change of each node's message)) > 0`` for every rival r.

    `error` bounds the rounding of that sum.
    """

    def __init__(
        self,
        extremes: Extremes,
        shares: Floats,
        slack: Floats,
        required: float,
        error: float,
        holds: Holds,
        slopes: Callable[[int], Floats],
    ) -> None:
        self.loss = np.abs(shares * np.where(shares < 0, *extremes.changes[::-1]), order="C")
        self.worst_factors = np.where(shares < 0, *extremes.factors[::-1])
        self.slack, self.required, self.error = slack, required, error
        self.holds, self._slopes = holds, slopes
        self.n_variables, self.intervals = len(shares), Intervals.gates(len(shares))

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        room = rooms(self.loss, self.slack, fixed)
        worst_margin = float(room.min() - self.error + self.required)
        if room.min() > self.error:
            return Answer(True, worst_margin)
        for rival in np.argsort(room)[: np.count_nonzero(room <= self.error)]:
            witness = np.where(fixed, 1.0, self.worst_factors[rival])
            holds = False if room[rival] < -self.error else self.holds(witness)
            if holds is False:
                return Answer(False, worst_margin, witness)
            if holds and fixed.all():
                return Answer(True, self.required)
        return Answer(None, worst_margin)

    def needed(self, fixed: Mask) -> Mask:
        room = rooms(self.loss, self.slack, fixed)
        return fixed & np.any(room[:, None] - self.loss < -self.error, axis=0)

    def slopes(self, rival: int) -> Floats:
        return self._slopes(rival)

    def explain(self, deadline: float = inf) -> Found:
        found = settle(self, choose(self.loss, self.slack, 2 * self.error), self.loss.sum(axis=0))
        return found._replace(minimal=self.minimal(found.fixed) or None) if found else found
