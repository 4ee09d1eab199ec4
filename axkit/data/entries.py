"""Sparse matrices from lists of entries, in which an entry may be repeated but not contradicted."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.limits import check_size
from axkit.errors import InputError

Complaint = Callable[[str, int | None], InputError]  # from a cause and a line


class Entries:
    """A growing list of (row, column, value), each with the line that gave it if there are lines."""

    def __init__(self, what: str, complain: Complaint) -> None:
        self._what, self._complain = what, complain
        self._stores: tuple[array[Any], ...] = (array("i"), array("i"), array("d"), array("I"))

    def add(self, rows: Ints, columns: Ints, values: Floats, lines: Ints | None = None) -> None:
        """Append entries whose rows and columns are known to be in range."""
        for store, part in zip(self._stores, (rows, columns, values, lines), strict=True):
            if part is not None:
                store.frombytes(np.asarray(part, store.typecode).tobytes())
        check_size(len(self._stores[0]), self._what)

    def move_columns(self, places: Ints) -> None:
        """Move the entries of each column c to the column ``places[c]``."""
        columns = np.asarray(self._stores[1])
        columns[:] = places[columns]

    def adjacency(self, ids: Sequence[object], *, directed: bool) -> sparse.csr_array:
        """The entries as edges. Unless `directed`, an edge listed in both directions is one edge."""
        sources, targets = map(np.asarray, self._stores[:2])
        if not directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        advice = "" if directed else "; if direction matters, read the graph as directed"
        kept = self._distinct(
            sources,
            targets,
            lambda s, t: f"the edge from {str(ids[s])!r} to {str(ids[t])!r} has two weights",
            advice,
        )
        sources, targets, weights = sources[kept], targets[kept], np.asarray(self._stores[2])[kept]
        if not directed:
            back = sources != targets
            sources, targets = np.r_[sources, targets[back]], np.r_[targets, sources[back]]
            weights = np.r_[weights, weights[back]]
        return sparse.csr_array((weights, (sources, targets)), shape=(len(ids), len(ids)))

    def features(self, ids: Sequence[object], names: Sequence[str]) -> sparse.csr_array:
        """The entries as the feature values of nodes."""
        nodes, features, values = map(np.asarray, self._stores[:3])
        kept = self._distinct(
            nodes, features, lambda n, f: f"feature {names[f]!r} of node {ids[n]!r} has two values"
        )
        return sparse.csr_array((values[kept], (nodes[kept], features[kept])), shape=(len(ids), len(names)))

    def _distinct(self, rows: Ints, columns: Ints, told: Callable[[int, int], str], advice: str = "") -> Ints:
        """The positions of the entries that repeat no earlier one."""
        values, lines = np.asarray(self._stores[2]), self._stores[3]
        keys = rows.astype(np.int64) << 32 | columns
        order = np.argsort(keys, kind="stable")
        keys.sort()
        repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        if len(clashes := repeats[values[order[repeats]] != values[order[repeats - 1]]]):
            first, second = order[clashes[0] - 1], order[clashes[0]]
            cause = f"{told(rows[first], columns[first])}, {values[first]} and {values[second]}{advice}"
            raise self._complain(cause, lines[second] if lines else None)
        return np.delete(order, repeats)
