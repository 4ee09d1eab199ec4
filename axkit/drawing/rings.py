"""A layout for molecules and the like: rings are regular, chains zigzag, and leaves point outwards."""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from axkit.arrays import Floats
from axkit.drawing.pictures import layout, majorised, scaled_classically

_LARGEST_RING = 8
_MOST_NODES, _MOST_DEGREE, _MOST_DENSITY = 200, 6, 1.4  # of a graph that is laid out as a molecule
_STARTS = 5
_GAP = 1.2  # between the pieces of a graph
_AROUND = {2: np.radians([210, 330]), 3: np.radians([90, 210, 330])}  # the leaves of a star


def ring_layout(adjacency: sparse.csr_array, reach: Floats) -> Floats:
    """Points with edges about 1 long. A leaf stands as far from its neighbour as its `reach`."""
    if len(reach) > _MOST_NODES:
        return layout(adjacency)
    links = (abs(adjacency) + abs(adjacency.T)).toarray() > 0
    np.fill_diagonal(links, False)
    if links.sum(axis=1).max() > _MOST_DEGREE or links.sum() / 2 > _MOST_DENSITY * len(links):
        return layout(adjacency)
    pieces = connected_components(sparse.csr_array(links))[1]
    points, corner, width = np.zeros((len(links), 2)), np.zeros(2), 1.5 * np.sqrt(len(links)) + 3
    for piece in np.argsort(-np.bincount(pieces), kind="stable"):
        own = pieces == piece
        drawn = _piece(links[own][:, own], reach[own])
        if corner[0] > width:  # a new row
            corner = np.array([0, points[:, 1].min() - _GAP - np.ptp(drawn[:, 1]) / 2])
        points[own] = drawn - [drawn[:, 0].min(), (drawn[:, 1].min() + drawn[:, 1].max()) / 2] + corner
        corner[0] = points[own, 0].max() + _GAP
    return points


def _rings(links: np.ndarray) -> list[list[int]]:
    """The shortest cycle through each edge, the large first."""
    around, found = [np.flatnonzero(row).tolist() for row in links], {}
    for start, end in np.argwhere(np.triu(links)).tolist():
        paths = {start: [start]}
        for node in (queue := [start]):
            for other in around[node] if len(paths[node]) < _LARGEST_RING else ():
                if other not in paths and (node, other) != (start, end):
                    paths[other] = [*paths[node], other]
                    queue.append(other)
        if end in paths:
            found[frozenset(paths[end])] = paths[end]
    return sorted(found.values(), key=len, reverse=True)


def _piece(links: np.ndarray, reach: Floats) -> Floats:
    """The skeleton by its ideal distances, and then the leaves in the gaps."""
    degrees = links.sum(axis=1)
    core = np.flatnonzero(degrees > 1) if len(links) > 2 else np.zeros(1, int)
    rings = _rings(skeleton := links[core][:, core])
    points = np.zeros((len(links), 2))
    points[core] = _level(_skeleton(skeleton, rings), skeleton)
    rings_of_nodes = [set(core[ring].tolist()) for ring in rings]
    for node in core.tolist():
        others = np.flatnonzero(links[node])
        placed, leaves = np.intersect1d(others, core), np.setdiff1d(others, core)
        angles = np.arctan2(*(points[placed] - points[node]).T[::-1]) if len(placed) else np.zeros(0)
        placed, angles = placed[np.argsort(angles)], np.sort(angles)
        if not len(placed):
            turns = _AROUND.get(len(leaves), np.linspace(0, 2 * np.pi, len(leaves), endpoint=False))
        else:
            gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
            ends = zip(placed.tolist(), np.roll(placed, -1).tolist(), strict=True)
            inside = np.array([any({node, *pair} <= ring for ring in rings_of_nodes) for pair in ends])
            room, taken = np.where(inside & (gaps < np.pi), gaps / 2.5, gaps), np.zeros(len(gaps), int)
            for _ in leaves:
                taken[np.argmax(room / (taken + 2))] += 1
            spans = zip(angles, gaps, taken, strict=True)
            turns = np.concatenate([a + gap * np.arange(1, n + 1) / (n + 1) for a, gap, n in spans])
        points[leaves] = points[node] + reach[leaves, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    return points


def _skeleton(links: np.ndarray, rings: list[list[int]]) -> Floats:
    if len(links) < 3:
        return np.column_stack([np.arange(len(links)), np.zeros(len(links))]).astype(float)
    ideal = np.zeros(links.shape)
    for row in links:
        others = np.flatnonzero(row)
        ideal[np.ix_(others, others)] = np.sqrt(3) if len(others) < 4 else 1.6
    for ring in rings:
        for (i, a), (j, b) in combinations(enumerate(ring), 2):
            ideal[a, b] = ideal[b, a] = np.sin(np.pi * (j - i) / len(ring)) / np.sin(np.pi / len(ring))
    ideal[links] = 1
    np.fill_diagonal(ideal, 0)
    distance = np.where(ideal > 0, ideal, shortest_path(sparse.csr_array(ideal)))
    weight = np.divide(np.where(ideal > 0, 6, 1), distance**2, out=np.zeros(links.shape), where=distance > 0)
    random, start = np.random.default_rng(0), scaled_classically(distance)

    def flaws(points: Floats) -> float:
        lengths = np.linalg.norm(points[:, None] - points, axis=2)
        return float(np.sum(weight * (lengths - distance) ** 2) + 5 * np.sum(lengths < 0.8))

    shaken = (start + random.normal(0, 0.05 + 0.3 * at, start.shape) for at in range(_STARTS))
    rough = (
        majorised(each, distance, np.minimum(weight, 1 / np.maximum(distance, 1) ** 2)) for each in shaken
    )
    return min((majorised(each, distance, weight / np.maximum(distance, 1)) for each in rough), key=flaws)


def _level(points: Floats, links: np.ndarray) -> Floats:
    """Turned to lie flat, and then a little more, so that most edges are upright or at 30 degrees."""
    spots = (points - points.mean(axis=0)) @ np.array([1, 1j])
    spots *= np.exp(-0.5j * np.angle(np.sum(spots**2)))
    sources, targets = np.nonzero(links)
    spots *= np.exp(-1j * np.angle(np.sum((spots[sources] - spots[targets]) ** 12)) / 12)
    return np.column_stack([spots.real, spots.imag])
