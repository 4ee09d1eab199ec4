"""Linear problems in which stored values may shrink to zero, and up to k absent ones may also rise to 1.

The additions do not depend on what is fixed. So each rival's slack just loses its k most harmful ones, and
everything else is as in the present domain.
"""

from collections.abc import Callable
from functools import cache
from heapq import nlargest
from itertools import islice

import numpy as np
from scipy import sparse

from axsolve.linear.entries import Features, Targets, find
from axsolve.linear.problem import LinearProblem
from axsolve.linear.solver import LinearSolver
from axsolve.network.fields import Walker, walk, workspace
from axsolve.network.inputs import Inputs
from axsolve.network.layer import Layer
from axsolve.numerics.compiled import kernel, kernel_array, leaf
from axsolve.numerics.exact import EPSILON, Dyadic, Floats, Ints
from axsolve.problem import rivals_of


@leaf
def _worst(
    features: Features, nodes: Ints, weight: Floats, contrast: Floats, order: Ints, loss: Floats, pairs: Ints
) -> None:
    """Fill `loss`, a heap of zeros, with the largest losses of absent pairs. `order` sorts the `contrast`."""
    for slot in range(len(nodes)):
        node = nodes[slot]
        for rank in range(len(order)):
            feature = order[rank if weight[slot] > 0 else len(order) - 1 - rank]
            harm = -weight[slot] * contrast[feature]
            if not harm > loss[0]:
                break
            if find(features.indices, features.indptr[node], features.indptr[node + 1], feature) >= 0:
                continue
            at = 0  # the least loss leaves, and the new one sinks to its place
            while 2 * at + 1 < len(loss):
                child = 2 * at + 1
                if child + 1 < len(loss) and loss[child + 1] < loss[child]:
                    child += 1
                if harm <= loss[child]:
                    break
                loss[at], pairs[at, 0], pairs[at, 1] = loss[child], pairs[child, 0], pairs[child, 1]
                at = child
            loss[at], pairs[at, 0], pairs[at, 1] = harm, node, feature


@kernel
def _worst_additions(
    walker: Walker, features: Features, targets: Ints, contrasts: Floats, orders: Ints, count: int
) -> tuple[Floats, Floats, Ints]:
    """Targets x rivals: the total loss to additions. For the last target, also each loss and its pair."""
    work, totals = workspace(len(walker.indptr) - 1), np.zeros((len(targets), len(contrasts)))
    loss, pairs = np.zeros((len(contrasts), count)), np.zeros((len(contrasts), count, 2), np.int64)
    for t in range(len(targets)):
        nodes, weight = walk(walker, targets[t], work)
        for r in range(len(contrasts)):
            for i in range(count):
                loss[r, i] = 0.0
            _worst(features, nodes, weight, contrasts[r], orders[r], loss[r], pairs[r])
            for i in range(count):
                totals[t, r] += loss[r, i]
    return totals, loss, pairs


class AdditionsProblem(LinearProblem):
    """A problem whose margins allow for additions: per rival, the `pairs`, or ``exact_additions(rival)``."""

    def __init__(
        self,
        plain: LinearProblem,
        loss: Floats,
        pairs: list[Ints],
        error: float,
        exact_additions: Callable[[int], tuple[Dyadic, Ints]],
    ) -> None:
        self._pairs, self._exact_additions = pairs, cache(exact_additions)

        def exact(rival: int) -> tuple[Dyadic, Dyadic]:
            coefficients, _, slack = plain.exact(rival)
            return coefficients, slack + Dyadic.of(plain.required) - self._exact_additions(rival)[0]

        margins = plain.slack + plain.required - loss
        super().__init__(plain.coefficients, margins, plain.intervals, plain.required, error, exact)

    def added(self, witness: Floats) -> Ints:
        moves = witness - self.intervals.value
        left = self.slack + (self.coefficients * moves).sum(axis=1)
        pairs = self._pairs[int(np.argmin(left))]
        rounding = EPSILON * len(moves) * (np.abs(self.coefficients) @ np.abs(moves)).max()
        if left.min() >= -2 * self.error - rounding:
            exact = [self.exact(rival) for rival in range(len(left))]
            rooms = [(slack + (row * Dyadic.of(moves)).sum()).fraction() for row, _, slack in exact]
            pairs = self._exact_additions(rooms.index(min(rooms)))[1]
        return pairs


class AdditionsSolver(LinearSolver):
    """The problems of the present domain, with `count` additions allowed for."""

    def __init__(
        self, layer: Layer, operator: sparse.csr_array, inputs: Inputs, required: float, count: int
    ) -> None:
        super().__init__(layer, operator, inputs, required)
        self.count = count
        # Bounds the losses of any `count` additions. Their largest sum errs no more than some such sum does.
        most = 2 * count * layer.magnitude(operator, np.full(operator.shape[0], layer.input_gains().max()))
        self._magnitude = self._magnitude + most
        depth = layer.depth(operator) + count + 4
        self._error = self._error + EPSILON * (depth * most + 4 * self._magnitude)
        self._sorted: dict[int, tuple[Floats, Ints]] = {}  # the contrasts and their order, by prediction

    def _additions(self, targets: Ints) -> tuple[Floats, Floats, Ints]:
        """`_worst_additions` for targets of one predicted class."""
        if (prediction := int(self.predictions[targets[0]])) not in self._sorted:
            contrasts = self._contrasts(targets[0])
            order = np.argsort(contrasts, axis=1, kind="stable")
            self._sorted[prediction] = kernel_array(contrasts), kernel_array(order, np.int32)
        known = self.walker, self._features, kernel_array(targets, np.int64)
        return _worst_additions(*known, *self._sorted[prediction], self.count)

    def known(self, targets: Ints) -> Targets:
        plain = super().known(targets)
        slack = plain.slack.copy()
        for prediction in np.unique(plain.predictions):
            own = plain.predictions == prediction
            slack[own] -= self._additions(targets[own])[0]
        return plain._replace(slack=kernel_array(slack))

    def pair_problem(self, target: int) -> tuple[AdditionsProblem, Ints]:
        plain, variables = super().pair_problem(target)
        (totals,), loss, pairs = self._additions(np.array([target]))
        harmful = [own[harm > 0] for own, harm in zip(pairs, loss, strict=True)]
        error = float(self._error[target])
        return AdditionsProblem(plain, totals, harmful, error, lambda r: self._exactly(target, r)), variables

    def _exactly(self, target: int, rival: int) -> tuple[Dyadic, Ints]:
        """The total loss to a rival's worst additions without rounding, and their pairs."""
        weights, prediction, matrix = self.layer.weights, self.predictions[target], self.inputs.matrix
        other = rivals_of(prediction, weights.shape[1])[rival]
        harm = Dyadic.of(weights[:, other]) - Dyadic.of(weights[:, prediction])
        rising = np.argsort(harm.integers, kind="stable").tolist()
        nodes, weight, _ = self.layer.exact_row(self.operator, target)
        candidates = []
        for node, scale in zip(nodes.tolist(), weight.integers, strict=True):
            stored = set(matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]].tolist())
            absent = (j for j in (reversed(rising) if scale > 0 else rising) if j not in stored)
            candidates += [(scale * harm.integers[j], node, j) for j in islice(absent, self.count)]
        worst = [each for each in nlargest(self.count, candidates) if each[0] > 0]
        total = Dyadic(sum(each[0] for each in worst), weight.exponent + harm.exponent)
        return total, np.array([each[1:] for each in worst], np.int64).reshape(-1, 2)
