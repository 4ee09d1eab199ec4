"""For each rule about whole graphs, a graph on which it fires, with what it counts marked."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.data.collection import GraphCollection
from axkit.drawing.molecules import MOST_NODES, thumbnail, type_names
from axkit.drawing.pictures import data_uri
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.substructures import Subtree, neighbours, roots_of
from axkit.rules.scoring.results import Score
from axkit.text import plain

_MOST_DRAWN = 64


class Example(NamedTuple):
    picture: str
    caption: str


def marked(graph: GraphCollection, subtrees: list[Subtree]) -> tuple[Any, sparse.csr_array]:
    """The nodes and edges of a collection that make up these substructures."""
    links, names = neighbours(graph.adjacency), [*graph.type_names, None]
    nodes, edges = np.zeros(graph.n_nodes, bool), sparse.lil_array(links.shape)

    def mark(node: int, depth: int, wanted: Counter[str | None] | None) -> None:
        nodes[node] = True
        for other in links[[node]].indices.tolist() if depth else ():
            name = names[graph.node_types[other]]
            if wanted is not None:
                if not wanted[name]:
                    continue
                wanted[name] -= 1
            edges[other, node] = 1
            mark(other, depth - 1, None)

    for root, at in zip(*roots_of(graph, subtrees).nonzero(), strict=True):
        one = subtrees[at]
        mark(root, one.depth, Counter(branch.root for branch in one.branches or ()) if one.open else None)
    return nodes, edges.tocsr()


def examples(rules: Classifier, data: GraphCollection, score: Score | None) -> dict[str, Example]:
    """By a rule's id, a small graph that it decides: one that the score counts as right, if there is any."""
    evaluator = rules.evaluator(data)
    drawable = (data.sizes > 0) & (data.sizes <= MOST_NODES)
    right = {rule.id: rule.example for rule in score.rules} if score else {}
    found = {}
    for rule, fires in list(zip(rules, rules.fired(evaluator), strict=True))[:_MOST_DRAWN]:
        if len(graphs := np.flatnonzero(fires & drawable)):
            at = min(graphs, key=lambda at: (data.ids[at] != right.get(rule.id), data.sizes[at]))
            graph = data.subset([at])
            nodes, edges = marked(graph, [each.quantity.subtree for each in rule.conditions if each.above])
            picture = thumbnail(graph.adjacency, type_names(graph, 0), nodes, edges)
            found[rule.id] = Example(data_uri(picture), f"Graph {plain(data.ids[at])}")
    return found
