"""Training, validation and test targets."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from axkit.arrays import Ints, check_seed, read_only
from axkit.errors import InputError


class Split(NamedTuple):
    """Three disjoint sorted index arrays. A target may be in none of them."""

    train: Ints
    validation: Ints
    test: Ints


def as_indices(chosen: Any, count: int, noun: str) -> Ints:
    """Checked indices, from one index, several, or a Boolean mask."""
    try:
        array = np.atleast_1d(np.asarray(list(chosen) if isinstance(chosen, set | frozenset) else chosen))
    except ValueError as error:
        raise InputError(f"expected {noun} indices, got {chosen!r:.60}") from error
    if array.dtype == bool and array.shape == (count,):
        return np.flatnonzero(array)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        hint = "; graph.index(id) gives an id's index" * (array.dtype.kind == "U")
        raise InputError(f"expected {noun} indices or a mask of length {count:,}, got {chosen!r:.60}{hint}")
    if len(unknown := array[(array < 0) | (array >= count)]):
        raise InputError(f"unknown {noun} {unknown[0]}: indices run from 0 to {count - 1:,}")
    return array.astype(np.int64)


def checked_split(parts: Any, count: int, noun: str) -> Split:
    """A Split from three masks or index arrays."""
    if not isinstance(parts, Collection) or isinstance(parts, str | Mapping):
        raise InputError(f"expected a split as (train, validation, test), got {type(parts).__name__}")
    if len(parts) != len(Split._fields):
        raise InputError(f"a split has three parts (train, validation, test), got {len(parts)}")
    split = Split(*(read_only(np.unique(as_indices(part, count, noun))) for part in parts))
    if len(shared := np.flatnonzero(np.bincount(np.concatenate(split)) > 1)):
        raise InputError(f"{noun} {shared[0]} is in two parts of the split")
    return split


def stratified_split(labels: Ints, seed: int = 0) -> Split:
    """Deal each class 60:20:20. Every class gets a training target; unlabelled ones (-1) are left out."""
    check_seed(seed)
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    part = np.full(len(labels), -1)
    for label in np.unique(labels[labels >= 0]):
        members = shuffled[labels[shuffled] == label]
        part[members] = np.resize([0, 1, 2, 0, 0], len(members))
    return Split(*(read_only(np.flatnonzero(part == index)) for index in range(3)))


def default_split(labels: Ints | None, count: int) -> Split:
    """The split of data that came without one."""
    return stratified_split(labels if labels is not None and np.any(labels >= 0) else np.zeros(count, int))


def stratified_folds(labels: Ints, count: int, seed: int = 0) -> list[Split]:
    """Deal each class into folds. Split k tests on fold k and validates on the next; -1 is left out."""
    check_seed(seed)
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
