"""A whole graph with the type of each node written in it, as a chemist draws a molecule."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from axkit.drawing.diagram import Diagram, Frame
from axkit.drawing.pictures import BLUE, INK, Picture
from axkit.drawing.rings import ring_layout

MOST_NODES = 600  # the layout is cubic in them
LARGE = Frame(400, 320, (36, 80), longest=44, stretch=1)
SMALL = Frame(170, 120, (20, 20), longest=27, stretch=1)
STAR = Frame(110, 84, (20, 20), longest=32, stretch=1)
PALE, BOND = "#e3e6ea", "#9aa3ae"
_MOST_ARROWS = 300
_SMALLEST_FONT = 3.5
_LETTERS = 3  # of a name that fits in a node


class Molecule(Diagram):
    """`names` has a type for each node, or "". Hydrogens are drawn smaller."""

    def __init__(self, adjacency: sparse.csr_array, names: Sequence[str], frame: Frame = LARGE) -> None:
        self.names, light = list(names), np.array([name == "H" for name in names])
        points = ring_layout(adjacency, np.where(light, 0.72, 1))
        self._directed = (adjacency != adjacency.T).nnz > 0 and adjacency.nnz <= _MOST_ARROWS
        self._unit = unit = frame.scale(points)[0]
        self.widths = (
            np.maximum(np.where(light, 0.42, 0.58) * unit, 4)
            if any(names)
            else np.full(len(names), np.clip(0.36 * unit, 5, 14))
        )
        super().__init__(points, self.widths**2, self.ends(adjacency) if self._directed else None, frame)

    def ends(self, adjacency: sparse.csr_array) -> Any:
        """The links to draw for these edges: k x 2."""
        links = abs(adjacency) if self._directed else sparse.triu(abs(adjacency) + abs(adjacency.T))
        ends = np.column_stack(links.nonzero())
        return ends[ends[:, 0] != ends[:, 1]]

    def bonds(
        self, adjacency: sparse.csr_array, colour: str, meaning: str = "", *, dashed: bool = False
    ) -> None:
        width = np.clip(self._unit / (12 if colour == BLUE else 24), 0.7, 2.8)
        self.links(self.ends(adjacency), colour, width, meaning, dashed=dashed)

    def atoms(self, nodes: Any, colour: str, meaning: str = "") -> None:
        self.dots(nodes, colour, meaning)
        for node in np.flatnonzero(nodes):
            name = self.names[node].removeprefix("type") or self.names[node]
            size = self.widths[node] * min(0.68, 1.15 / max(len(name[:_LETTERS]), 1))
            if name and size >= _SMALLEST_FONT:
                self.inscribe(node, name[:_LETTERS], "white" if colour == BLUE else INK, size)


def thumbnail(
    adjacency: sparse.csr_array,
    names: Sequence[str],
    nodes: Any,
    edges: sparse.csr_array,
    frame: Frame = SMALL,
) -> Picture:
    """A small picture in which some nodes and edges stand out."""
    molecule = Molecule(adjacency, names, frame)
    molecule.bonds(adjacency, BOND)
    molecule.bonds(edges, BLUE)
    molecule.atoms(~nodes, PALE)
    molecule.atoms(nodes, BLUE)
    return molecule.figure


def type_names(data: Any, graph: int) -> list[str]:
    """What to write in each node of one graph of a collection. A single type says nothing."""
    names = [*data.type_captions, ""] if len(data.type_names) > 1 else ["", ""]
    return [names[at] for at in data.node_types[data.rows(graph)].tolist()]
