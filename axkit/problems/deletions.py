"""The kinds of variable that are deleted from the graph: edges and nodes."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.problems.variables import EVERY, SHOWN, Kind, Names
from axkit.text import first_few, plain
from axsolve.fixed_sets import pair_keys
from axsolve.network.edges import numbered_edges
from axsolve.network.propagation import entry_rows
from axsolve.numerics.exact import Mask


def weight_words(graph: Any, weight: float) -> str:
    """``weight 3``, or in the words of the user's table, ``amount 5,200``."""
    tables = getattr(graph, "tables", None)
    name = "weight" if tables is None else tables.description.weight or "weight"
    name = "count" if tables and tables.description.repeats == "count" else name
    return f"{plain(name)} {float(f'{weight:.{12 if tables else 7}g}'):,.12g}"


class Deletion(Kind):
    """A variable is 1 while it is there. A counterexample is the adjacency matrix of what is left."""

    zeroing = "delete"

    @cached_property
    def entries(self) -> Ints:
        """The (source, destination) of each stored entry of the adjacency matrix."""
        adjacency = self.graph.adjacency
        return np.column_stack([entry_rows(adjacency), adjacency.indices]).astype(np.int64)

    @abstractmethod
    def taken(self, rows: Ints, ends: Ints) -> Mask:
        """Which of some (source, destination) rows go when these variables are deleted."""

    def lines(self, target: int, rows: Ints) -> list[str]:
        """Each of these in full."""
        return [plain(self.graph.ids[node]) for node in rows[:, 0]]

    def counterexample(self, rows: Ints, values: Floats) -> sparse.csr_array:
        adjacency, left = self.graph.adjacency, ~self.taken(rows[values == 0], self.entries)
        changed = sparse.csr_array((adjacency.data[left], tuple(self.entries[left].T)), shape=adjacency.shape)
        self.model.allow_deletion(changed)
        return changed

    def replay(self, target: int, counterexample: sparse.csr_array) -> tuple[Floats, int]:
        logits, classes = self.model.classify(self.bound.replace(adjacency=counterexample))
        return logits[target], int(classes[target])


class Node(Deletion):
    """A node with its edges. The target always stays, so a claim may name it or not."""

    headings = ("node",)
    selectors: ClassVar[tuple[str, ...]] = ("nodes", "hops")

    def taken(self, rows: Ints, ends: Ints) -> Mask:
        return np.logical_or(*np.isin(ends.T, rows))

    def checked(self, target: int, rows: np.ndarray) -> Ints:
        return super().checked(target, rows)[rows[:, 0] != target]

    def named(self, target: int, cells: Sequence[str]) -> tuple[int, ...]:
        row = super().named(target, cells)
        return (EVERY,) if row == (target,) else row

    def scored(self, target: int, mask: np.ndarray) -> tuple[Ints, Floats]:
        rows, scores = super().scored(target, mask)
        return rows[rows[:, 0] != target], scores[rows[:, 0] != target]


class Edge(Deletion):
    """An edge, with any repeats. In a symmetric graph both directions are one, with source <= destination."""

    plural, attribute = "edges", "edges"
    columns = headings = ("source", "destination")
    selectors: ClassVar[tuple[str, ...]] = ("edges", "nodes", "hops")

    @cached_property
    def _keys(self) -> Ints:
        return pair_keys(numbered_edges(self.graph.adjacency)[0])

    @cached_property
    def symmetric(self) -> bool:
        return len(self._keys) < self.graph.adjacency.nnz

    def _oriented(self, ends: Ints) -> Ints:
        return np.sort(ends, axis=1) if self.symmetric else ends

    def _exist(self, rows: Ints) -> Mask:
        keys, wanted = self._keys, pair_keys(rows)
        return keys.searchsorted(wanted, "right") > keys.searchsorted(wanted)

    def taken(self, rows: Ints, ends: Ints) -> Mask:
        return np.isin(pair_keys(self._oriented(ends)), pair_keys(rows))

    def weights(self, rows: Ints) -> Floats:
        return self.graph.adjacency[rows[:, 0], rows[:, 1]] if len(rows) else np.zeros(0)

    def names(self, target: int) -> tuple[Names, ...]:
        return self.graph.ids, self.graph.ids

    def _texts(self, rows: Ints) -> list[str]:
        link = " -- " if self.symmetric else " -> "
        return [link.join(plain(self.graph.ids[end]) for end in row) for row in rows.tolist()]

    def in_brief(self, target: int, rows: Ints) -> str:
        return first_few(self._texts(rows), SHOWN)

    def lines(self, target: int, rows: Ints) -> list[str]:
        texts = self._texts(rows)
        if not self.graph.is_weighted:
            return texts
        width = max(map(len, texts), default=0)
        weighed = zip(texts, self.weights(rows), strict=True)
        return [f"{text:{width}}   {weight_words(self.graph, weight)}" for text, weight in weighed]

    def nodes_of(self, rows: Ints) -> Ints:
        return rows

    def hops_of(self, rows: Ints, distances: Ints) -> Ints:
        """The target's own edges are at hop 1."""
        return distances[rows].min(axis=1) + 1

    def checked(self, target: int, rows: np.ndarray) -> Ints:
        rows = super().checked(target, rows)
        if len(unknown := rows[~self._exist(self._oriented(rows))]):
            hint = "; it is directed, and has the reverse" * bool(self._exist(unknown[:1, ::-1])[0])
            raise InputError(f"the graph has no edge {self._texts(unknown[:1])[0]}{hint}")
        return self._oriented(rows)

    def named(self, target: int, cells: Sequence[str]) -> tuple[int, ...]:
        if any(cells) and not all(cells):
            raise InputError("an edge needs both a source and a destination")
        row = super().named(target, cells)
        return tuple(self.checked(target, np.array([row]))[0].tolist()) if all(cells) else row

    def listing(self) -> str:
        return "k x 2 integers (source, destination), such as edge_index[:, kept].T"

    def mask_shapes(self, target: int) -> list[tuple[int, ...]]:
        listed = self.graph.listed_edges
        return [] if listed is None else [(len(listed),), (len(listed), 1)]

    def scored(self, target: int, mask: np.ndarray, ends: Any = None) -> tuple[Ints, Floats]:
        """A score for each of the `ends`, by default the user's edge_index. An edge ranks at its best."""
        ends, scores = self.graph.listed_edges if ends is None else ends, mask.ravel()
        return self.checked(target, ends[scores != 0]), scores[scores != 0]
