"""Spurious-Motif (Wu et al., ICLR 2022) and Cycle-Tree (Yue et al. 2025).

A graph is a base (tree, ladder or wheel) joined by one edge to a motif of five nodes (cycle, house or crane).
The label is the motif. In training the base gives it away; on the test graphs, about five times larger, it
does not. Features are noise. The motif's nodes come last, and `truth` is 1 on them.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from axkit.arrays import Ints, check_seed
from axkit.data.collection import GraphCollection
from axkit.data.collection_parts import offsets_of, plain_edges
from axkit.errors import InputError

MOTIF_SIZE = 5
UNBIASED = 1 / 3
_TREE, _LADDER, _WHEEL = range(3)
_CYCLE = ((0, 1), (1, 2), (2, 3), (3, 4), (0, 4))
_HOUSE = (*_CYCLE, (1, 4))
_MOTIFS = {
    "current": (_CYCLE, _HOUSE, (*_CYCLE, (0, 2), (0, 3))),
    "original": (_CYCLE, _HOUSE, ((0, 1), (0, 3), (1, 2), (2, 3), (3, 4), (1, 4))),
}
# Half-open ranges of a tree's height, a ladder's rungs and a wheel's nodes.
_SMALL = ((0, 3), (8, 12), (15, 20))
_LARGE = ((3, 6), (30, 50), (60, 80))


class _Plan(NamedTuple):
    """The motif and the kind of base of each graph in one part of the split."""

    motifs: Ints
    bases: Ints


def spurious_motif(
    bias: float = 0.9,
    *,
    variant: Literal["current", "original"] = "current",
    counts: tuple[int, int, int] | None = None,
    validation_bias: float = UNBIASED,
    directed: bool = False,
    seed: int = 0,
) -> GraphCollection:
    """Spurious-Motif, in which a share `bias` of the training graphs of class k have base k.

    Parameters
    ----------
    variant : "original" is the harder generator used until September 2022, with another crane and noise edges
    counts : training, validation and test graphs; 3,000 (original: 9,000), 3,000 and 6,000 by default
    validation_bias : unbiased as published, although real users seldom have such graphs
    directed : keep each edge only from its lower node to its higher, as the published loaders do.
        This leaks the order of the nodes.
    """
    if variant not in _MOTIFS:
        raise InputError(f"variant must be 'current' or 'original', got {variant!r}")
    if not (0 <= bias <= 1 and 0 <= validation_bias <= 1):
        raise InputError(f"a bias must be from 0 to 1, got {bias} and {validation_bias}")
    counts = _checked(counts or (9000 if variant == "original" else 3000, 3000, 6000))
    check_seed(seed)
    streams = np.random.default_rng(seed).spawn(3)
    plans = list(map(_biased, counts, (bias, validation_bias, UNBIASED), streams))
    return _build(plans, streams, variant, directed, f"Spurious-Motif ({variant}, b = {bias:.2g})")


def cycle_tree(*, counts: tuple[int, int, int] = (4000, 4000, 6000), seed: int = 0) -> GraphCollection:
    """Unbiased Spurious-Motif, but a quarter of training and validation is extra cycles on trees.

    That is our reading of the paper.
    """
    check_seed(seed)
    streams, plans = np.random.default_rng(seed).spawn(3), []
    for count, share, rng in zip(_checked(counts), (0.25, 0.25, 0), streams, strict=True):
        extra = int(count * share)
        plans.append(_Plan(*(np.pad(kinds, (0, extra)) for kinds in _biased(count - extra, UNBIASED, rng))))
    return _build(plans, streams, "current", False, "Cycle-Tree")


def _checked(counts: tuple[int, int, int]) -> tuple[int, int, int]:
    whole = all(isinstance(count, int | np.integer) and count >= 0 for count in counts)
    if len(counts) != 3 or not whole or not 0 < sum(counts) <= 200_000:
        raise InputError(f"counts must be three whole numbers, from 1 to 200,000 in all, got {counts}")
    return counts


def _biased(count: int, bias: float, rng: np.random.Generator) -> _Plan:
    motifs = np.arange(count) % 3
    return _Plan(motifs, (motifs + rng.choice(3, count, p=[bias, (1 - bias) / 2, (1 - bias) / 2])) % 3)


@cache
def _base(kind: int, extent: int, branching: int) -> tuple[int, Ints]:
    """The size and the edges of a base."""
    if kind == _TREE:
        size = (branching ** (extent + 1) - 1) // (branching - 1)
        edges = [((child - 1) // branching, child) for child in range(1, size)]
    elif kind == _LADDER:
        size = 2 * extent
        edges = [(node, node + 1) for node in range(size - 1) if node != extent - 1]
        edges += [(node, node + extent) for node in range(extent)]
    else:
        size = extent
        edges = [(0, node) for node in range(1, size)]
        edges += [(node, node % (size - 1) + 1) for node in range(1, size)]
    return size, np.array(edges, int).reshape(-1, 2)


def _with_noise(edges: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Draw 5% as many pairs as there are edges from the non-edges, and add those that touch the base."""
    present = {frozenset(edge) for edge in edges.tolist()}
    added, left = [], len(edges) // 20
    while left:
        pair = rng.integers(size, size=2).tolist()
        if pair[0] != pair[1] and frozenset(pair) not in present:
            left -= 1
            if min(pair) < size - MOTIF_SIZE:
                present.add(frozenset(pair))
                added.append(pair)
    return np.vstack([edges, *added])


def _build(
    plans: list[_Plan], streams: list[np.random.Generator], variant: str, directed: bool, name: str
) -> GraphCollection:
    """Each part draws from its own stream, so the test graphs do not depend on the bias."""
    sizes, edge_lists, features, start = [], [], [], 0
    for plan, ranges, rng in zip(plans, (_SMALL, _SMALL, _LARGE), streams, strict=True):
        for motif, kind in zip(plan.motifs.tolist(), plan.bases.tolist(), strict=True):
            n_base, base = _base(kind, int(rng.integers(*ranges[kind])), int(rng.integers(2, 4)))
            bridge = np.array([rng.integers(n_base), n_base])
            edges = np.vstack([base, np.add(_MOTIFS[variant][motif], n_base), bridge])
            sizes.append(size := n_base + MOTIF_SIZE)
            edge_lists.append(start + (_with_noise(edges, size, rng) if variant == "original" else edges))
            features.append(rng.random((size, 4)))
            start += size
    truth = np.zeros(start, int)
    truth[offsets_of(sizes)[1:, None] - np.arange(1, MOTIF_SIZE + 1)] = 1
    sources, targets = np.sort(np.concatenate(edge_lists)).T
    part = np.repeat(np.arange(3), [len(plan.motifs) for plan in plans])
    return GraphCollection(
        plain_edges(sources, targets, start, directed=directed),
        np.concatenate(features),
        sizes,
        np.concatenate([plan.motifs for plan in plans]),
        class_names=("cycle", "house", "crane"),
        truth=truth,
        split=[part == index for index in range(3)],
        name=name,
    )
