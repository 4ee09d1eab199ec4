"""An explanation drawn on its graph: a node's neighbourhood, or a whole graph with its rationale."""

from typing import Any, cast

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.propagation import propagation_matrix
from axkit.drawing.pictures import BLUE, GREY, INK, ORANGE, Axes, Figure, draw_edges, layout
from axkit.models.head import HeadModel
from axkit.problems.setting import Setting
from axkit.text import counted, plain
from axsolve.fixed_sets import FixedSet
from axsolve.network.distances import nodes_by_distance

_MOST_NEIGHBOURS = 45
_MOST_NODES = 600  # of a whole graph; the layout is cubic in them
_MOST_LABELS = 6


def draw(setting: Setting, target: int, found: FixedSet) -> Figure:
    figure = Figure(figsize=(5.2, 4.2), layout="constrained")
    with setting.within_limits(target):
        members = found.members()
    drawing = _neighbourhood if setting.graph.noun == "node" else _whole_graph
    drawing(figure.subplots(), setting, target, members[:, 0])
    return figure


def _label(axes: Axes, point: Floats, name: str, **style: Any) -> None:
    text = plain(name)
    axes.annotate(
        text[:27] + "…" * (len(text) > 27), tuple(point), ha="center", parse_math=False, zorder=4, **style
    )


def _dots(axes: Axes, points: Floats, size: Any, colour: str, **style: Any) -> None:
    axes.scatter(points[:, 0], points[:, 1], s=size, c=colour, **style)


def _legend(axes: Axes, title: str) -> None:
    legend = axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, fontsize=8)
    for handle in legend.legend_handles:
        handle.set_sizes([40])  # type: ignore[union-attr]
    axes.set_title(title, fontsize=8, color="#5b6572")


def _shown_neighbours(operator: Any, around: list[Ints], kept: Ints) -> Ints:
    """The target, the nodes that hold most of the explanation with a path to each, and then the nearest."""
    hop = {node: hop for hop, ring in enumerate(around) for node in ring.tolist()}
    senders = operator.T.tocsr()
    shown = dict.fromkeys(around[0].tolist())
    for node in sorted(hop, key=lambda node: -kept[node]):
        while node not in shown:
            shown[node] = None
            nearer = [other for other in senders[[node]].indices.tolist() if hop.get(other) == hop[node] - 1]
            node = max(nearer, key=lambda other: (other in shown, kept[other]))
        if len(shown) >= _MOST_NEIGHBOURS:
            break
    return np.array(list(shown))


def _neighbourhood(axes: Axes, setting: Setting, target: int, fixed: Ints) -> None:
    graph, operator = setting.graph, propagation_matrix(setting.bound, setting.model.propagation)
    rings = nodes_by_distance(operator, np.array([target]), setting.model.hops)
    around = [ring.indices for ring in rings]
    kept = np.bincount(fixed, minlength=graph.n_nodes)
    nodes = _shown_neighbours(operator, around, kept)
    edges, kept = operator[nodes][:, nodes], kept[nodes]
    points, size = layout(edges), 45 + 260 * kept / max(kept.max(), 1)
    draw_edges(axes, edges, points)
    meaning = "holds kept pairs (area: how many)" if "feature" in setting.kind.columns else "kept"
    _dots(axes, points[kept > 0], size[kept > 0], BLUE, edgecolors="white", zorder=2, label=meaning)
    _dots(axes, points[kept == 0], 40, GREY, edgecolors="white", zorder=2, label="free")
    _dots(axes, points[:1], size[0] + 170, "none", edgecolors=ORANGE, linewidths=2, zorder=3, label="target")
    fullest = np.argsort(-kept, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(kept))]
    extent, placed = np.ptp(points, axis=0).max(), [np.full(2, np.inf)]
    for i in dict.fromkeys([0, *fullest.tolist()]):
        # A label goes above its node, or below it if another is in the way.
        crowded = np.any(np.all(np.abs(points[i] - placed) < [0.3 * extent, 0.06 * extent], axis=1))
        rise = 4 + np.sqrt(size[i]) / 2
        offset = {"xytext": (0, -rise - 4 if crowded else rise + 2), "textcoords": "offset points"}
        box = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
        _label(axes, points[i], graph.ids[nodes[i]], fontsize=7.5, color=INK, bbox=box, **offset)
        placed.append(points[i])
    total = sum(map(len, around))
    part = f"{len(nodes)} of " * (len(nodes) < total)
    _legend(axes, f"{part}{counted(total, 'node')} within {counted(setting.model.hops, 'hop')}")


def _whole_graph(axes: Axes, setting: Setting, target: int, fixed: Ints) -> None:
    model, data = cast(HeadModel, setting.model), setting.graph
    count = int(data.sizes[target])
    if not 0 < count <= _MOST_NODES:
        axes.text(0.5, 0.5, f"A graph of {counted(count, 'node')} is not drawn.", ha="center")
        axes.axis("off")
        return
    edges = data.graph(target).adjacency
    kept = np.isin(np.arange(count), model.input_nodes(data, target, fixed))
    points, size = layout(edges), min(260, 9000 / count)
    draw_edges(axes, edges, points)
    _dots(axes, points[kept], size, BLUE, zorder=2, label="in the explanation")
    _dots(axes, points[~kept], size, "#e3e6ea", zorder=2, label="free")
    if (own := model.claimed_nodes(data, target)) is not None:
        style = {"edgecolors": ORANGE, "linewidths": 1.6, "zorder": 3}
        _dots(axes, points[own], 1.5 * size, "none", label="the model's own rationale", **style)
    types = data.node_types[data.rows(target)]
    for node in np.flatnonzero(types >= 0) if count <= 90 and len(data.type_names) > 1 else ():
        colour = "white" if kept[node] else INK
        _label(axes, points[node], data.type_names[types[node]], va="center", fontsize=7, color=colour)
    _legend(axes, counted(count, "node"))
