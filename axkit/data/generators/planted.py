"""BA-Shapes and Tree-Cycles (Ying et al., NeurIPS 2019): one graph with motifs hung on a base.

Each motif is joined to its own base node by one edge, and its nodes follow the base's. The one feature is
constant, so only edges tell the classes apart.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from axkit.arrays import Ints, check_seed, read_only
from axkit.data.collection_parts import constant_feature, plain_edges
from axkit.data.graph import Graph
from axkit.errors import InputError

_HOUSE = ((0, 1), (0, 3), (0, 4), (1, 2), (1, 4), (2, 3))
_CYCLE = ((0, 1), (0, 5), (1, 2), (2, 3), (3, 4), (4, 5))
_BA_NODES, _BA_LINKS = 300, 5
_TREE_NODES = 511  # eight levels under the root


class PlantedGraph(Graph):
    """A graph that knows its motifs. `truth` numbers each node's motif, and is -1 in the base."""

    def __init__(self, truth: Ints, motifs: Ints, **arguments: Any) -> None:
        self.truth, self._motifs = read_only(truth), read_only(motifs)
        super().__init__(**arguments)

    def motif_edges(self, node: int) -> Ints:
        """The edges of a node's motif, listed as in `Explanation.edges`. A base node has none."""
        return self._motifs[self.truth[self._motifs[:, 0]] == self.truth[self.targets(node)[0]]]


def ba_shapes(motifs: int = 80, *, noise: float = 0.0, seed: int = 0) -> PlantedGraph:
    """Houses of five nodes on a Barabási-Albert graph of 300. A node's class is its place in a house.

    `noise` is the number of random edges added per node; PyG's ExplainerDataset adds none.
    ``graph.motif_edges(node)`` gives the edges of a node's house.
    """
    check_seed(seed)
    rng = np.random.default_rng(seed)
    ends = [(node, _BA_LINKS) for node in range(_BA_LINKS)]
    for node in range(_BA_LINKS + 1, _BA_NODES):
        chances = np.bincount(np.ravel(ends)) / (2 * len(ends))
        ends += [(other, node) for other in rng.choice(node, _BA_LINKS, replace=False, p=chances)]
    classes = ("base", "middle", "bottom", "top")
    return _planted("BA-Shapes", np.array(ends), _HOUSE, (1, 1, 2, 2, 3), classes, motifs, noise, rng)


def tree_cycles(motifs: int = 80, *, noise: float = 0.0, seed: int = 0) -> PlantedGraph:
    """Cycles of six nodes on a binary tree of 511. A node's class says which of the two it is in.

    `noise` and ``graph.motif_edges(node)`` are as for `ba_shapes`.
    """
    check_seed(seed)
    children, rng = np.arange(1, _TREE_NODES), np.random.default_rng(seed)
    tree = np.column_stack([(children - 1) // 2, children])
    return _planted("Tree-Cycles", tree, _CYCLE, (1,) * 6, ("tree", "cycle"), motifs, noise, rng)


def _planted(
    name: str,
    base: Ints,
    motif: Sequence[tuple[int, int]],
    roles: Sequence[int],
    classes: Sequence[str],
    count: int,
    noise: float,
    rng: np.random.Generator,
) -> PlantedGraph:
    n_base, size = int(base.max()) + 1, len(roles)
    if not isinstance(count, int | np.integer) or not 1 <= count <= n_base:
        raise InputError(f"motifs must be a whole number from 1 to {n_base}, got {count!r}")
    if not isinstance(noise, int | float | np.number) or not 0 <= float(noise) <= 1:
        raise InputError(f"noise must be from 0 to 1, got {noise!r}")
    n_nodes, starts = n_base + count * size, n_base + size * np.arange(count)
    motifs = (starts[:, None, None] + np.array(motif)).reshape(-1, 2)
    bridges = np.column_stack([rng.permutation(n_base)[:count], starts + rng.integers(size, size=count)])
    edges = set(map(tuple, np.vstack([base, motifs, bridges]).tolist()))
    wanted = len(edges) + round(noise * n_nodes)
    while len(edges) < wanted:
        edges.add(tuple(sorted(rng.choice(n_nodes, 2, replace=False).tolist())))
    sources, targets = np.array(list(edges)).T
    return PlantedGraph(
        np.concatenate([np.full(n_base, -1), np.repeat(np.arange(count), size)]),
        motifs,
        adjacency=plain_edges(sources, targets, n_nodes),
        labels=np.concatenate([np.zeros(n_base, int), np.tile(roles, count)]),
        class_names=classes,
        name=name,
        **constant_feature(n_nodes),
    )
