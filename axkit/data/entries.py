"""Sparse matrices from lists of entries, and what a repeated entry means."""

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
Complaint = Callable[[str, int], InputError]  # from a cause and an entry's position

#: What the weights of a repeated edge may become.
REPEATS = {"sum": np.add, "mean": np.add, "max": np.maximum, "min": np.minimum, "count": np.add}


def check_direction(directed: object) -> None:
    """Text such as "no" would count as true."""
    if directed is not None and not (isinstance(directed, int | np.bool_) and directed in (0, 1)):
        raise InputError(f"directed must be True, False or None, got {directed!r:.60}")


class Entries:
    """A list of (row, column, value), whose rows and columns are known to be in range."""

    def __init__(self, what: str, error: Complaint, rows: Ints, columns: Ints, values: Floats) -> None:
        check_size(len(rows), what)
        self.error = error
        self._stores = np.asarray(rows, np.int32), np.asarray(columns, np.int32), np.asarray(values, float)

    def edges(
        self,
        ids: Sequence[object],
        *,
        directed: bool | Bools,
        declared: bool | Bools = False,
        amounts: bool = False,
        repeats: str | None = None,
    ) -> dict[str, Any]:
        """The entries as the `adjacency` and `mirrored` of a Graph.

        An edge that is not `directed` runs both ways, and is one edge if it is listed in both directions.
        That is mirroring, unless the source `declared` it undirected. Both may be given for each entry.
        Repeats in one direction add up if the values are `amounts`. A rule for `repeats`, one of REPEATS,
        also joins the two directions of an undirected edge, unless every edge is listed in both.
        """
        sources, targets, weights = self._stores
        if repeats and not np.all(directed):
            forth_and_back = np.sort(_keys(sources, targets)), np.sort(_keys(targets, sources))
            turned = ~np.asarray(directed) & (sources > targets) & (not np.array_equal(*forth_and_back))
            sources, targets = np.where(turned, targets, sources), np.where(turned, sources, targets)
        kept, totals = self._merged(
            np.where(directed, sources, sources + len(ids)),  # one-way edges are kept apart from the others
            targets,
            lambda at: f"the edge from {str(ids[sources[at]])!r} to {str(ids[targets[at]])!r}",
            amounts,
            repeats,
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
        nodes, features = self._stores[:2]
        kept, values = self._merged(
            nodes, features, lambda at: f"feature {names[features[at]]!r} of node {ids[nodes[at]]!r}"
        )
        return sparse.csr_array((values, (nodes[kept], features[kept])), shape=(len(ids), len(names)))

    def _merged(
        self,
        rows: Ints,
        columns: Ints,
        told: Callable[[int], str],
        amounts: bool = False,
        rule: str | None = None,
    ) -> tuple[Ints, Floats]:
        """The position of each cell's first entry, and the cell's value, by row and column.

        Repeated `amounts` add up. Otherwise only 0 or 1, which say "absent" and "present", may be repeated.
        """
        keys = _keys(rows, columns)
        order = np.argsort(keys, kind="stable")
        keys.sort()
        repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        values = self._stores[2][order]
        if amounts and len(repeats):
            if rule is None:
                at, added = order[repeats].min(), counted(len(repeats), "repeat")
                warn(str(self.error(f"{told(at)} is listed again; the weights of {added} are added", at)))
            starts = np.delete(np.arange(len(keys)), repeats)
            sizes = np.diff(starts, append=len(keys))
            # Each cell's values in ascending order, so that the order of rows cannot change a sum.
            by_value, cells = np.argsort(values), np.repeat(np.arange(len(starts), dtype=np.int32), sizes)
            keys = _keys(cells[by_value], np.arange(len(keys), dtype=np.int32))
            keys.sort()
            totals = REPEATS[rule or "sum"].reduceat(values[by_value[keys & 0xFFFFFFFF]], starts)
            return order[starts], totals / sizes if rule == "mean" else totals
        earlier, later = values[repeats - 1], values[repeats]
        if len(clashes := np.flatnonzero((earlier != later) | ~np.isin(later, (0, 1)))):
            clash, at = clashes[0], order[repeats[clashes[0]]]
            cause = (
                f"{told(at)} has two values, {earlier[clash]} and {later[clash]}; keep one, or add them up"
            )
            raise self.error(cause, at)
        return np.delete(order, repeats), np.delete(values, repeats)


def _keys(rows: Ints, columns: Ints) -> Ints:
    return rows.astype(np.int64) << 32 | columns
