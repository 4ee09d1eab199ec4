"""A set of variables drawn on its graph, with a counterexample if there is one."""

from typing import Any, cast

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.propagation import propagation_matrix
from axkit.drawing.diagram import Diagram
from axkit.drawing.pictures import BLUE, GREY, INK, ORANGE, Picture, layout, save_picture
from axkit.explanations.display.subgraphs import subgraph
from axkit.files import PathLike
from axkit.models.head import HeadModel
from axkit.problems.deletions import Deletion
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axkit.text import counted, plain
from axsolve.network.distances import nodes_by_distance

_MOST_NEIGHBOURS = 45
_MOST_NODES = 600  # of a whole graph; the layout is cubic in them
_MOST_ARROWS = 300
_MOST_LABELS = 6


def is_structural(setting: Setting) -> bool:
    """Whether the variables are edges or nodes that may be deleted."""
    return isinstance(setting.kind, Deletion)


def draw(
    setting: Setting,
    target: int,
    members: Ints,
    witness: Witness | None = None,
    *,
    role: str = "kept",
    path: PathLike | None = None,
) -> Picture:
    """`role` is what the legend calls the members. With a `path`, the picture is saved too."""
    graph, prediction = setting.graph, setting.predictions[target]
    name = setting.model.class_names[prediction]
    title = f"{graph.noun.capitalize()} {plain(graph.ids[target])} → {plain(name)}"
    changed, effect = members[:0], ""
    if witness is not None:
        changed, becomes = witness.moves()[0].rows, witness.replay()[1]
        effect = "the lead ends" if becomes == prediction else "another class wins"
    if graph.noun != "node":
        picture = _whole_graph(setting, target, title, members[:, 0], changed[:, 0], f"changed: {effect}")
    elif is_structural(setting):
        picture = subgraph(setting, target, title, members, changed, (role, f"deleted: {effect}"))
    else:
        words = role, f"changed: {effect}"
        picture = _neighbourhood(setting, target, title, members[:, 0], changed[:, 0], words)
    if path is not None:
        save_picture(picture, path)
    return picture


def _on_edges(adjacency: Any, areas: Any, directed: bool) -> Diagram:
    directed = directed and adjacency.nnz <= _MOST_ARROWS
    links = abs(adjacency) if directed else sparse.triu(abs(adjacency) + abs(adjacency.T))
    ends = np.column_stack(links.nonzero())
    ends = ends[ends[:, 0] != ends[:, 1]]
    diagram = Diagram(layout(adjacency), areas, ends if directed else None)
    diagram.links(ends, GREY, 0.9)
    return diagram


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


def _neighbourhood(
    setting: Setting, target: int, title: str, fixed: Ints, changed: Ints, words: tuple[str, str]
) -> Picture:
    graph, operator = setting.graph, propagation_matrix(setting.bound, setting.model.propagation)
    rings = nodes_by_distance(operator, np.array([target]), setting.model.hops)
    around = [ring.indices for ring in rings]
    kept, moved = (np.bincount(each, minlength=graph.n_nodes) for each in (fixed, changed))
    nodes = _shown_neighbours(operator, around, kept + moved)
    kept, moved = kept[nodes], moved[nodes]
    areas = np.where(kept, 45 + 260 * kept / max(kept.max(), 1), 40)
    diagram = _on_edges(graph.adjacency[nodes][:, nodes], areas, graph.is_directed)
    diagram.rings([0], ORANGE, "target")
    diagram.dots(kept == 0, GREY, "free")
    diagram.dots(kept > 0, BLUE, words[0] + " (area: pairs)" * ("feature" in setting.kind.columns))
    diagram.crosses(np.argwhere(moved), words[1])
    fullest = np.argsort(-kept - moved, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(kept + moved))]
    named = list(dict.fromkeys([0, *fullest.tolist()]))
    diagram.name(named, [plain(graph.ids[node]) for node in nodes[named]])
    total = sum(map(len, around))
    part = f"{len(nodes)} of " * (len(nodes) < total)
    return diagram.finished(
        title, f"{part}{counted(total, 'node')} within {counted(setting.model.hops, 'hop')}"
    )


def _whole_graph(
    setting: Setting, target: int, title: str, fixed: Ints, changed: Ints, change: str
) -> Picture:
    model, data = cast(HeadModel, setting.model), setting.graph
    count = int(data.sizes[target])
    if not 0 < count <= _MOST_NODES:
        return Diagram(np.zeros((1, 2)), np.ones(1)).finished(
            title, f"A graph of {counted(count, 'node')} is not drawn."
        )
    kept = np.isin(np.arange(count), model.input_nodes(data, target, fixed))
    diagram = _on_edges(
        data.graph(target).adjacency, np.full(count, min(200, 6000 / count)), data.is_directed
    )
    diagram.dots(kept, BLUE, "in the explanation")
    diagram.dots(~kept, "#e3e6ea", "free")
    if (own := model.claimed_nodes(data, target)) is not None:
        diagram.rings(own, ORANGE, "the model's own rationale")
    diagram.crosses(np.reshape(model.input_nodes(data, target, changed), (-1, 1)), change)
    types = data.node_types[data.rows(target)]
    for node in np.flatnonzero(types >= 0) if count <= 90 and len(data.type_names) > 1 else ():
        diagram.inscribe(node, plain(data.type_names[types[node]]), "white" if kept[node] else INK)
    return diagram.finished(title, counted(count, "node"))
