"""TIF's path drawn from fine to coarse: the input graph, and then its coarsening at each level."""

from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.drawing.pictures import GREY, INK, Axes, Figure, LineCollection, draw_edges, layout
from axkit.explanations.asking.explaining import explain
from axkit.neural.tif.paths import TreePath
from axkit.text import counted, plain

_MOST_NODES = 600  # the layout is cubic in them
_MOST_LABELS = 60
_FAINTEST = 0.05  # share of the heaviest coarse edge
_PALE = "#eceef1"
_PALETTE = ("#7fb2e5", "#f2a65a", "#86c98a", "#c9a0dc", "#e8d44d", "#ec8b8b", "#7fd6d0", "#c2a383")


def path_figure(model: Any, collection: GraphCollection, graph: int) -> Figure:
    """One graph's path through a TIF model. Everything has the colour of its main leaf cluster.

    A cluster lies near its input nodes, and its area grows with its share of them; it is pale if it has only
    minor shares. A ring marks the leaf clusters of a minimal sufficient set.
    """
    single = collection.subset([graph])
    (path,), (explanation,) = model.paths(single), explain(model, single, domain="present")
    levels = len(path.branches)
    figure = Figure(figsize=(3.4 * (levels + 1), 4.1), layout="constrained")
    panels = figure.subplots(1, levels + 1)
    points = _input_graph(panels[0], single, path.clusters())
    for level in range(1, levels + 1):
        kept = explanation.items if level == levels and explanation.size > 0 else np.zeros(0, int)
        _coarse_graph(panels[level], path, level, points, kept)
    name = plain(model.class_names[explanation.prediction])
    figure.suptitle(
        f"Graph {plain(single.ids[0])} → {'class ' * name.lstrip('-').isdigit()}{name}", parse_math=False
    )
    proof = {
        -1: "No set of leaf clusters suffices: the classes tie",
        0: "The class holds with no leaf cluster kept",
    }
    note = (
        f"{proof.get(explanation.size, 'Ringed leaf clusters suffice')} (scope head, domain present). "
        "This says nothing about deleting input nodes."
    )
    figure.supxlabel(note, fontsize=8, color=INK)
    return figure


def _colours(leaves: Ints) -> list[str]:
    return [_PALETTE[leaf % len(_PALETTE)] for leaf in leaves]


def _label(axes: Axes, points: Floats, names: Any) -> None:
    for (x, y), name in zip(points, names, strict=True):
        axes.text(x, y, name, ha="center", va="center", fontsize=7, color=INK, parse_math=False, zorder=4)


def _input_graph(axes: Axes, single: GraphCollection, leaves: Ints) -> Floats | None:
    """Draw the nodes, and return where they are; None if they are too many or none."""
    count = single.n_nodes
    axes.set_title(f"Input: {counted(count, 'node')}\n", fontsize=9)
    if not 0 < count <= _MOST_NODES:
        axes.text(0.5, 0.5, "Not drawn.", ha="center")
        axes.axis("off")
        return None
    points = layout(single.adjacency)
    draw_edges(axes, single.adjacency, points)
    axes.scatter(
        points[:, 0], points[:, 1], s=min(260, 6000 / count), c=_colours(leaves), linewidths=0, zorder=2
    )
    if count <= _MOST_LABELS:
        _label(axes, points, [plain(name)[:8].replace(" ", "") for name in single.node_captions(0)])
    return points


def _coarse_graph(axes: Axes, path: TreePath, level: int, nodes: Floats | None, kept: Ints) -> None:
    shares, branch = path.shares(level), path.branches[level - 1]
    weights = np.triu(path.adjacencies[level - 1] + path.adjacencies[level - 1].T, 1)
    weights /= weights.max() or 1
    count, sizes = shares.shape[1], shares.sum(axis=0)
    if nodes is None:
        points = layout(weights >= _FAINTEST)
    else:
        pull = (shares / shares.max(axis=0).clip(min=1e-300)) ** 4  # towards a cluster's main nodes
        points = _apart(pull.T @ nodes / pull.sum(axis=0).clip(min=1)[:, None], np.ptp(nodes, axis=0).max())
    drawn = np.argwhere(weights >= _FAINTEST)
    widths = 0.3 + 4 * weights[tuple(drawn.T)]
    axes.add_collection(LineCollection(list(points[drawn]), colors=GREY, linewidths=widths, zorder=1))

    below = np.eye(count)
    for assignment in path.assignments[level:]:
        below = below @ assignment
    areas = 90 + 1500 * sizes / max(sizes.sum(), 1)
    colours = np.where(np.isin(range(count), path.clusters(level)), _colours(below.argmax(axis=1)), _PALE)
    x, y = points.T
    axes.scatter(x, y, s=areas, c=colours, edgecolors="white", zorder=2)
    axes.scatter(x[kept], y[kept], s=areas[kept], c="none", edgecolors=INK, linewidths=2, zorder=3)
    _label(axes, points, map(str, range(count)))
    name = "Leaf" if level == len(path.branches) else f"Level {level}"
    chance = path.probabilities[level - 1][branch]
    axes.set_title(f"{name}: {count} clusters\nbranch {branch}, router {chance:.0%}", fontsize=9)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.2)
    axes.axis("off")


def _apart(points: Floats, extent: float) -> Floats:
    """Push apart the points that would hide one another."""
    room = 0.7 * max(extent, 1) / np.sqrt(len(points))
    points = points + np.random.default_rng(0).normal(0, room / 100, points.shape)
    for _ in range(50):
        offsets = points[:, None] - points
        distances = np.linalg.norm(offsets, axis=2, keepdims=True).clip(min=1e-9)
        points += (offsets / distances * (room - distances).clip(min=0)).sum(axis=1) / 4
    return points
