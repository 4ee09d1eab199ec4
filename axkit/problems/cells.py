"""The kind of variable of a table: one column at one node, told in the user's own terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.encoding import CATEGORY, DATE, NUMBER, Column, Encoding
from axkit.data.ranges import ranges_of
from axkit.problems.deletions import weight_words
from axkit.problems.kinds import Pair
from axkit.problems.variables import EVERY, SHOWN, Unit
from axkit.text import counted, first_few, plain
from axsolve.observed.columns import MISSING, UNLISTED, Columns

_DIGITS = 7  # that are shown of a long number


def _is_encoded(model: Any) -> bool:
    return bool(model.encoding) and not model.binarize


def has_ranges(model: Any) -> bool:
    return _is_encoded(model) or bool(model.ranges)


def table_of(model: Any, bound: Any) -> Encoding:
    """The model's columns. If it recorded no ranges, those of the data at hand stand in."""
    if _is_encoded(model):
        return model.encoding
    ranges = model.ranges or ranges_of(bound, bound.targets()).tolist()
    names = [name if name.strip("0123456789") else f"feature_{name}" for name in bound.feature_names]
    listed = zip(names, ranges, strict=True)
    return Encoding(
        tuple(Column(name, NUMBER, False, low, high, low, bool(whole)) for name, (low, high, whole) in listed)
    )


def as_columns(table: Encoding) -> Columns:
    """A table's columns for a solver."""
    fields = ("missing", "others", "low", "high", "fill", "whole")
    arrays = {name: np.array([getattr(each, name) for each in table.columns]) for name in fields}
    return Columns(table.starts, np.array([each.kind != CATEGORY for each in table.columns]), **arrays)


class Cell(Pair):
    """The value of one column at one node. Columns are numbered as `feature_names` lists them."""

    plural = "values"

    @classmethod
    def feature_names_of(cls, model: Any, graph: Any) -> tuple[str, ...]:
        if _is_encoded(model) and len(model.encoding.columns) < model.n_features:
            return tuple(column.name for column in model.encoding.columns)
        return graph.feature_names

    @cached_property
    def table(self) -> Encoding:
        return table_of(self.model, self.bound)

    @cached_property
    def layout(self) -> Columns:
        return as_columns(self.table)

    @cached_property
    def places(self) -> Ints:
        """The user's number for each of the model's columns."""
        plain = self.order is not None and len(self.layout) == self.graph.n_features
        return self.order if plain and self.order is not None else np.arange(len(self.layout))

    @cached_property
    def _features_at(self) -> Ints:
        return np.arange(self.graph.n_features) if self.order is None else self.order

    def _columns(self, rows: Ints) -> Ints:
        return np.argsort(self.places)[rows[:, 1]]

    def per_feature(self, mask: np.ndarray) -> np.ndarray:
        return mask[..., self.places[self.layout.owners][np.argsort(self._features_at)]]

    def scored(self, target: int, mask: np.ndarray) -> tuple[Ints, Floats]:
        """A column scores as its best feature."""
        if mask.shape[1] > 1:
            best = np.maximum.reduceat(mask[:, self._features_at], self.layout.starts[:-1], axis=1)
            mask = best[:, np.argsort(self.places)]
        rows = np.argwhere(mask)
        scores = mask[tuple(rows.T)]
        rows[:, np.not_equal(mask.shape, (self.graph.n_nodes, len(self.layout)))] = EVERY
        return rows, scores

    def listing(self) -> str:
        return "k x 2 integers (node, column)"

    def own(self, rows: Ints) -> Floats:
        """The values of some cells, as a solver has them."""
        nodes, slots = np.unique(rows[:, 0], return_inverse=True)
        if not len(nodes):
            return np.zeros(0)
        point = self.layout.nearest(self.bound.features[nodes].toarray())
        return point.reshape(len(nodes), -1)[slots, self._columns(rows)]

    def counterexample(self, rows: Ints, values: Floats) -> sparse.csr_array:
        nodes, slots = np.unique(rows[:, 0], return_inverse=True)
        point = self.layout.nearest(self.bound.features[nodes].toarray()).reshape(len(nodes), -1)
        point[slots, self._columns(rows)] = values
        pairs = np.column_stack([nodes.repeat(self.graph.n_features), np.tile(self._features_at, len(nodes))])
        return super().counterexample(pairs, self.layout.features(point).ravel())

    def _meant(self, rows: Ints, values: Any) -> list[tuple[Column, Any]]:
        """Each one's column and its value: None for missing, and "" for an unlisted category."""

        def meant(column: Column, value: float) -> Any:
            if value == MISSING or column.kind != CATEGORY:
                return None if value == MISSING else float(value)
            return "" if value == UNLISTED else column.categories[int(value)]

        columns = [self.table.columns[number] for number in self._columns(rows)]
        return [(column, meant(column, value)) for column, value in zip(columns, values, strict=True)]

    def told(self, rows: Ints, values: Floats) -> list[Any]:
        def told(column: Column, value: Any) -> Any:
            if value is None or column.kind == CATEGORY:
                return value
            return column.literal(value) if column.kind == DATE else int(value) if value % 1 == 0 else value

        return [told(*each) for each in self._meant(rows, values)]

    def says(self, rows: Ints) -> list[str]:
        """``plan = "prepaid"`` for each."""
        return [column.says(_short(column, value)) for column, value in self._meant(rows, self.own(rows))]

    def changes(self, rows: Ints, values: Floats) -> list[str]:
        """``plan from "prepaid" to "basic"`` for each."""

        def word(column: Column, value: Any) -> str:
            return (
                "missing" if value is None else "another category" if value == "" else column.literal(value)
            )

        moves = zip(self._meant(rows, self.own(rows)), self._meant(rows, values), strict=True)
        return [
            f"{column.title} from {word(column, _short(column, old))} to {word(column, _short(column, new))}"
            for (column, old), (_, new) in moves
        ]

    def in_brief(self, target: int, rows: Ints) -> str:
        shown = zip(self.says(rows[: SHOWN + 1]), rows[:, 0], strict=False)
        texts = [text + f" at {plain(self.graph.ids[node])}" * bool(node != target) for text, node in shown]
        return first_few(texts + [""] * (len(rows) - len(texts)), SHOWN)

    def spread(self, rows: Ints) -> str:
        nodes, columns = (len(np.unique(column)) for column in rows.T)
        return f" ({counted(columns, 'column')}, {counted(nodes, 'node')})" * bool(nodes)

    def units(self) -> dict[str, tuple[Unit, list[int]]]:
        return (usual := super().units()) | {"column": usual["feature"]}

    def role(self, target: int, node: int) -> str:
        """A node's id and what it is to the target: ``A00412 (sender, amount 5,200)``."""
        graph, roles = self.graph, ["itself"]
        if node != target:
            ways: Sequence[Any] = ("sender", node, target), ("receiver", target, node)
            roles = [
                f"{role}, {weight_words(graph, weight)}" if graph.is_weighted else role
                for role, *ends in (ways if graph.is_directed else [("neighbour", node, target)])
                if (weight := graph.adjacency[tuple(ends)])
            ]
        return f"{plain(graph.ids[node])} ({'; '.join(roles) or 'further off'})"


def _short(column: Column, value: Any) -> Any:
    """A number as float32 or arithmetic left it, without the noise. Short ones stay as they are."""
    noisy = column.kind == NUMBER and value is not None and float(f"{value:.12g}") != value
    return float(f"{value:.{_DIGITS}g}") if noisy and value % 1 else value
