"""Splits for cross-validation."""

import numpy as np

from axkit.arrays import Ints
from axkit.data.splits import Split
from axkit.errors import InputError


def stratified_folds(labels: Ints, count: int, seed: int = 0) -> list[Split]:
    """Deal each class into folds. Split k tests on fold k and validates on the next; -1 is left out."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    if not isinstance(count, int | np.integer) or not 3 <= count <= len(shuffled):
        raise InputError(
            f"expected from 3 folds up to one for each of {len(shuffled):,} labels, got {count!r}"
        )
    fold = np.full(len(labels), -1)
    fold[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(shuffled)) % count
    splits = []
    for k in range(count):
        test, validation = fold == k, fold == (k + 1) % count
        splits.append(Split(*map(np.flatnonzero, ((fold >= 0) & ~test & ~validation, validation, test))))
    return splits
