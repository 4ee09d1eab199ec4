"""A teacher's scores, from a table or an array, as logits."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.data.dataset import Dataset, numbered
from axkit.data.tables.cells import Table
from axkit.data.tables.frames import frame_table, open_table
from axkit.errors import InputError, some

_NOT_SCORES = ("label", "split", "class", "confidence", "prediction")


def teacher_table(source: Any, graph: Dataset) -> Table:
    """A file or DataFrame with a column of ids: ``id``, or as in the user's own table of nodes."""

    def read(name: str) -> Table:
        if isinstance(source, str | os.PathLike):
            return open_table(Path(source), [name], wide=True)
        return frame_table(source, "the teacher's table", [name], (), wide=True)

    if (tables := getattr(graph, "tables", None)) and tables.description.id:
        with suppress(InputError):
            return read(tables.description.id)
    return read("id")


def rows_of(table: Table, graph: Dataset) -> Ints:
    """The target of each row of a `teacher_table`."""
    nodes = table.nodes(next(iter(table.columns)), graph.ids)
    if len(again := np.delete(np.arange(len(nodes)), np.unique(nodes, return_index=True)[1])):
        raise table.error(f"{graph.noun} {graph.ids[nodes[again[0]]]!r} has a second row", again[0])
    return nodes


def scores_in(table: Table, graph: Dataset) -> tuple[Floats, tuple[str, ...]]:
    """The scores in node order and the class names, from a `teacher_table` with a column for each class."""
    columns = [column for column in range(len(table.header)) if column not in table.columns.values()]
    spelling = {name.lower(): name for name in graph.class_names} | {name: name for name in graph.class_names}
    headers = (table.header[column] for column in columns)
    names = tuple(spelling.get(header) or spelling.get(header.lower(), header) for header in headers)
    strays = [name for name in names if name not in graph.class_names and name.lower() in ("", *_NOT_SCORES)]
    if strays or not names:
        raise table.error(f"expected id and a column of scores per class, got {some(table.header, 6)}")
    if len(graph.class_names) > 2 and set(names) < set(graph.class_names):
        raise table.error(f"no column for class {some(sorted(set(graph.class_names) - set(names)))}")
    nodes = rows_of(table, graph)
    scores, seen = np.zeros((graph.n_targets, len(columns))), np.zeros(graph.n_targets, bool)
    scores[nodes], seen[nodes] = table.numbers(columns), True
    if not seen.all():
        raise table.error(f"no row for node {some(graph.ids[node] for node in np.flatnonzero(~seen))}")
    if len(names) > 1 and sorted(names) == sorted(graph.class_names):
        return scores[:, [names.index(name) for name in graph.class_names]], graph.class_names
    if len(names) == 1 and names == graph.class_names[:1] and len(graph.class_names) == 2:
        return scores, graph.class_names[::-1]
    unnamed = len(names) == 1 or names == numbered(len(names))
    return scores, graph.class_names if unnamed else names


def as_logits(given: Any, graph: Dataset) -> tuple[Floats, Ints]:
    """Nodes x classes logits and each node's class, from logits, log-probabilities or probabilities."""
    scores = frozen_floats(given, "the teacher's scores")
    if scores.ndim not in (1, 2) or len(scores) != graph.n_targets or not scores.size:
        raise InputError(
            f"expected a row of scores for each of {graph.n_targets:,} nodes, got {scores.shape}"
        )
    scores = scores.reshape(graph.n_targets, -1)
    within_one = scores.min() >= 0 and scores.max() <= 1
    if scores.shape[1] == 1:
        if not within_one and scores.min() >= 0 and np.all(scores == np.floor(scores)):
            raise InputError("the teacher gives class numbers; distillation needs a score for each class")
        scores = np.hstack([1 - scores if within_one else np.zeros_like(scores), scores])
    classes = scores.argmax(axis=1)
    if within_one and np.allclose(scores.sum(axis=1), 1, atol=0.05):  # probabilities, perhaps rounded
        scores = np.log(np.maximum(scores, scores[scores > 0].min() / 2))  # 0 has no logit
    return scores, classes
