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
_MOST_EDGES = 100  # among them; of more, only a path to each is drawn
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
    links = abs(adjacency) if directed else sparse.triu(abs(adjacency) + abs(adjacency.T))
    ends = np.column_stack(links.nonzero())
    ends = ends[ends[:, 0] != ends[:, 1]]
    diagram = Diagram(layout(adjacency), areas, ends if directed else None)
    diagram.links(ends, GREY, 0.9)
    return diagram


def _shown_neighbours(operator: Any, around: list[Ints], kept: Ints) -> tuple[Ints, Ints]:
    """The target, the nodes that hold most of the explanation with a path to each, and then the nearest.

    With them comes the place of the next node on each one's path to the target.
    """
    field, hop = np.concatenate(around), np.full(len(kept), -1)
    hop[field] = np.repeat(np.arange(len(around)), list(map(len, around)))
    senders, following = operator.T.tocsr(), {field[0]: field[0]}
    for node in field[np.argsort(-kept[field], kind="stable")]:
        while node not in following:
            others = senders[[node]].indices
            nearer = others[hop[others] == hop[node] - 1]
            following[node] = nearer[np.lexsort((-kept[nearer], ~np.isin(nearer, list(following))))[0]]
            node = following[node]
        if len(following) >= _MOST_NEIGHBOURS:
            break
    nodes = list(following)
    return np.array(nodes), np.array([nodes.index(node) for node in following.values()])


def _shown_edges(adjacency: Any, following: Ints) -> tuple[Any, str]:
    """The edges among the shown nodes or, if they would be a tangle, those on their paths; and a caption."""
    if (count := sparse.triu(abs(adjacency) + abs(adjacency.T), 1).nnz) <= _MOST_EDGES:
        return adjacency, ""
    paths = np.arange(len(following)) == following[:, None]
    return sparse.csr_array(adjacency * (paths | paths.T)), f"; {len(following) - 1} of their {count} edges"


def _neighbourhood(
    setting: Setting, target: int, title: str, members: Ints, changed: Ints, words: tuple[str, str]
) -> Picture:
    graph, operator = setting.graph, propagation_matrix(setting.bound, setting.model.propagation)
    around = [ring.indices for ring in nodes_by_distance(operator, np.array([target]), setting.model.hops)]
    if own := setting.nodes_by_distance(target):  # a network may listen along the edges and against them
        around, operator = own, abs(operator) + abs(graph.adjacency) + abs(graph.adjacency.T)
    kept, moved = (np.bincount(each, minlength=graph.n_nodes) for each in (members[:, 0], changed))
    nodes, following = _shown_neighbours(operator, around, kept + moved)
    kept, moved = kept[nodes], moved[nodes]
    areas = np.where(kept, 45 + 260 * kept / max(kept.max(), 1), 40)
    edges, thinned = _shown_edges(graph.adjacency[nodes][:, nodes], following)
    diagram = _on_edges(edges, areas, graph.is_directed)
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
        weights = np.array([edges[s, t] for s, t in ends])
        diagram.note(ends[weights != 0], [weight_words(graph, each) for each in weights if each], QUIET)
    total = sum(map(len, around))
    part = f"{len(nodes)} of " * (len(nodes) < total)
    return diagram.finished(
        title, f"{part}{counted(total, 'node')} within {counted(setting.model.hops, 'hop')}{thinned}"
    )
