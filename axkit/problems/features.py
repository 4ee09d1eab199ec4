"""A whole feature as the variable: all its pairs are fixed together, or all are free."""

from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.problems.cells import Cell
from axkit.problems.kinds import Pair
from axkit.problems.variables import SHOWN, Kind, Names
from axkit.text import first_few, quoted


class Feature(Kind):
    """One feature at every node. Its counterexamples are those of its `parts`."""

    plural, columns, attribute = "features", ("feature",), "features"
    headings, selectors = ("feature", "node"), ("features",)
    part: type[Pair] = Pair

    def __init__(self, model: Any, graph: Any) -> None:
        super().__init__(model, graph)
        self.parts = self.part(model, graph)

    @classmethod
    def feature_names_of(cls, model: Any, graph: Any) -> tuple[str, ...]:
        return cls.part.feature_names_of(model, graph)

    def per_feature(self, mask: np.ndarray) -> np.ndarray:
        return self.parts.per_feature(mask)

    def names(self, target: int) -> tuple[Names, ...]:
        return (self.feature_names,)

    def in_brief(self, target: int, rows: Ints) -> str:
        return first_few([quoted(self.feature_names[feature]) for feature in rows[:, 0]], SHOWN)

    @classmethod
    def renumbered(cls, rows: Any, features: Ints | None) -> Any:
        return Pair.renumbered(rows, features)

    def number(self, target: int, column: str, name: str) -> int:
        return self.parts.number(target, column, name)

    def mask_shapes(self, target: int) -> list[tuple[int, ...]]:
        return [(1, self.graph.n_features)]

    def scored(self, target: int, mask: np.ndarray) -> tuple[Ints, Floats]:
        rows, scores = self.parts.scored(target, mask)
        return rows[:, 1:], scores

    def promise(self, usual: str) -> str:
        return self.parts.promise(usual)

    def exclusions(self, usual: str) -> str:
        return self.parts.exclusions(usual)

    def counterexample(self, rows: Ints, values: Floats) -> Any:
        raise InputError("a counterexample changes single values, not whole features")

    def replay(self, target: int, counterexample: Any) -> tuple[Floats, int]:
        return self.parts.replay(target, counterexample)


class WholeColumn(Feature):
    """One column of a table at every node."""

    plural, part = "columns", Cell
