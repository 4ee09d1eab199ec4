"""The substructures that a graph classifier's explanations keep most often, for each class."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.drawing.molecules import STAR, thumbnail
from axkit.drawing.page import rendered
from axkit.drawing.pictures import data_uri
from axkit.explanations.asking.explaining import explain
from axkit.explanations.parts import Part, part_of, side_by_side
from axkit.problems.setting import Setting
from axkit.rules.language.substructures import Subtree, colourings

MOST_EXPLAINED, LARGEST_EXPLAINED = 48, 30  # graphs, and nodes in one
_MOST_CLASSES, _MOST_LISTED = 6, 6
_RUNNING_SECONDS = 1.0  # for a model that can only be run
_MOST_DRAWN = 12  # neighbours


def _sample(setting: Setting) -> Ints:
    """As many small graphs of each large class, from the test split first."""
    data, predictions = setting.graph, setting.predictions
    pool = np.random.default_rng(0).permutation(
        np.flatnonzero((data.sizes > 0) & (data.sizes <= LARGEST_EXPLAINED))
    )
    pool = pool[np.argsort(~np.isin(pool, data.split.test), kind="stable")]
    classes = [label for label, _ in Counter(predictions[pool].tolist()).most_common(_MOST_CLASSES)]
    return np.array(
        [at for c in classes for at in pool[predictions[pool] == c][: MOST_EXPLAINED // len(classes)]], int
    )


def kept_groups(data: Any, parts: list[Part]) -> list[set[Subtree]]:
    """For each graph, its kept nodes with their kept neighbours. A leaf is told by its neighbour."""
    kept = side_by_side(parts)
    subtrees, colours = colourings(data.replace(adjacency=kept.adjacency), 1)[1]
    links = sparse.csr_array(abs(kept.adjacency) + abs(kept.adjacency.T) != 0)
    degrees = np.diff(links.indptr)
    groups: list[set[Subtree]] = [set() for _ in parts]
    for node in np.flatnonzero(kept.nodes):
        one = subtrees[colours[node]]
        if degrees[node] == 1:
            other = links.indices[links.indptr[node]]
            rival = subtrees[colours[other]]
            if degrees[other] > 1 or _rank(rival) > _rank(one):
                continue
        groups[data.graph_of[node]].add(
            Subtree.of(one.root, one.branches, open=True) if one.branches else Subtree(one.root)
        )
    return groups


def _rank(end: Subtree) -> tuple[int, str]:
    """Which end of a lone edge names it."""
    return len(end.branches or ()), str(end)


def _drawn(group: Subtree, data: Any) -> str:
    captions = dict(zip(data.type_names, data.type_captions, strict=True)) if data.type_names[1:] else {}
    names = [captions.get(one.root, "") for one in (group, *(group.branches or ())[:_MOST_DRAWN])]
    star = np.zeros((len(names), len(names)))
    star[0, 1:] = star[1:, 0] = 1
    edges = sparse.csr_array(star)
    return data_uri(thumbnail(edges, names, np.ones(len(names), bool), edges, STAR))


def substructures_section(setting: Setting, time_limit: float | None) -> str:
    if not len(graphs := _sample(setting)):
        return ""
    data, model = setting.graph, setting.model
    time_limit = time_limit or (_RUNNING_SECONDS if setting.knows != Setting.knows else None)
    found = explain(model, data, graphs, domain=setting.domain, margin=setting.margin, time_limit=time_limit)
    sets = {target: own for target, own in found.sets() if own.size >= 0}
    if not sets:
        return ""
    parts = [part_of(setting, target, own.members()) for target, own in sets.items()]
    groups, predictions = kept_groups(data.subset(list(sets)), parts), setting.predictions[list(sets)]
    everywhere, classes = Counter(one for own in groups for one in own), []
    for label in np.unique(predictions):
        places = np.flatnonzero(predictions == label)
        tally = Counter(one for at in places for one in groups[at])
        listed = sorted(tally, key=lambda one: (-tally[one], everywhere[one], str(one)))[:_MOST_LISTED]
        classes.append(
            {
                "name": model.class_names[label],
                "count": len(places),
                "others": len(groups) - len(places),
                "share": np.mean([parts[at].nodes.mean() for at in places]),
                "empty": sum(not parts[at].nodes.any() for at in places),
                "groups": [
                    (
                        str(one.captioned(data.captions)),
                        tally[one],
                        everywhere[one] - tally[one],
                        _drawn(one, data),
                    )
                    for one in listed
                ],
            }
        )
    return rendered("report/substructures.html", classes=classes, largest=LARGEST_EXPLAINED, setting=setting)
