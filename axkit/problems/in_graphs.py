"""Nodes and edges as the variables of the graphs of a collection. Each graph numbers its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from axkit.arrays import Bools, Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError, some
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.variables import SHOWN, Kind, Names
from axkit.text import first_few, plain

_KEPT_GRAPHS = 64


class _InGraph(Deletion):
    """A counterexample is a collection of one graph: what is left."""

    graph: GraphCollection
    plain_kind: type[Deletion]

    def at(self, target: int) -> Any:
        """The same kind of variable, of one graph by itself."""
        known = vars(self).setdefault("_known", {})
        if (kind := known.get(target)) is None:
            if len(known) >= _KEPT_GRAPHS:
                known.clear()
            kind = known[target] = self.plain_kind(self.model, self.graph.graph(target))
        return kind

    def names(self, target: int) -> tuple[Names, ...]:
        return (self.graph.node_names(target),) * len(self.columns)

    def captions(self, target: int) -> Names:
        return self.graph.node_captions(target)

    def number(self, target: int, column: str, name: str) -> int:
        if name not in (names := self.names(target)[0]):
            raise InputError(f"unknown node {name!r}; those of this graph are {some(names)}")
        return int(name)

    def left(self, target: int, rows: Ints, points: Floats) -> tuple[Bools, Bools]:
        """For each row of values, the nodes and the stored entries that it does not delete."""
        own = self.at(target)
        nodes, entries = (
            np.ones((len(points), size), bool) for size in (own.graph.n_nodes, len(own.entries))
        )
        if isinstance(own, Node):
            nodes[:, rows[:, 0]] = points != 0
        else:
            entries[:] = [~own.taken(rows[point == 0], own.entries) for point in points]
        return nodes, entries

    def changed(self, target: int, rows: Ints, values: Floats) -> GraphCollection:
        part = self.graph.parts(target, *self.left(target, rows, values[None]))
        self.model.allow_deletion(part.adjacency)
        self.model.allow_replay(part.features)
        return part

    def outcome(self, target: int, rows: Ints, values: Floats) -> tuple[Floats, int]:
        (logits,) = self.model.run_parts(self.bound, target, *self.left(target, rows, values[None]))
        return logits, int(logits.argmax())


class GraphNode(_InGraph, Node):
    """A deleted node leaves the pools too."""

    plain_kind, selectors = Node, Node.selectors[:-1]  # there are no hops
    checked, named, scored = Kind.checked, Kind.named, Kind.scored  # no node is the target

    def lines(self, target: int, rows: Ints) -> list[str]:
        captions = self.captions(target)
        return [plain(captions[node]) for node in rows[:, 0]]

    def promise(self, usual: str) -> str:
        return f"{usual}, if one node stays"


class GraphEdge(_InGraph, Edge):
    plain_kind, selectors = Edge, Edge.selectors[:-1]

    def checked(self, target: int, rows: np.ndarray) -> Ints:
        return self.at(target).checked(target, rows)

    def named(self, target: int, cells: Sequence[str]) -> tuple[int, ...]:
        return self.at(target).named(target, cells)

    def mask_shapes(self, target: int) -> list[tuple[int, ...]]:
        return self.at(target).mask_shapes(target)

    def scored(self, target: int, mask: np.ndarray, ends: Any = None) -> tuple[Ints, Floats]:
        return self.at(target).scored(target, mask, ends)

    def lines(self, target: int, rows: Ints) -> list[str]:
        captions, link = self.captions(target), " -- " if self.at(target).symmetric else " -> "
        return [link.join(plain(captions[end]) for end in row) for row in rows.tolist()]

    def in_brief(self, target: int, rows: Ints) -> str:
        return first_few(self.lines(target, rows), SHOWN)


IN_GRAPHS: dict[type[Kind], type[Kind]] = {Node: GraphNode, Edge: GraphEdge}
