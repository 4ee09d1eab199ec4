"""Sparse matrices from lists of entries, and what a repeated entry means."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.limits import check_size
from axkit.errors import InputError, warn
from axkit.text import counted

Bools = NDArray[np.bool_]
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

    def edges(
        self,
        ids: Sequence[object],
        *,
        directed: bool | Bools,
        declared: bool | Bools = False,
        amounts: bool = False,
    ) -> dict[str, Any]:
        """The entries as the `adjacency` and `mirrored` of a Graph.

        An edge that is not `directed` runs both ways, and is one edge if it is listed in both directions.
        That is mirroring, unless the source `declared` it undirected. Both may be given for each entry.
        Repeats in one direction add up if the values are `amounts`.
        """
        sources, targets, weights = map(np.asarray, self._stores[:3])
        kept, totals = self._merged(
            np.where(directed, sources, sources + len(ids)),  # one-way edges are kept apart from the others
            targets,
            lambda at: f"the edge from {str(ids[sources[at]])!r} to {str(ids[targets[at]])!r}",
            amounts,
        )
        one_way = np.broadcast_to(directed, weights.shape)[kept]
        both = kept[~one_way]
        forth = sparse.coo_array((totals[~one_way], (sources[both], targets[both])), shape=(len(ids),) * 2)
        lone = self._lacking_reverse(forth, both, ids, amounts)
        adjacency = sparse.csr_array(
            (
                np.r_[totals, forth.data[lone]],
                (np.r_[sources[kept], forth.col[lone]], np.r_[targets[kept], forth.row[lone]]),
            ),
            shape=forth.shape,
        )
        if not amounts and one_way.any() and len(both):
            adjacency.data[:] = 1  # an edge that is listed as both kinds
        return {
            "adjacency": adjacency,
            "mirrored": not np.broadcast_to(declared, weights.shape)[both[lone]].all(),
        }

    def _lacking_reverse(
        self, edges: sparse.coo_array, at: Ints, ids: Sequence[object], amounts: bool
    ) -> Bools:
        """Which of these sorted, distinct edges lack their reverse. The others must agree with it."""
        keys, reversed_keys = _keys(edges.row, edges.col), _keys(edges.col, edges.row)
        reverse = np.searchsorted(keys, reversed_keys).clip(max=len(keys) - 1)
        lone = keys[reverse] != reversed_keys
        second = np.flatnonzero(~lone & (at > at[reverse]))

        def told(edge: int) -> str:
            return f"the edge between {str(ids[edges.col[edge]])!r} and {str(ids[edges.row[edge]])!r}"

        advice = "if direction matters, read the graph as directed"
        if len(clashes := second[edges.data[second] != edges.data[reverse[second]]]):
            edge = clashes[0]
            cause = (
                f"{told(edge)} has two weights, {edges.data[reverse[edge]]} and {edges.data[edge]}; {advice}"
            )
            raise self.error(cause, at[edge])
        if amounts and len(second) and lone.any() and np.any(edges.data != 1):
            cause = (
                f"{told(second[0])} is listed both ways, unlike others, and its weight counts once; {advice}"
            )
            warn(str(self.error(cause, at[second[0]])))
        return lone

    def features(self, ids: Sequence[object], names: Sequence[str]) -> sparse.csr_array:
        """The entries as the feature values of nodes."""
        nodes, features = map(np.asarray, self._stores[:2])
        kept, values = self._merged(
            nodes, features, lambda at: f"feature {names[features[at]]!r} of node {ids[nodes[at]]!r}"
        )
        return sparse.csr_array((values, (nodes[kept], features[kept])), shape=(len(ids), len(names)))

    def _merged(
        self, rows: Ints, columns: Ints, told: Callable[[int], str], amounts: bool = False
    ) -> tuple[Ints, Floats]:
        """The position of each cell's first entry, and the cell's value, by row and column.

        Repeated `amounts` add up. Otherwise only 0 or 1, which say "absent" and "present", may be repeated.
        """
        keys = _keys(rows, columns)
        order = np.argsort(keys, kind="stable")
        keys.sort()
        repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        values = np.asarray(self._stores[2])[order]
        if amounts and len(repeats):
            at = order[repeats].min()
            cause = f"{told(at)} is listed again; the weights of {counted(len(repeats), 'repeat')} are added"
            warn(str(self.error(cause, at)))
            starts = np.delete(np.arange(len(keys)), repeats)
            ascending = values[np.lexsort((values, keys))]  # so that the order of rows cannot change a sum
            return order[starts], np.add.reduceat(ascending, starts)
        earlier, later = values[repeats - 1], values[repeats]
        if len(clashes := np.flatnonzero((earlier != later) | ~np.isin(later, (0, 1)))):
            clash, at = clashes[0], order[repeats[clashes[0]]]
            cause = (
                f"{told(at)} has two values, {earlier[clash]} and {later[clash]}; keep one, or add them up"
            )
            raise self.error(cause, at)
        return np.delete(order, repeats), np.delete(values, repeats)

    def error(self, cause: str, at: int) -> InputError:
        """An error about the entry at this position."""
        lines = self._stores[3]
        return self._complain(cause, lines[at] if lines else None)


def _keys(rows: Ints, columns: Ints) -> Ints:
    return rows.astype(np.int64) << 32 | columns
