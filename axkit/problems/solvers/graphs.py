"""Deletions from the graphs of a collection: by tables where the network is known, and else by running."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.in_graphs import GraphEdge, GraphNode
from axkit.problems.setting import Setting, Shape
from axkit.problems.solvers.general import GeneralSetting
from axkit.problems.solvers.opaque import OpaqueSetting
from axkit.problems.solvers.trials import Runner, TrialProblem
from axsolve.linear.problem import LinearProblem
from axsolve.network.edges import numbered_edges
from axsolve.network.inputs import Inputs
from axsolve.problem import Intervals, Problem, rivals_of
from axsolve.tables.solver import GraphSolver

_BATCH_NODES, _QUESTION_NODES = 2**13, 2**17  # in one run, and in all the runs for one question
_FEWEST_RUNS = 256


class _OfGraphs(Setting):
    honours = {GraphNode: {"budget"}, GraphEdge: {"budget"}}  # noqa: RUF012
    kind: GraphNode | GraphEdge

    def __init__(
        self, model: Model, graph: GraphCollection, domain: Domain, margin: float, budget: int | None = None
    ) -> None:
        super().__init__(model, graph, domain, margin)
        self.budget, (self.logits, self.predictions) = budget, model.classify(self.bound)

    def _constant(self, target: int) -> tuple[Problem, Ints]:
        """The problem of a graph without nodes."""
        logits, none = self.logits[target], Intervals.gates(0)
        problem = LinearProblem.of_logits(
            np.zeros((0, len(logits))), logits, none, logits.argmax(), self.margin
        )
        return problem, np.zeros(0, int)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        step = min(1 + len(targets) // 256, 8)
        return ((start, min(start + step, len(targets))) for start in range(0, len(targets), step))

    def way_out(self) -> str:
        return "leave this graph out, or use a model with fewer or narrower layers"


class TableSetting(_OfGraphs):
    shapes = frozenset({Shape.POOLED})
    method, undecided = "tables-1", GeneralSetting.undecided

    def __init__(
        self, model: Model, graph: GraphCollection, domain: Domain, margin: float, budget: int | None = None
    ) -> None:
        super().__init__(model, graph, domain, margin, budget)
        network = model.network_on(self.bound)
        assert network is not None
        self.solver = GraphSolver(
            network, "nodes" if isinstance(self.kind, GraphNode) else "edges", margin, budget=budget
        )
        self._features, self._edge_features = model.inputs(self.bound)

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        rows, adjacency, of_edges = self.bound.rows(target), self.bound.adjacency, self._edge_features
        if rows.start == rows.stop:
            return self._constant(target)
        if of_edges is not None:
            of_edges = of_edges[adjacency.indptr[rows.start] : adjacency.indptr[rows.stop]]
        features = sparse.csr_array(self._features[rows])
        fixed = (Intervals(each, each, each) for each in (features.data, np.zeros(features.shape[1])))
        return self.solver.problem(
            sparse.csr_array(adjacency[rows, rows]), Inputs(features, *fixed), of_edges
        )


class RunGraphSetting(_OfGraphs):
    shapes = frozenset({Shape.OPAQUE_GRAPHS})
    method, knows, shown = OpaqueSetting.method, OpaqueSetting.knows, OpaqueSetting.shown
    undecided = OpaqueSetting.undecided

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        own, prediction = self.kind.at(target).graph, self.predictions[target]
        if not own.n_nodes:
            return self._constant(target)
        of_nodes = isinstance(self.kind, GraphNode)
        rows = np.arange(own.n_nodes)[:, None] if of_nodes else numbered_edges(own.adjacency)[0]

        def slacks(points: Floats) -> Floats:
            logits = self.model.run_parts(self.bound, target, *self.kind.left(target, rows, points))
            if not np.isfinite(logits).all():
                raise InputError(
                    f"the model gives NaN or infinity on parts of graph {self.graph.ids[target]!r}"
                )
            return logits[:, [prediction]] - logits[:, rivals_of(prediction, logits.shape[1])] - self.margin

        def allowed(points: Floats) -> Floats:
            """The whole graph stands in for one without nodes, which is outside the domain."""
            return slacks(np.where(points.any(axis=1, keepdims=True) | (not of_nodes), points, 1.0))

        runner = Runner(
            allowed,
            allowed,
            batch=max(_BATCH_NODES // own.n_nodes, 1),
            room=min(max(_QUESTION_NODES // own.n_nodes, _FEWEST_RUNS), 4096),
            noise=2 * self.model.noise * (1 + np.abs(self.logits[target]).max()),
        )
        return TrialProblem(runner, Intervals.gates(len(rows)), self.margin, True, self.budget), rows
