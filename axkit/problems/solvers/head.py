"""A linear head over fixed embeddings: each target's gates are one linear problem."""

from typing import Any

from axkit.arrays import Ints
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.kinds import Gate
from axkit.problems.setting import Setting, Shape
from axsolve.linear.problem import LinearProblem
from axsolve.problem import Intervals, Problem


class HeadSetting(Setting):
    shapes = frozenset({Shape.HEAD})
    honours = {Gate: set()}  # noqa: RUF012
    method, linear = "greedy-1", True
    kind: Gate

    def __init__(self, model: Model, graph: Any, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        self.logits, self.predictions = self.kind.gates.classify()

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        items, terms = self.kind.of_target(target)
        gates, bias = Intervals.gates(len(items)), self.kind.gates.bias
        return LinearProblem.of_logits(terms, bias, gates, self.predictions[target], self.margin), items
