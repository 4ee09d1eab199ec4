"""Sets of fixed variables, stored compactly, for one target and for many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from axsolve.network.inputs import LimitError
from axsolve.numerics.exact import Ints, Mask

MAX_PAIRS = 100_000_000  # in one expanded set
_LISTED_BITS = 24  # that a listed feature takes in a file
_NO_BANDS = np.empty((0, 0), np.uint8), np.zeros(1, np.int64), np.empty(0, np.int32)


def pair_keys(pairs: Ints) -> Ints:
    """One integer per row, in the rows' sort order; a row has one or two columns."""
    return (pairs[:, 0].astype(np.int64) << 32) | pairs[:, -1]


def _among(values: Ints, others: Ints) -> Mask:
    """`np.isin`, in a fifth of its time on short arrays."""
    others = np.sort(others)
    return others.searchsorted(values, "right") > others.searchsorted(values)


class Band(NamedTuple):
    """The pairs ``(nodes[i], j)`` with ``i < cuts[j]``."""

    nodes: Ints
    cuts: Ints

    def pairs(self) -> Ints:
        cuts = self.cuts.astype(np.int64)
        features = np.repeat(np.arange(len(cuts)), cuts)
        ranks = np.arange(len(features)) - (np.cumsum(cuts) - cuts)[features]
        return np.column_stack([self.nodes[ranks], features])

    def holds(self, pairs: Ints) -> Mask:
        ranks = np.full(int(max(self.nodes.max(initial=0), pairs[:, 0].max(initial=0))) + 1, len(self.nodes))
        ranks[self.nodes] = np.arange(len(self.nodes))
        return ranks[pairs[:, 0]] < self.cuts[pairs[:, 1]]


class FixedSet(NamedTuple):
    """One target's fixed variables: those in the bands or in the list, but not in both."""

    listed: Ints  # k x width; with bands, (node, feature) pairs
    size: int  # -1: the target has no explanation
    minimal: bool | None
    lower_bound: int  # on the size of any sufficient set
    bands: tuple[Band, ...] = ()

    @classmethod
    def of(cls, members: Ints, minimal: bool | None, bands: tuple[Band, ...] = ()) -> "FixedSet":
        """The set of exactly these members, written against some bands."""
        size, bound = len(members), int(len(members) > 0 and minimal is True)  # then the empty set is too few
        return cls(cls(members, size, None, 0, bands).members(), size, minimal, bound, bands)

    @classmethod
    def none(cls, width: int) -> "FixedSet":
        return cls(np.empty((0, width), np.int32), -1, False, 0)

    def members(self) -> Ints:
        """Every fixed variable, sorted."""
        if self.size > MAX_PAIRS:
            raise LimitError(f"its {self.size:,} pairs are too many to list")
        parts = (self.listed, *(band.pairs() for band in self.bands))
        keys, counts = np.unique(np.concatenate([pair_keys(part) for part in parts]), return_counts=True)
        return np.column_stack(np.divmod(keys[counts % 2 == 1], 1 << 32)[: self.listed.shape[1]])

    def feature_counts(self, nodes: Ints, n_features: int) -> Ints:
        """Per feature, at how many of these nodes it is fixed. Nothing is expanded."""
        listed = self.listed[_among(self.listed[:, 0], nodes)]
        counts = np.bincount(listed[:, 1], minlength=n_features)
        for band in self.bands:
            counts += np.append(0, np.cumsum(_among(band.nodes, nodes)))[band.cuts]
            counts -= 2 * np.bincount(listed[band.holds(listed), 1], minlength=n_features)
        return counts


def narrowed(array: Ints) -> Ints:
    """Counts or indices in the smallest type that holds them."""
    return array.astype(np.min_scalar_type(int(array.max(initial=0))))


def _offsets(lengths: Sequence[int] | Ints) -> Ints:
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


