"""The cells of a table: exact for linear networks, and by the general solver for any other."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.cells import Cell
from axkit.problems.domains import Domain
from axkit.problems.setting import Setting, Shape
from axkit.problems.solvers.general import GeneralSetting
from axsolve.general.decider import Decider
from axsolve.network.distances import nodes_by_distance
from axsolve.observed import general, linear
from axsolve.problem import LimitError, Problem

_WAY_OUT = "leave this target out, or use the domain edges or nodes"


class LinearCellSetting(Setting):
    shapes = frozenset({Shape.LINEAR, Shape.LINEAR_NETWORK})
    honours = {Cell: set()}  # noqa: RUF012
    method, linear = "cells-1", True
    kind: Cell

    def __init__(self, model: Model, graph: Graph, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        assert model.network is not None
        self.logits, self.predictions = model.classify(bound := self.bound)
        try:
            self.solver = linear.CellSolver(
                model.network, bound.adjacency, bound.features, self.kind.layout, margin
            )
        except LimitError as error:
            raise InputError(
                f"this model has no proofs in the {domain} domain: {error}", graph.name
            ) from error

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        problem, rows = self.solver.problem(target, self.predictions[target])
        return problem, self.kind.renumbered(rows, self.kind.places)

    @cached_property
    def _senders(self) -> sparse.csr_array:
        matrices = map(abs, self.solver.walker.matrices.values())
        return sum(matrices, sparse.csr_array(self.bound.adjacency.shape)).tocsr()

    def nodes_by_distance(self, target: int) -> list[Ints]:
        return [row.indices for row in nodes_by_distance(self._senders, np.array([target]), self.model.hops)]

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        step = min(8 + len(targets) // 64, 512)
        return ((start, min(start + step, len(targets))) for start in range(0, len(targets), step))

    def way_out(self) -> str:
        return _WAY_OUT


class GeneralCellSetting(GeneralSetting):
    shapes = frozenset({Shape.ONE_RELU, Shape.OTHER})
    honours = {Cell: set()}  # noqa: RUF012
    method = "general-cells-1"
    kind: Cell

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        (features, pairs), layout = self.solver.problem(target), self.kind.layout
        rows = pairs[pairs[:, 1] < len(layout)]  # every feature of every node is listed
        assert isinstance(features.decider, Decider)
        decider = general.CellDecider(features.decider, layout)
        problem = general.CellProblem(decider, self.logits[target])  # type: ignore[arg-type]
        return problem, self.kind.renumbered(rows, self.kind.places)

    def way_out(self) -> str:
        return _WAY_OUT
