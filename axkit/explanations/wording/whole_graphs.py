"""What explanations of whole graphs show about the model, where they keep nothing or nearly everything."""

from collections.abc import Iterator
from textwrap import wrap

import numpy as np

from axkit.arrays import Ints
from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.problems.deletions import Deletion, Node
from axkit.problems.setting import Setting
from axkit.text import counted, plain
from axsolve.network.propagation import entry_rows

_ALMOST_ALL, _FEWEST = 0.75, 5  # the share of a graph, and the size from which that means something
_ADDS_UP = "the model seems to add up evidence from all over the graph, rather than look for one substructure"
_ON_A_LINE = 100
_CLASSES_SHOWN = 8


def _why_nothing(setting: Setting, these: str) -> str:
    if (budget := setting.domain.budget) is not None:
        return f"deleting up to {counted(budget, setting.kind.noun)} cannot end the lead"
    if isinstance(setting.kind, Node):
        return f"every part of {these}, down to one node, gets this class, so it is the model's default here"
    return "the nodes alone decide, with or without any of the edges"


def _is_almost_all(kept: Ints | int, total: Ints | int) -> np.ndarray:
    return np.asarray(kept) >= np.maximum(_ALMOST_ALL * total, _FEWEST)


def graph_lines(
    setting: Setting, kind: Deletion, target: int, kept: Ints, total: int, minimal: bool | None
) -> list[str]:
    """The kept nodes or edges, several on a line, and what their number shows."""
    if not len(kept):
        return [f"  No {kind.noun} is needed: {_why_nothing(setting, 'this graph')}."]
    listed = ", ".join(name.replace(" ", "\0") for name in kind.lines(target, kept))  # keeps each on one line
    lines = ["  " + line.replace("\0", " ") for line in wrap(listed, _ON_A_LINE, break_on_hyphens=False)]
    if _is_almost_all(len(kept), total):
        share = "The whole graph" if len(kept) == total else "Almost the whole graph"
        unproved = f"{share} is kept, as less could not be {setting.shown} to suffice."
        lines.append(f"{share} is needed: {_ADDS_UP}." if minimal else unproved)
    return lines


def _totals(setting: Setting) -> Ints:
    """The number of variables of each graph."""
    data = setting.graph
    if isinstance(setting.kind, Node):
        return data.sizes
    rows, lopsided = entry_rows(data.adjacency), (data.adjacency != data.adjacency.T).nonzero()[0]
    counts = (rows <= data.adjacency.indices) | np.isin(data.graph_of[rows], data.graph_of[lopsided])
    return np.bincount(data.graph_of[rows[counts]], minlength=len(data))


def class_lines(explanations: ExplanationsRecord) -> Iterator[str]:
    """For each of the commonest classes, how much of its graphs is kept, and what that shows."""
    setting, found = explanations.setting, explanations.sizes >= 0
    assert setting is not None
    totals, counts = _totals(setting)[explanations.targets], np.bincount(explanations.predictions[found])
    for label in np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _CLASSES_SHOWN)]):
        own = found & (explanations.predictions == label)
        sizes, minimal, name = (
            explanations.sizes[own],
            explanations.minimal[own],
            setting.model.class_names[label],
        )
        yield (
            f"Class {plain(name)}: {counted(len(sizes), 'graph')}, with on average {sizes.mean():,.1f} of "
            f"{totals[own].mean():,.1f} {setting.kind.plural} kept"
        )
        if empty := int(np.sum(sizes == 0)):
            yield f"  In {empty:,}, no {setting.kind.noun} is needed: {_why_nothing(setting, 'the graph')}"
        large = _is_almost_all(sizes, totals[own])
        if needed := int(np.sum(large & minimal)):
            yield f"  In {needed:,}, almost the whole graph is needed: {_ADDS_UP}"
        if unproved := int(np.sum(large & ~minimal)):
            yield f"  In {unproved:,}, almost all is kept, as less could not be {setting.shown} to suffice"
