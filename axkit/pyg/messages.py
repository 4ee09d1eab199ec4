"""How one call of a graph layer passes messages, in the terms of an `axkit.Graph`.

A Graph has one weight for each pair of nodes: the sum of the weights of its edges, or else their number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.nn import aggr
from torch_geometric.utils import coalesce, is_undirected

from axkit.pyg.arguments import edge_numbers
from axkit.pyg.operations import EdgeInput, Unsupported, linear_form
from axsolve.network.aggregation import Aggregate, Attention, Gathering, Messages, Weights
from axsolve.network.network import Network
from axsolve.network.operations import Filter, Operation, add, filtered
from axsolve.network.propagation import Propagation

_REDUCTIONS: dict[type, Any] = {
    aggr.SumAggregation: "sum",
    aggr.MeanAggregation: "mean",
    aggr.MaxAggregation: "max",
}
_COALESCE = "merge them with torch_geometric.utils.coalesce"


@dataclass(frozen=True)
class Call:
    layer: Any
    #: Those of its `forward` by name, with an operation for each tensor that depends on the features.
    arguments: dict[str, Any]
    #: The graph's edge weights, if any layer takes them. Otherwise its weights count repeated edges.
    graph_weights: Tensor | None

    @property
    def edges(self) -> Any:
        return self.arguments["edge_index"]

    @property
    def weights(self) -> Tensor | None:
        return self.arguments.get("edge_weight")

    @property
    def listed(self) -> bool:
        """Whether the edges are an `edge_index`, and not a sparse matrix."""
        return isinstance(self.edges, Tensor) and self.edges.layout == torch.strided

    @property
    def reverse(self) -> bool:
        return self.layer.flow == "target_to_source"

    def undirected(self) -> bool:
        """Whether there are edges, and each has a reverse of the same weight."""
        weights = self.graph_weights
        numbers = torch.ones_like(self.edges[0]) if weights is None else weights
        return bool(self.edges.numel()) and is_undirected(*coalesce(self.edges, numbers))

    def reduction(self, *allowed: str) -> Any:
        if (found := _REDUCTIONS.get(type(self.layer.aggr_module))) not in allowed:
            raise Unsupported(f"it aggregates by {self.layer.aggr!r}, not by {' or '.join(allowed)}")
        return found

    def _counting(self, mode: Weights) -> Weights:
        """A mode in which each stored entry is one edge, if the data bear that out."""
        if self.listed and self.graph_weights is not None:
            if self.edges.unique(dim=1).shape != self.edges.shape:
                raise Unsupported(f"it counts repeated edges, whose weights an axkit.Graph adds; {_COALESCE}")
            if not self.graph_weights.all():
                raise Unsupported("it counts edges of weight 0, which an axkit.Graph drops; delete them")
        return mode

    def _mode(self) -> Weights:
        """What an edge's weight means in a sum."""
        passed_over = self.graph_weights is not None and (
            self.weights is None or bool(torch.all(self.weights == 1))
        )
        return self._counting("ignored") if passed_over else "counts"

    def _own_loops(self, normalize: bool) -> Propagation:
        """For a layer that takes self loops as it takes other edges."""
        if self.listed and len((looped := self.edges[0, self.edges[0] == self.edges[1]]).unique()) < len(
            looped
        ):
            raise Unsupported(
                f"it adds up a node's several self loops, and an axkit.Graph keeps the last; {_COALESCE}"
            )
        return Propagation(loops="none", reverse=self.reverse, normalize=normalize)

    def propagation(self) -> Propagation:
        """How a layer that normalises as GCNConv does turns these edges into S."""
        normalize = bool(getattr(self.layer, "normalize", True))
        if not (normalize and getattr(self.layer, "add_self_loops", False)):
            return self._own_loops(normalize)
        doubled = getattr(self.layer, "improved", False) and not (self.listed and self.weights is None)
        return Propagation(
            loops="fill" if self.listed else "add" if isinstance(self.edges, Tensor) else "replace",
            loop_weight=2.0 if doubled else 1.0,
            reverse=self.reverse,
        )

    def filtered(self, x: Operation, hop_weights: Any) -> Operation:
        """``sum_k hop_weights[k] S^k x``."""
        self.reduction("sum")
        if len(hop_weights) == 1:
            return filtered(x, hop_weights, Propagation())
        if self._mode() == "counts":
            return filtered(x, hop_weights, self.propagation())
        return self.polynomial([add([x], weight) for weight in hop_weights], self.propagation())

    def polynomial(self, terms: Sequence[Operation], propagation: Propagation) -> Operation:
        """``sum_k S^k terms[k]``, by Horner's rule."""
        total = terms[-1]
        for term in terms[-2::-1]:
            total = add([Aggregate((total,), propagation, self._mode(), self.reduction("sum")), term])
        return total

    def aggregated(self, x: Operation) -> Operation:
        """The sum, mean or maximum over the senders, as the layer's `aggr` says."""
        reduce, mode = self.reduction("sum", "mean", "max"), self._mode()
        if not isinstance(self.edges, Tensor) and "edge_weight" not in self.arguments:
            mode = "ignored"  # such layers drop the values of a torch_sparse matrix
        scaled = mode == "counts" and (self.graph_weights is not None or not self.listed)
        if reduce == "max":
            if scaled and self.listed:
                raise Unsupported("it takes a maximum of weighted messages")
            return Aggregate(
                (x,), Propagation(loops="none", reverse=self.reverse, normalize=False), "ignored", "max"
            )
        if reduce == "mean" and scaled:
            mode = self._counting("scales")
        return Aggregate((x,), self._own_loops(False), mode, reduce)

    def with_edge_features(self, x: Operation, of_edges: Operation) -> Operation:
        """See `Messages`."""
        self.reduction("sum")
        root, weights, bias = linear_form(of_edges)
        if not isinstance(root, EdgeInput):
            raise Unsupported("its edge features are not data.edge_attr")
        return Messages((x,), self._own_loops(False), self._mode(), weights, bias)

    def attended(self, values: Operation, sending: Operation, receiving: Operation, mix: Any) -> Operation:
        """See `Attention`."""
        layer = self.layer
        self.reduction("sum")
        if layer.lin_edge is not None and self.arguments["edge_attr"] is not None:
            raise Unsupported("its attention reads edge features (edge_dim)")
        if abs(layer.negative_slope) > 1:
            raise Unsupported("its negative_slope is not between -1 and 1")
        replaced = Propagation(loops="replace", reverse=self.reverse, normalize=False)
        propagation = replaced if layer.add_self_loops else self._own_loops(False)
        mode = self._mode() if self.listed else "ignored"
        return Attention((values, sending, receiving), propagation, mode, mix, float(layer.negative_slope))


def listed_once(network: Network, weights: str | None) -> str | None:
    """What `Call` refuses to see repeated, for the `Contract` to refuse in other data too.

    Of several loops at a node, a Graph keeps the last, as GCNConv does, and a collection their sum.
    """
    steps = [step for step in network.operations if isinstance(step, Filter | Gathering) and step.hops]
    if weights and any(isinstance(step, Gathering) and step.weights != "counts" for step in steps):
        return "edges"
    loops = {step.propagation.loops for step in steps if getattr(step, "reduce", None) != "max"}
    return "loops" if ("fill" if network.head else "none") in loops else None


def weights_name(used: Tensor | None, data: Data) -> str | None:
    """The attribute of the data that holds the edge weights a layer was called with; None for no weights."""
    if used is None or data.edge_index is None or torch.all(used == 1):
        return None
    for name, numbers in edge_numbers(data).items():
        if torch.equal(used.flatten(), numbers.to(used)):
            return name
    raise Unsupported("its edge weights are not data.edge_weight or another attribute; store them there")
