"""What every data set has: targets to classify, with their ids, labels and split."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from axkit.arrays import Frozen, Ints, read_only
from axkit.data.encoding import Encoding
from axkit.data.labels import class_of_labels
from axkit.data.splits import Split, as_indices, checked_split, default_split
from axkit.errors import InputError, guess, some
from axsolve.network.propagation import entry_rows

MAX_CLASSES = 10_000
LIST_AS_ZERO = "a feature that no node has can be listed with the value 0"


def numbered(count: int) -> tuple[str, ...]:
    """The names of things that have none: their indices."""
    return tuple(map(str, range(count)))


def as_list(items: Any, expected: str) -> list[Any]:
    """The items of an argument that should hold several."""
    if not np.iterable(items):
        raise InputError(f"expected {expected}, got {items!r:.60}")
    return list(items)


def with_changes(current: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, with some changed."""
    if unknown := [name for name in changes if name not in current]:
        raise InputError(f"cannot replace {some(unknown)}; expected one of {some(current, len(current))}")
    return current | changes


class _Names(tuple[str, ...]):
    """Distinct texts, which need no second check."""


def checked_names(names: Iterable[Any] | None, count: int, what: str) -> tuple[str, ...]:
    """`count` distinct names as text."""
    if names is None:
        return _Names(numbered(count))
    if isinstance(names, _Names) and len(names) == count:
        return names
    texts = _Names(map(str, as_list(names, f"a list of {what}")))
    if len(texts) != count:
        raise InputError(f"expected {count:,} {what}, got {len(texts):,}")
    if len(set(texts)) != count:
        raise InputError(f"{what} must be distinct; repeated: {some(Counter(texts) - Counter(set(texts)))}")
    return texts


def _coded_labels(labels: Any, class_names: Sequence[Any] | None) -> tuple[Ints, tuple[str, ...]]:
    """Class indices and names, from indices (-1 for none) or from text ("" for none)."""
    given = np.asarray(labels)
    class_names = None if class_names is None else as_list(class_names, "a list of class names")
    if given.dtype.kind in "OUT":
        texts = ["" if label is None or label != label else str(label) for label in given]
        if class_names is None:
            texts = list(map(class_of_labels(texts).__getitem__, texts))
        known = sorted(set(texts) - {""}) if class_names is None else list(map(str, class_names))
        code = {"": -1} | {name: index for index, name in enumerate(known)}
        if unknown := sorted(set(texts) - set(code)):
            raise InputError(f"labels that are not among the class names: {some(unknown)}")
        given, class_names = np.array([code[text] for text in texts]), known
    if given.dtype.kind not in "biuf" or np.any(given != np.floor(given * 1.0)) or np.any(given < -1):
        raise InputError("labels must be names, or whole numbers from 0 with -1 for no label")
    largest = given.astype(float).max(initial=-1)
    count = largest + 1 if class_names is None else len(class_names)
    if count > MAX_CLASSES:
        raise InputError(f"the labels make {count:,.0f} classes; the limit is {MAX_CLASSES:,}")
    if largest >= count:
        raise InputError(f"label {largest:.0f} has no name among the {count} class names")
    return read_only(given.astype(np.int64)), checked_names(class_names, int(count), "class names")


class Dataset(Frozen, ABC):
    """Targets to classify: the nodes of one graph, or the graphs of a collection. Immutable."""

    noun: ClassVar[str]  # what one target is called on screen
    adjacency: sparse.csr_array  # over all nodes, as are the features
    features: sparse.csr_array
    encoding: Encoding | None = None  # how the features came from the columns of a table

    def __init__(
        self,
        n_targets: int,
        n_features: int,
        *,
        labels: Any,
        feature_names: Iterable[Any] | None,
        class_names: Sequence[Any] | None,
        ids: Iterable[Any] | None,
        split: Any,
        name: str,
    ) -> None:
        self.name = name
        self.n_targets = n_targets
        self.n_features = n_features
        self.ids = checked_names(ids, n_targets, f"{self.noun} ids")
        self.feature_names = checked_names(feature_names, n_features, "feature names")
        if labels is not None:
            expected = f"expected {n_targets:,} labels, one per {self.noun}"
            try:
                labels = np.asarray(labels)
            except (TypeError, ValueError, RuntimeError) as error:
                raise InputError(f"{expected} ({error})") from error
            if labels.shape != (n_targets,):
                raise InputError(f"{expected}, got {labels.shape or repr(labels.item())!s:.60}")
        codes, self.class_names = _coded_labels([] if labels is None else labels, class_names)
        self.labels = None if labels is None else codes
        self.given_split = None if split is None else checked_split(split, n_targets, self.noun)

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of all that a prediction can depend on."""

    @abstractmethod
    def replace(self, **changes: Any) -> Self:
        """A copy with some constructor arguments changed."""

    def encoded(self, encoding: Encoding | None) -> Self:
        """These data with the features that another encoding gives their tables, if they have tables."""
        return self

    def trimmed(self, count: int | None) -> Self:
        """Without the numbered features past `count`, if those are all zero."""
        spare = count and count < self.n_features and self.features.indices.max(initial=0) < count
        if spare and self.feature_names == numbered(self.n_features):
            return self.replace(features=self.features[:, :count], feature_names=None)
        return self

    def binarized(self) -> Self:
        """These data with every non-zero feature set to 1."""
        return self if self.is_boolean else self.replace(features=self.features != 0)

    @cached_property
    def is_boolean(self) -> bool:
        """Whether every feature is 0 or 1."""
        return bool(np.all(self.features.data == 1))

    @cached_property
    def is_directed(self) -> bool:
        """Whether some edge lacks a reverse edge of the same weight."""
        return bool((self.adjacency != self.adjacency.T).nnz)

    @cached_property
    def is_weighted(self) -> bool:
        """Whether some edge has a weight other than 1."""
        return bool(np.any(self.adjacency.data != 1))

    @cached_property
    def n_edges(self) -> int:
        """The number of edges; an undirected edge counts once."""
        loops = int(np.sum(entry_rows(self.adjacency) == self.adjacency.indices))
        return self.adjacency.nnz if self.is_directed else (self.adjacency.nnz + loops) // 2

    @cached_property
    def split(self) -> Split:
        """The split that came with the data, or else a seeded stratified one."""
        if self.given_split is not None:
            return self.given_split
        return default_split(self.labels, self.n_targets)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {id_: index for index, id_ in enumerate(self.ids)}

    def index(self, id_: object) -> int:
        """The index of the target with this id."""
        if (index := self._positions.get(str(id_))) is None:
            first = next(iter(self.ids), "")
            if first.isdecimal() and all(own == str(n) for n, own in enumerate(self.ids, int(first))):
                hint = f"; ids in {self.name} run from {first} to {self.ids[-1]}"
            else:
                hint = guess(str(id_), self.ids) or f"; ids in {self.name} are {some(self.ids)}"
            raise InputError(f"unknown {self.noun} {str(id_)!r}{hint}")
        return index

    def targets(self, chosen: Any = None) -> Ints:
        """Checked target indices, from indices or a mask; all of them for None."""
        return np.arange(self.n_targets) if chosen is None else as_indices(chosen, self.n_targets, self.noun)
