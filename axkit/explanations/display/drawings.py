"""A set of variables drawn on its graph, with a counterexample if there is one."""

from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.propagation import propagation_matrix
from axkit.drawing.diagram import Diagram
from axkit.drawing.pictures import BLUE, GREY, ORANGE, QUIET, Picture, layout, save_picture
from axkit.explanations.display.molecules import molecule
from axkit.explanations.display.subgraphs import subgraph
from axkit.explanations.wording.cells import telling_values
from axkit.files import PathLike
from axkit.problems.cells import Cell
from axkit.problems.deletions import Deletion, weight_words
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axkit.text import counted, plain
from axsolve.network.distances import nodes_by_distance

_MOST_NEIGHBOURS = 45
_MOST_ARROWS = 300
_MOST_LABELS, _MOST_LETTERS = 6, 40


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
    setting, members = setting.finest, setting.spelt_out(target, members)
    graph, prediction = setting.graph, setting.predictions[target]
    name = setting.model.class_names[prediction]
    title = f"{graph.noun.capitalize()} {plain(graph.ids[target])} → {plain(name)}"
    changed, effect = members[:0], ""
    if witness is not None:
        changed, becomes = witness.moves()[0].rows, witness.replay()[1]
        effect = "the lead ends" if becomes == prediction else "another class wins"
    if graph.noun != "node":
        picture = molecule(setting, target, title, members, changed, role, effect)
    elif is_structural(setting):
        picture = subgraph(setting, target, title, members, changed, (role, f"deleted: {effect}"))
    else:
        words = role, f"changed: {effect}"
        picture = _neighbourhood(setting, target, title, members, changed[:, 0], words)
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
    setting: Setting, target: int, title: str, members: Ints, changed: Ints, words: tuple[str, str]
) -> Picture:
    graph, operator = setting.graph, propagation_matrix(setting.bound, setting.model.propagation)
    around = [ring.indices for ring in nodes_by_distance(operator, np.array([target]), setting.model.hops)]
    if own := setting.nodes_by_distance(target):  # a network may listen along the edges and against them
        around, operator = own, abs(operator) + abs(graph.adjacency) + abs(graph.adjacency.T)
    kept, moved = (np.bincount(each, minlength=graph.n_nodes) for each in (members[:, 0], changed))
    nodes = _shown_neighbours(operator, around, kept + moved)
    kept, moved = kept[nodes], moved[nodes]
    areas = np.where(kept, 45 + 260 * kept / max(kept.max(), 1), 40)
    diagram = _on_edges(graph.adjacency[nodes][:, nodes], areas, graph.is_directed)
    diagram.rings([0], ORANGE, "target")
    diagram.dots(kept == 0, GREY, "free")
    diagram.dots(
        kept > 0, BLUE, words[0] + f" (area: {setting.kind.plural})" * ("feature" in setting.kind.columns)
    )
    diagram.crosses(np.argwhere(moved), words[1])
    fullest = np.argsort(-kept - moved, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(kept + moved))]
    named = list(dict.fromkeys([0, *fullest.tolist()]))
    values = telling_values(setting, target, members) if isinstance(setting.kind, Cell) else {}
    names = [plain(graph.ids[node]) + f": {values.get(node)}" * (node in values) for node in nodes[named]]
    diagram.name(named, names, _MOST_LETTERS)
    if values and graph.is_weighted:
        ends = np.array([way for at in named[1:] for way in ((at, 0), (0, at))], int).reshape(-1, 2)
        weights = np.array([graph.adjacency[s, t] for s, t in nodes[ends]])
        diagram.note(ends[weights != 0], [weight_words(graph, each) for each in weights if each], QUIET)
    total = sum(map(len, around))
    part = f"{len(nodes)} of " * (len(nodes) < total)
    return diagram.finished(
        title, f"{part}{counted(total, 'node')} within {counted(setting.model.hops, 'hop')}"
    )
