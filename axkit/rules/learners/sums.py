"""Short weighted sums that each tell one class from the classes after it.

Each is a logistic regression. Its terms are added greedily, and then those of all classes are pruned together
by Optimal Brain Surgeon (Hassibi and Stork 1993), so that a hard class gets more terms than an easy one.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from axkit.arrays import Floats, Ints

RIDGE = 1.0
GROWTH = 1.7  # how many times its share of the terms a sum has before pruning
ROUNDS = 6  # of adding terms
PRUNED = 0.12  # the share of the terms that leave between two refits
LARGEST_WEIGHTS = (1, 2, 3, 5, 9)
GOOD_ENOUGH = 1e-3  # rounding may move a sum by this share of its variance
BLOCK = 16  # features standardised at once
NEGLIGIBLE = 1e-3  # curvature, beside the largest

Terms = list[tuple[int, float]]


class _Regression:
    """One class's sum. `columns` is features x examples, standardised; the last weight is the intercept."""

    def __init__(self, columns: NDArray[np.float32], gains: Floats) -> None:
        rows = np.flatnonzero(gains)
        self.columns, self.rows = columns, rows
        self.wanted, self.counts = gains[rows] > 0, abs(gains[rows]).astype(np.float32)
        self.places: Ints = np.zeros(0, int)
        self.values, self.weights = np.ones((1, len(rows)), np.float32), np.zeros(1)
        self.refit()

    def _loss(self, weights: Floats) -> float:
        wrong = weights.astype(np.float32) @ self.values * np.where(self.wanted, -1, 1).astype(np.float32)
        losses = np.maximum(wrong, 0) + np.log1p(np.exp(-abs(wrong)))
        return float(self.counts @ losses + RIDGE * weights[:-1] @ weights[:-1] / 2)

    def _errors(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The slope and the curvature of the loss at each example."""
        chances = expit(self.weights.astype(np.float32) @ self.values)
        return self.counts * (chances - self.wanted), self.counts * chances * (1 - chances)

    def refit(self) -> None:
        """One damped step of Newton's method."""
        slopes, curvatures = self._errors()
        close = np.flatnonzero(curvatures > NEGLIGIBLE * curvatures.max())
        scaled = self.values.take(close, 1) * np.sqrt(curvatures[close])
        self.hessian = scaled @ scaled.T + RIDGE * np.eye(len(scaled))
        step = np.linalg.solve(self.hessian, self.values @ slopes + RIDGE * np.append(self.weights[:-1], 0))
        before = self._loss(self.weights)
        tries = (self.weights - step / 2**halvings for halvings in range(6))
        self.weights = next((each for each in tries if self._loss(each) < before), self.weights)

    def add(self, count: int) -> None:
        """Take in the features that the errors follow most."""
        slopes = np.zeros(self.columns.shape[1], np.float32)
        slopes[self.rows] = self._errors()[0]
        promise = abs(self.columns @ slopes)
        promise[self.places] = 0
        new = np.argsort(-promise, kind="stable")[: min(count, np.count_nonzero(promise))]
        self.places, self.weights = np.append(new, self.places), np.append(np.zeros(len(new)), self.weights)
        self.values = np.vstack([self.columns[new].take(self.rows, 1), self.values])
        self.refit()
        self.refit()

    def prunings(self, most: int) -> Iterator[tuple[float, NDArray[np.bool_], Floats]]:
        """As one term after another leaves: the most that one has cost so far, what is kept, its weights."""
        inverse, weights, kept = np.linalg.inv(self.hessian), self.weights, np.ones(len(self.weights), bool)
        cost = 0.0
        for _ in range(min(most, len(self.places))):
            free = np.flatnonzero(kept[:-1])
            costs = weights[free] ** 2 / inverse.diagonal()[free]
            term, cost = free[costs.argmin()], max(cost, costs.min())
            column = inverse[term] / inverse[term, term]
            weights, inverse = weights - weights[term] * column, inverse - np.outer(column, inverse[term])
            kept = kept & (np.arange(len(kept)) != term)
            yield cost if len(free) > 1 else np.inf, kept, weights

    def keep(self, kept: NDArray[np.bool_], weights: Floats) -> None:
        self.places, self.values, self.weights = self.places[kept[:-1]], self.values[kept], weights[kept]
        self.refit()

    def rounded(self, steps: Floats) -> Terms:
        """The smallest whole weights that do as well, where 1 stands for a standardised weight of `steps`."""
        if not len(self.places):
            return []
        steps, cross = steps[self.places], self.hessian[-1, :-1]
        hessian = (self.hessian[:-1, :-1] - np.outer(cross, cross) / self.hessian[-1, -1]) * np.outer(
            steps, steps
        )
        exact = self.weights[:-1] / steps
        pull, options = hessian @ exact, []
        if not exact.any():
            return []
        for largest in LARGEST_WEIGHTS:
            for stretch in (1, 1.15, 1.3, 1.6):
                whole = np.clip(np.rint(exact * stretch * largest / abs(exact).max()), -largest, largest)
                options.append((1 - (whole @ pull) ** 2 / (whole @ hessian @ whole) / (exact @ pull), whole))
        whole = min(options, key=lambda option: max(option[0], GOOD_ENOUGH))[1]
        return [(int(self.places[at]), whole[at]) for at in np.argsort(-whole, kind="stable") if whole[at]]


def standardised(values: Floats) -> tuple[NDArray[np.float32], Floats]:
    """Features x examples, with a mean of 0 and a variance of 1, and what each feature was divided by."""
    means = values.mean(axis=0)
    columns, spreads = np.empty(values.shape[::-1], np.float32), np.empty(len(means))
    for part in (slice(start, start + BLOCK) for start in range(0, len(means), BLOCK)):
        centred = values[:, part] - means[part]
        spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values))
        spreads[part] = np.where(spread > 1e-13 * abs(means[part]), spread, np.inf)
        columns[part] = (centred / spreads[part]).T
    return columns, spreads


def fitted_sums(
    values: Floats, units: Floats, gains: Sequence[Floats], sizes: Sequence[int]
) -> Iterator[list[Terms]]:
    """For each of the falling `sizes`, a sum for each of `gains`, with that many terms in all.

    `values` is examples x features. A sum is high where its gains are positive, and low where they are
    negative. Its weights are whole numbers from -9 to 9, times the features' `units`.
    """
    columns, spreads = standardised(values)
    sums = [_Regression(columns, each) for each in gains]
    for one in sums:
        for _ in range(ROUNDS):
            one.add(int(np.ceil(GROWTH * sizes[0] / len(sums) / ROUNDS)))
    for size in sizes:
        while (total := sum(len(one.places) for one in sums)) > size:
            leaving = min(total - size, int(np.ceil(PRUNED * total)))
            steps = [(*step, one) for one in sums for step in one.prunings(leaving)]
            last = {step[3]: step[1:3] for step in sorted(steps, key=lambda step: step[0])[:leaving]}
            for one, (kept, weights) in last.items():
                one.keep(kept, weights)
        yield [
            [(at, float(f"{weight * units[at]:.1g}")) for at, weight in one.rounded(spreads * units)]
            for one in sums
        ]
