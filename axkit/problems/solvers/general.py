"""Any network, and deletions from the graph: bounds through every layer, and branching on the variables."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.cells import Cell
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.domains import Domain
from axkit.problems.kinds import Pair, Row
from axkit.problems.setting import Setting, Shape
from axsolve.general.solver import GeneralSolver
from axsolve.network.distances import nodes_by_distance
from axsolve.problem import LimitError, Problem

_KINDS: dict[Any, Any] = {Pair: "pairs", Cell: "pairs", Row: "rows", Edge: "edges", Node: "nodes"}


class GeneralSetting(Setting):
    shapes = frozenset({Shape.LINEAR, Shape.LINEAR_NETWORK, Shape.ONE_RELU, Shape.OTHER})
    honours = {Pair: {"binary"}, Row: set(), Edge: {"budget"}, Node: {"budget"}}  # noqa: RUF012
    method = "general-1"
    undecided = "the search reached its limit, or the lead is too near the margin to tell"

    def __init__(self, model: Model, graph: Graph, domain: Domain, margin: float, **constraints: Any) -> None:
        super().__init__(model, graph, domain, margin)
        assert model.network is not None
        self.network, inputs = model.network, domain.inputs(self.bound, self.columns)
        self.logits, self.predictions = model.classify(self.bound)
        try:
            self.solver = GeneralSolver(
                self.network, self.bound.adjacency, inputs, _KINDS[type(self.kind)], margin, **constraints
            )
        except LimitError as error:
            raise InputError(
                f"this model has no proofs in the {domain} domain: {error}", graph.name
            ) from error
        self.solver.predictions = self.predictions  # a linear or ReLU model breaks near ties exactly

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        problem, rows = self.solver.problem(target)
        return problem, self.kind.renumbered(rows, self.columns)

    @cached_property
    def _senders(self) -> sparse.csr_array:
        """Row t lists the nodes that send to t in some layer."""
        adjacency = self.bound.adjacency
        links = sparse.csr_array(
            (np.ones(adjacency.nnz), adjacency.indices, adjacency.indptr), adjacency.shape
        )
        conventions = self.solver.program.conventions
        ways = [links if back else links.T for back in {each.propagation.reverse for each in conventions}]
        return sum(ways, sparse.csr_array(adjacency.shape)).tocsr()

    @property
    def _radius(self) -> int:
        """A deletion one hop past the field may change a degree inside it."""
        return self.network.hops + isinstance(self.kind, Deletion)

    def nodes_by_distance(self, target: int) -> list[Ints]:
        return [row.indices for row in nodes_by_distance(self._senders, np.array([target]), self._radius)]

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Few targets go singly, to reach every core. The largest field is tried first, to fail at once."""
        if len(targets) > 1:
            walks = np.ones(self.graph.n_nodes)
            for _ in range(self._radius):
                walks = (walks + self._senders @ walks) / walks.max()
            self.problem(targets[walks[targets].argmax()])
        step = min(1 + len(targets) // 64, 8)
        return ((start, min(start + step, len(targets))) for start in range(0, len(targets), step))

    def way_out(self) -> str:
        smaller = "use the rows domain, " * isinstance(self.kind, Pair)
        return f"{smaller}leave this target out, or use a model with fewer or narrower layers"
