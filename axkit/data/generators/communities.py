"""Graphs whose class is the shape that their communities form.

GraphCycle and GraphFive follow Wang et al. (KDD 2024). MultipleCycle has only its name and classes from
Yang et al. (ICLR 2025), who released no generator. `truth` is each node's community, and `quotient` turns it
into the skeleton. Nodes are shuffled, and no feature holds a community's number.

Sizes and recipes differ from the published ones, so accuracies are not comparable.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, check_seed
from axkit.data.collection import GraphCollection
from axkit.data.collection_parts import constant_feature, offsets_of, plain_edges
from axkit.data.limits import check_size
from axkit.errors import InputError

CELLS_PER_UNIT = 8  # at most
MAX_PER_CLASS = 20_000
_WIDTH = 10

Edges = list[tuple[int, int]]
Random = np.random.Generator


class _Sample(NamedTuple):
    """One graph, with the nodes of each community side by side."""

    edges: Ints
    truth: Ints


def graph_cycle(
    per_class: int = 1000, *, community_size: tuple[int, int] = (10, 15), seed: int = 0
) -> GraphCollection:
    """Eight dense communities that form a tree, or a ring of three to eight with the rest hung on it.

    `community_size` is an inclusive range. A range of (100, 150) gives 60,000 edges a graph.
    """
    ends = np.asarray(community_size)
    if ends.shape != (2,) or ends.dtype.kind not in "iu" or not 2 <= ends[0] <= ends[1]:
        raise InputError(f"community_size must be (least, most), whole and from 2, got {community_size}")
    check_size(2 * _checked(per_class) * 4 * int(ends.mean()) ** 2, "edges")

    def draw(label: int, rng: Random) -> _Sample:
        ring = _between(3, 8, rng)
        skeleton = _hung(_ring(ring), ring, 8, rng) if label else _tree(8, rng)
        members, edges = _communities(8, community_size, 0.96, rng)
        for pair in skeleton:
            for _ in range(_between(1, 3, rng)):
                sources, targets = (rng.choice(members[end], _between(1, 2, rng), False) for end in pair)
                edges.append(np.column_stack([sources, rng.choice(targets, len(sources))]))
        return _Sample(np.vstack(edges), _numbers(members))

    return _build("GraphCycle", ("tree", "cycle"), draw, per_class, seed)


def graph_five(per_class: int = 1000, *, ring: bool = False, seed: int = 0) -> GraphCollection:
    """Twelve to sixteen dense communities that form a wheel, a tree, a grid, a ladder or a star.

    With `ring` the second class is a ring, as in the published code; the paper says tree.
    """
    shapes = ("wheel", "ring" if ring else "tree", "grid", "ladder", "star")

    def draw(label: int, rng: Random) -> _Sample:
        count = _between(12, 16, rng)
        members, edges = _communities(count, (10, 15), 0.99, rng)
        edges.append(_bridges(_skeleton(shapes[label], count, rng), members, rng))
        return _Sample(np.vstack(edges), _numbers(members))

    return _build("GraphFive", shapes, draw, per_class, seed)


def multiple_cycle(per_class: int = 1000, *, seed: int = 0) -> GraphCollection:
    """A ring or chain of four to six units, each a ring or chain of five to eight cells.

    A cell is a cycle of three to five nodes, or a star with four leaves. A class is named after its top
    level, and is pure if the units have the same shape. `truth` is the cell, and ``truth // 8`` the unit.
    """
    shapes = ((_ring, _ring), (_chain, _chain), (_ring, _chain), (_chain, _ring))
    cell_kinds = ((3, _ring(3)), (4, _ring(4)), (5, _ring(5)), (5, _star(5)))

    def draw(label: int, rng: Random) -> _Sample:
        top, inner = shapes[label]
        edges, units, truth = [], [], list[int]()
        for unit in range(_between(4, 6, rng)):
            cells = []
            for cell in range(_between(5, CELLS_PER_UNIT, rng)):
                size, own = cell_kinds[rng.integers(len(cell_kinds))]
                cells.append(len(truth) + np.arange(size))
                edges.append(np.add(own, len(truth)))
                truth += [unit * CELLS_PER_UNIT + cell] * size
            edges.append(_bridges(inner(len(cells)), cells, rng))
            units.append(np.concatenate(cells))
        return _Sample(np.vstack([*edges, _bridges(top(len(units)), units, rng)]), np.array(truth))

    names = ("pure cycle", "pure chain", "hybrid cycle", "hybrid chain")
    return _build("MultipleCycle", names, draw, per_class, seed, featureless=True)


def quotient(adjacency: Any, groups: Ints) -> Floats:
    """The 0/1 matrix of which groups an edge joins, in sorted order, without loops or empty groups."""
    present, group_of = np.unique(groups, return_inverse=True)
    sources, targets = sparse.csr_array(adjacency).nonzero()
    joined = np.zeros((len(present), len(present)))
    joined[group_of[sources], group_of[targets]] = 1
    np.fill_diagonal(joined, 0)
    return np.maximum(joined, joined.T)


def _checked(per_class: int) -> int:
    if not isinstance(per_class, int | np.integer) or not 1 <= per_class <= MAX_PER_CLASS:
        raise InputError(f"per_class must be a whole number from 1 to {MAX_PER_CLASS:,}, got {per_class!r}")
    return int(per_class)


def _between(least: int, most: int, rng: Random) -> int:
    return int(rng.integers(least, most + 1))


def _chain(count: int) -> Edges:
    return list(pairwise(range(count)))


def _ring(count: int) -> Edges:
    return [*_chain(count), (count - 1, 0)]


def _star(count: int) -> Edges:
    """The hub is the last node."""
    return [(count - 1, leaf) for leaf in range(count - 1)]


def _tree(count: int, rng: Random) -> Edges:
    """A uniformly random labelled tree, from its Prüfer sequence."""
    sequence = rng.integers(count, size=count - 2).tolist()
    left, edges = set(range(count)), []
    for position, parent in enumerate(sequence):
        left.remove(leaf := min(left.difference(sequence[position:])))
        edges.append((leaf, parent))
    return [*edges, (min(left), max(left))]


def _hung(edges: Edges, used: int, count: int, rng: Random) -> Edges:
    """Hang each node that a shape leaves over on a random one that it uses."""
    return edges + [(node, int(rng.integers(used))) for node in range(used, count)]


def _skeleton(shape: str, count: int, rng: Random) -> Edges:
    if shape in ("grid", "ladder"):
        width = 4 if shape == "grid" else 2
        used = count - count % width
        across = [(node, node + 1) for node in range(used) if (node + 1) % width]
        return _hung(across + [(node, node + width) for node in range(used - width)], used, count, rng)
    if shape == "tree":
        return _tree(count, rng)
    return {"wheel": _star(count) + _ring(count - 1), "ring": _ring(count), "star": _star(count)}[shape]


def _communities(
    count: int, size: tuple[int, int], density: float, rng: Random
) -> tuple[list[Ints], list[Ints]]:
    """The members and the inner edges of each community."""
    members = [np.arange(*ends) for ends in pairwise(offsets_of(rng.integers(size[0], size[1] + 1, count)))]
    inner = [own[np.argwhere(np.triu(rng.random((len(own), len(own))) < density, 1))] for own in members]
    return members, inner


def _numbers(members: list[Ints]) -> Ints:
    return np.repeat(np.arange(len(members)), list(map(len, members)))


def _bridges(skeleton: Edges, members: Sequence[Ints], rng: Random) -> Ints:
    """One edge between random members for each edge of a skeleton."""
    return np.array([[members[end][rng.integers(len(members[end]))] for end in pair] for pair in skeleton])


def _build(
    name: str,
    class_names: Sequence[str],
    draw: Callable[[int, Random], _Sample],
    per_class: int,
    seed: int,
    *,
    featureless: bool = False,
) -> GraphCollection:
    check_seed(seed)
    rng = np.random.default_rng(seed)
    labels = np.tile(np.arange(len(class_names)), _checked(per_class))
    edge_lists, truths, features, start = [], [], [], 0
    for label in labels.tolist():
        edges, truth = draw(label, rng)
        order = rng.permutation(len(truth))
        edge_lists.append((start + np.argsort(order)[edges]).astype(np.int32))
        truths.append(truth[order])
        if not featureless:
            centres = rng.normal(0, np.sqrt(3), (truth.max() + 1, _WIDTH))
            features.append(centres[truths[-1]] + rng.normal(size=(len(truth), _WIDTH)))
        start += len(truth)
    sources, targets = np.concatenate(edge_lists).T
    nodes = constant_feature(start) if featureless else {"features": np.concatenate(features)}
    return GraphCollection(
        plain_edges(sources, targets, start),
        sizes=list(map(len, truths)),
        labels=labels,
        class_names=class_names,
        truth=np.concatenate(truths),
        name=name,
        **nodes,
    )
