"""Keeping rare classes in sight while rules are learnt."""

import numpy as np

from axkit.arrays import Ints

RARE_BELOW = 0.25  # of the average class
MOST_WEIGHT = 100


def weights(labels: Ints) -> Ints:
    """How many times each example counts: once, or as often as it takes for its class to be rare no more."""
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.clip(RARE_BELOW * counts.mean() // counts, 1, MOST_WEIGHT).astype(int)[classes]
