"""Sets of pairs or items under the user's names."""

from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.problems.lowering import Lowering
from axkit.text import first_few, plain, quoted

SHOWN = 5  # names on a line


def by_name(lowering: Lowering, target: int, rows: Ints | None) -> list[Any] | None:
    """For machines: a (node, feature) for each pair, or a name for each item."""
    if rows is None:
        return None
    names, features = lowering.item_names(target), lowering.graph.feature_names
    if lowering.arity == 1:
        return [names[item] for item in rows.ravel()]
    return [(names[node], features[feature]) for node, feature in rows.tolist()]


def in_brief(lowering: Lowering, target: int, rows: Ints) -> str:
    """For people: ``"gene" x3, "prior" at p2, 7 more``, the most frequent feature first."""
    names, features = lowering.item_captions(target), lowering.graph.feature_names
    if lowering.arity == 1:
        return first_few([plain(names[item]) for item in rows.ravel()], SHOWN)
    _, firsts, counts = np.unique(rows[:, 1], return_index=True, return_counts=True)
    order = np.lexsort((firsts, -counts))
    parts = [
        f"{quoted(features[feature])} {f'x{count:,}' if count > 1 else f'at {plain(names[node])}'}"
        for (node, feature), count in zip(rows[firsts[order]].tolist(), counts[order].tolist(), strict=True)
    ]
    return first_few(parts, SHOWN)
