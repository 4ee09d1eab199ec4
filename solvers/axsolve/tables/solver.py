"""The problem of any graph under a graph classifier."""

import numpy as np
from scipy import sparse

from axsolve.general.pooled import Kind, PooledSolver
from axsolve.general.problem import GeneralProblem
from axsolve.network.edges import numbered_edges
from axsolve.network.inputs import Inputs, LimitError
from axsolve.network.network import Network
from axsolve.numerics.exact import Floats, Ints
from axsolve.tables.decider import TableDecider
from axsolve.tables.head import Head
from axsolve.tables.tables import Tabulator, suits

_FINE = 1e-6  # a near tie that the general solver would hardly decide either


def _rounding_of(tabulator: Tabulator) -> float:
    """How far apart tables' bounds are on the whole graph.

    All nodes share one bound on rounding, which a hub can blow up in a deep network. The general solver
    keeps one for each.
    """
    found = tabulator.at_points(np.ones((1, len(tabulator.ranks)), bool))
    return float(np.ptp(Head(tabulator, 0).leads(found[1], found[0]), axis=0).max()) if found else np.inf


class GraphSolver:
    """``logits = network(graph)``, as a real-valued function. A near tie is undecided.

    Deletions are decided by tables where the network and the graph allow, and all else by the general solver.

    Parameters
    ----------
    kind, binary, budget : as for `GeneralSolver`. A deleted node leaves the pools, and at least one stays.
    """

    def __init__(
        self,
        network: Network,
        kind: Kind,
        required: float,
        *,
        binary: bool = False,
        budget: int | None = None,
    ) -> None:
        if not network.head:
            raise ValueError("the network pools nothing, so it classifies no graph")
        self.network, self.kind, self.required, self.binary, self.budget = (
            network,
            kind,
            required,
            binary,
            budget,
        )

    def problem(
        self, adjacency: sparse.csr_array, inputs: Inputs, edge_features: Floats | None = None
    ) -> tuple[GeneralProblem, Ints]:
        """One graph's problem, and a row for each variable: a pair, a node or an edge.

        The adjacency is canonical, and `edge_features` has a row for each of its stored entries.
        """
        network, kind, n_nodes = self.network, self.kind, adjacency.shape[0]
        if not n_nodes:
            raise LimitError("it has no node")
        edge_features = network.edge_inputs(adjacency, edge_features)

        def general() -> tuple[GeneralProblem, Ints]:
            return PooledSolver(
                network,
                adjacency,
                inputs,
                kind,
                self.required,
                binary=self.binary,
                budget=self.budget,
                edge_features=edge_features,
            ).graph_problem()

        if kind not in ("nodes", "edges") or not suits(network, adjacency):
            return general()
        rows = numbered_edges(adjacency)[0] if kind == "edges" else np.arange(n_nodes)[:, None]
        most = len(rows) - (kind == "nodes")
        budget = most if self.budget is None else min(self.budget, most)
        logits = network.forward(adjacency, inputs.matrix, None, edge_features)[0]
        tabulator = Tabulator(network, adjacency, inputs.matrix.toarray(), edge_features, kind)
        second, first = np.sort(logits)[-2:]
        if not _rounding_of(tabulator) < max(abs(first - second - self.required) / 2, _FINE):
            return general()
        decider = TableDecider(
            tabulator, int(logits.argmax()), self.required, budget, lambda: general()[0].decider
        )
        return GeneralProblem(decider, logits), rows
