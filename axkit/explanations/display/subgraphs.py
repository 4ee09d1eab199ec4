"""Edges or nodes drawn around their target: kept, deletable and deleted."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from axkit.arrays import Ints
from axkit.drawing.diagram import Diagram
from axkit.drawing.pictures import BLUE, GREY, ORANGE, QUIET, RED, Picture, layout
from axkit.problems.deletions import Edge
from axkit.problems.setting import Setting
from axkit.text import counted, plain
from axsolve.network.edges import numbered_edges
from axsolve.numerics.exact import Mask

_MOST_NODES = 24
_MOST_BRANCHES = 6  # nodes that are neither kept nor deleted, at one node
_MOST_EDGES = 40
_MOST_LABELS = 12
_FEW = 8  # so many nodes or edges are all labelled


def subgraph(
    setting: Setting, target: int, title: str, kept: Ints, deleted: Ints, words: tuple[str, str]
) -> Picture:
    """`words` say in the legend what `kept` and `deleted` are."""
    graph, variables = setting.graph, setting.problem(target)[1]
    rows, of_edges = variables.rows, isinstance(setting.kind, Edge)
    is_kept, is_deleted = (variables.locate(each)[0] for each in (kept, deleted))
    held, lost = np.append(rows[is_kept], target), rows[is_deleted]  # nodes
    if of_edges:
        edges, strong, gone = rows, is_kept, is_deleted
    else:
        field = np.union1d(rows, target)
        edges = field[numbered_edges(graph.adjacency[field][:, field].sorted_indices())[0]]
        strong, gone = np.logical_and(*np.isin(edges.T, held)), np.zeros(len(edges), bool)
    nodes, drawn = _cut_down(edges, strong | gone, target, held, lost, graph.n_nodes)
    place = np.full(graph.n_nodes, -1)
    place[nodes] = np.arange(len(nodes))
    ends, strong, gone = place[edges[drawn]], strong[drawn], gone[drawn]
    shown = drawn if of_edges else place[rows[:, 0]] >= 0

    marked = np.isin(nodes, np.append(held, lost))
    lengths = sparse.csr_array((np.where(marked, 0.8, 0.45)[ends].sum(axis=1), ends.T), (len(nodes),) * 2)
    arrows = ends if graph.is_directed else None
    diagram = Diagram(layout(lengths, lengths=True), np.where(marked, 110.0, 36), arrows)
    diagram.rings([0], ORANGE, "target")
    diagram.links(ends[~strong & ~gone], GREY, 0.9, "deletable" * of_edges)
    diagram.links(ends[gone & ~strong], RED, 1.1, dashed=True)
    diagram.links(ends[strong], BLUE, 2.4 if strong.sum() <= _MOST_LABELS else 1.5, words[0] * of_edges)
    diagram.dots(~np.isin(nodes, held), GREY, "deletable" * (not of_edges))
    diagram.dots(np.isin(nodes, held), BLUE, words[0] * (not of_edges))
    diagram.crosses(place[rows[is_deleted & shown]], words[1])
    named = np.flatnonzero(marked | (len(nodes) <= _FEW))[:_MOST_LABELS]
    diagram.name(named, [plain(graph.ids[node]) for node in nodes[named]])
    if graph.is_weighted:
        weighed = ends[strong | gone | (len(ends) <= _FEW)][:_MOST_LABELS]
        diagram.note(weighed, [_weight(graph.adjacency[s, t]) for s, t in nodes[weighed]], QUIET)

    counts = f"{is_kept.sum():,} of {counted(len(rows), setting.kind.noun)} {words[0]}"
    counts += f", {is_deleted.sum():,} crossed out" * bool(is_deleted.any())
    hidden = {words[0]: is_kept, "deleted": is_deleted & ~is_kept, "deletable": ~is_kept & ~is_deleted}
    left_out = [f"{count:,} {word}" for word, own in hidden.items() if (count := np.sum(own & ~shown))]
    return diagram.finished(title, counts + f". Not drawn: {', '.join(left_out)}" * bool(left_out))


def _weight(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def _cut_down(
    edges: Ints, marked: Mask, target: int, held: Ints, lost: Ints, count: int
) -> tuple[Ints, Mask]:
    """The nodes to draw, the target first, and which edges.

    First come the nearest of the nodes `lost` and `held`, with a path to each; then their surroundings.
    """
    links = sparse.csr_array((np.ones(len(edges)), edges.T), (count, count))
    order, parents = breadth_first_order(links, target, directed=False)
    lost, held = order[np.isin(order, lost)], order[np.isin(order, held)]
    shown, half = {target: None}, _MOST_NODES // 2
    for node in np.concatenate([lost[:half], held, lost[half:]]).tolist():
        if len(shown) >= _MOST_NODES:
            break
        while node not in shown:
            shown[node] = None
            node = int(parents[node])
    branches = Counter[int]()
    for node, parent in zip(order.tolist(), parents[order].tolist(), strict=True):
        if len(shown) >= _MOST_NODES:
            break
        if node not in shown and parent in shown and branches[parent] < _MOST_BRANCHES:
            shown[node] = None
            branches[parent] += 1
    nodes = np.array(list(shown))
    drawn = np.logical_and(*np.isin(edges.T, nodes))
    spare = np.flatnonzero(drawn & np.all(parents[edges] != edges[:, ::-1], axis=1))  # on no such path
    room = max(_MOST_EDGES - drawn.sum() + len(spare), 0)
    drawn[spare[np.argsort(~marked[spare], kind="stable")][room:]] = False
    return nodes, drawn