@dataclass(frozen=True)
class FixedSets:
    """Many sets in flat arrays. Each ``*_ends`` array starts with 0 and delimits what follows it."""

    sizes: Ints
    minimal: Mask  # proved minimal
    lower_bounds: Ints
    listed_ends: Ints  # per target
    listed: Ints
    band_ends: Ints  # per target
    cuts: Ints  # bands x features
    node_ends: Ints  # per band
    nodes: Ints
    #: For large sets of whole features, in place of the list: targets x features, as `np.packbits` makes it.
    bits: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.uint8))

    @classmethod
    def pack(cls, sets: Sequence[FixedSet], width: int = 2) -> "FixedSets":
        bands = [band for each in sets for band in each.bands]
        return cls(
            np.array([each.size for each in sets], np.int64),
            np.array([each.minimal is True for each in sets], bool),
            np.array([each.lower_bound for each in sets], np.int64),
            _offsets([len(each.listed) for each in sets]),
            np.concatenate([each.listed for each in sets] or [np.empty((0, width), int)], dtype=np.int32),
            _offsets([len(each.bands) for each in sets]),
            np.array([band.cuts for band in bands]) if bands else np.empty((0, 0), np.uint8),
            _offsets([len(band.nodes) for band in bands]),
            np.concatenate([np.empty(0, np.int32), *(band.nodes for band in bands)]),
        )

    @classmethod
    def minimal_ones(cls, sizes: Ints, listed_ends: Ints, listed: Ints, *bands: Ints) -> "FixedSets":
        """Sets that are each minimal, unless of size -1."""
        bands = bands or (np.zeros(len(sizes) + 1, np.int64), *_NO_BANDS)
        return cls(sizes, sizes >= 0, (sizes > 0).astype(np.int64), listed_ends, listed, *bands)

    @classmethod
    def of_mask(cls, sizes: Ints, mask: Mask) -> "FixedSets":
        """Minimal sets from a mask of targets x features: as a list or as bits, whichever is smaller."""
        lengths = np.maximum(sizes, 0)
        if _LISTED_BITS * lengths.sum() > mask.size:
            sets = cls.minimal_ones(sizes, _offsets(0 * sizes), np.empty((0, 1), np.int32))
            return replace(sets, bits=np.packbits(mask, axis=1))
        listed = np.flatnonzero(mask) % max(mask.shape[1], 1)
        return cls.minimal_ones(sizes, _offsets(lengths), listed.astype(np.int32)[:, None])

    def as_mask(self, width: int) -> Mask:
        """The inverse of `of_mask`."""
        if len(self.bits):
            return np.unpackbits(self.bits, axis=1, count=width).view(bool)
        mask = np.zeros((len(self), width), bool)
        mask[np.repeat(np.arange(len(self)), np.diff(self.listed_ends)), self.listed[:, 0]] = True
        return mask

    def packed(self) -> dict[str, np.ndarray]:
        """The arrays for a file, where the list is runs of one node and the narrowest integers that serve."""
        arrays = dict(vars(self))
        listed = arrays.pop("listed")
        if not len(self.bits):
            del arrays["bits"]
        starts = np.flatnonzero(np.diff(listed[:, 0], prepend=np.int32(-1)) != 0)
        runs = {"run_nodes": listed[starts, 0], "run_lengths": np.diff(starts, append=len(listed))}
        return arrays | {name: narrowed(part) for name, part in (runs | {"features": listed[:, 1:]}).items()}

    @classmethod
    def unpacked(cls, arrays: Mapping[str, np.ndarray]) -> "FixedSets":
        """The inverse of `packed`."""
        rest = dict(arrays)
        nodes, lengths, features = (rest.pop(name) for name in ("run_nodes", "run_lengths", "features"))
        if lengths.sum() != len(features) or max(nodes.max(initial=0), features.max(initial=0)) >= 2**31:
            raise ValueError("its runs do not fit its list")
        listed = np.empty((len(features), 1 + features.shape[1]), np.int32)
        listed[:, 0], listed[:, 1:] = np.repeat(nodes, lengths), features
        return cls(listed=listed, **rest)

    def validate(self, ends: Sequence[float]) -> None:
        """Raise ValueError unless the arrays fit together and each column of the list is below its end."""
        arrays = vars(self).values()
        spans = (
            (self.listed_ends, len(self), self.listed),
            (self.band_ends, len(self), self.cuts),
            (self.node_ends, len(self.cuts), self.nodes),
        )
        if not (
            all(array.dtype.kind in "biu" for array in arrays)
            and self.sizes.shape == self.minimal.shape == self.lower_bounds.shape == (len(self),)
            and all(
                own.shape == (count + 1,)
                and own[0] == 0
                and own[-1] == len(rows)
                and np.all(own[:-1] <= own[1:])
                for own, count, rows in spans
            )
            and (self.listed.ndim, self.cuts.ndim, self.nodes.ndim) == (2, 2, 1)
            and self.listed.shape[1] == len(ends)
            and min(array.min(initial=0) for array in (self.listed, self.cuts, self.nodes)) >= 0
            and all(column.max(initial=0) < end for column, end in zip(self.listed.T, ends, strict=True))
            and (not len(self.cuts) or self.cuts.shape[1] == ends[-1])
            and np.all(self.cuts.max(axis=1, initial=0) <= np.diff(self.node_ends))
            and (self.bits.shape == (0, 0) or self._bits_fit(ends))
        ):
            raise ValueError("its arrays do not fit together")

    def _bits_fit(self, ends: Sequence[float]) -> bool:
        """Whether they stand alone, with a row for each target and no bit past the last feature."""
        return (
            (len(ends), len(self.listed), len(self.cuts), self.bits.dtype) == (1, 0, 0, np.uint8)
            and self.bits.shape == (len(self), np.ceil(ends[0] / 8))
            and not (self.bits[:, -1:] & (255 >> (int(ends[0] - 1) % 8 + 1))).any()
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, i: int) -> FixedSet:
        bands = tuple(
            Band(self.nodes[self.node_ends[band] : self.node_ends[band + 1]], self.cuts[band])
            for band in range(self.band_ends[i], self.band_ends[i + 1])
        )
        size = int(self.sizes[i])
        listed = self.listed[self.listed_ends[i] : self.listed_ends[i + 1]]
        if len(self.bits):
            listed = np.unpackbits(self.bits[i]).view(bool).nonzero()[0].astype(np.int32)[:, None]
        minimal = size >= 0 and (bool(self.minimal[i]) or None)
        return FixedSet(listed, size, minimal, int(self.lower_bounds[i]), bands)

    def renumbered(self, features: Ints) -> "FixedSets":
        """The same sets of pairs or features, with feature j called ``features[j]``."""
        if len(self.bits):
            mask = self.as_mask(len(features))[:, np.argsort(features)]
            return replace(self, bits=np.packbits(mask, axis=1))
        listed = np.column_stack([self.listed[:, :-1], features[self.listed[:, -1]]]).astype(np.int32)
        cuts = self.cuts[:, np.argsort(features)] if len(self.cuts) else self.cuts
        return replace(self, listed=listed, cuts=cuts)
