"""A graph classifier on one graph, as a node classifier on a larger one.

A virtual node gathers from all the others, and so pools. Where edges have features, each is a virtual node
too, which gathers from its sender and is gathered by its receiver. No number changes.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse

from axsolve.general.fields import FeatureLinks
from axsolve.general.links import Links, links_of
from axsolve.general.problem import GeneralProblem
from axsolve.general.program import Convention, expanded
from axsolve.general.solver import GeneralSolver
from axsolve.general.state import LINK, NONE
from axsolve.network.aggregation import Aggregate, Messages, Pool
from axsolve.network.edges import numbered_edges
from axsolve.network.inputs import Inputs, LimitError
from axsolve.network.network import Network
from axsolve.network.operations import Affine, Input, Operation, activation, add, affine
from axsolve.network.propagation import Propagation, entry_rows
from axsolve.numerics.exact import EPSILON, Floats, Ints

Kind = Literal["pairs", "rows", "edges", "nodes"]


@dataclass(frozen=True, kw_only=True)
class _Route(Propagation):
    """Links that are no edges of the graph."""

    into: Literal["pool", "edges", "receivers"]


def _route(into: Any, reverse: bool = False) -> _Route:
    return _Route(loops="none", normalize=False, reverse=reverse, into=into)


def _lowered(network: Network) -> Network:
    """With only gathers. Its features are those of the nodes, and then those of the edges."""
    own, more = network.input.width, network.n_edge_features
    if more and network.input.normalized:
        raise LimitError("it both divides each row of features by its sum and reads edge features")
    features = Input((), own + more, network.input.normalized)
    made: dict[Operation, Operation] = {}
    for operation in expanded(network).operations:
        sources = tuple(made[source] for source in operation.sources)
        match operation:
            case Input():
                made[operation] = features
            case Affine(sources=(Input(),)):
                made[operation] = affine(
                    features, np.pad(operation.weights, [(0, more), (0, 0)]), operation.bias
                )
            case Pool():
                made[operation] = Aggregate(sources, _route("pool"), "ignored", operation.reduce)
            case Messages(propagation=Propagation(reverse=reverse)):
                sent = Aggregate(sources, _route("edges", reverse), "ignored", "sum")
                shift = affine(
                    features, np.pad(operation.edge_weights, [(own, 0), (0, 0)]), operation.edge_bias
                )
                message = activation(add([sent, shift]), "relu")
                made[operation] = Aggregate(
                    (message,), _route("receivers", reverse), operation.weights, "sum"
                )
            case _:
                made[operation] = replace(operation, sources=sources)
    return Network(made[operation])


def _routed(adjacency: sparse.csr_array, convention: Convention, deleted: str | None) -> Links:
    """The nodes are the graph's own, then the pool, then one for each stored entry."""
    route, n_nodes = convention.propagation, adjacency.shape[0]
    nodes, entries = np.arange(n_nodes), n_nodes + 1 + np.arange(adjacency.nnz)
    if not isinstance(route, _Route):
        starts, records = links_of(adjacency, convention, deleted)
        return Links(np.pad(starts, (0, 1 + adjacency.nnz), "edge"), records)
    senders, receivers = (entry_rows(adjacency), adjacency.indices)[:: -1 if route.reverse else 1]
    variables: Any = NONE
    if route.into == "pool":
        senders, receivers = nodes, np.full(n_nodes, n_nodes)
        variables = nodes if deleted == "nodes" else NONE
    elif route.into == "edges":
        receivers = entries
    else:
        if deleted:
            variables = numbered_edges(adjacency)[1] if deleted == "edges" else senders
        senders = entries
    records = np.zeros(len(senders), LINK)
    records["sender"], records["variable"], records["mirror"] = senders, variables, NONE
    records["weight"] = records["mass"] = adjacency.data if convention.weights == "counts" else 1.0
    kept = np.flatnonzero(records["mass"])
    kept = kept[np.argsort(receivers[kept], kind="stable")]
    return Links(np.searchsorted(receivers[kept], np.arange(n_nodes + adjacency.nnz + 2)), records[kept])


class PooledSolver(GeneralSolver):
    """One graph. Its variables are all its nodes, of which one at least stays, or all its edges, in order."""

    def __init__(
        self,
        network: Network,
        adjacency: sparse.csr_array,
        inputs: Inputs,
        kind: Kind,
        required: float,
        *,
        binary: bool = False,
        budget: int | None = None,
        edge_features: Floats | None = None,
    ) -> None:
        self._pool, self._edge_features = adjacency.shape[0], network.edge_inputs(adjacency, edge_features)
        self._own_logits = network.forward(adjacency, inputs.matrix, None, self._edge_features)
        if kind == "nodes":
            budget = self._pool - 1 if budget is None else min(budget, self._pool - 1)
        super().__init__(_lowered(network), adjacency, inputs, kind, required, binary=binary, budget=budget)
        self._weights, self._edge_weights = np.split(self._weights, [network.input.width])
        self._settings["rounding"] += 4 * EPSILON * network.n_edge_features
        self._listed = len(self._named) if kind in ("edges", "nodes") else 0

    def _wired(
        self, network: Network, adjacency: sparse.csr_array, deleted: str | None
    ) -> tuple[Floats, list[Links]]:
        links = [_routed(adjacency, convention, deleted) for convention in self.program.conventions]
        return self._own_logits.repeat(self._pool + 1, axis=0), links

    def _entering(self, nodes: Ints) -> tuple[FeatureLinks, Ints]:
        """The field has the pool first, then the graph's nodes, then its edges."""
        own, rows = super()._entering(nodes[1 : self._pool + 1])
        slots = np.arange(self._pool + 1, len(nodes))
        features = self._edge_features[nodes[slots] - self._pool - 1]
        weights = features @ self._edge_weights
        weights[:, -1] = np.abs(features) @ self._edge_weights[:, -1]
        links = FeatureLinks(
            np.append(own.slots + 1, slots),
            np.vstack([own.weights, weights]),
            np.append(own.senders, len(own.weights) + np.arange(len(slots))),
            np.append(own.masses, np.ones(len(slots))),
            own.intervals,
        )
        return links, rows

    def graph_problem(self) -> tuple[GeneralProblem, Ints]:
        """The graph's problem, and a row for each variable."""
        return self.problem(self._pool)
