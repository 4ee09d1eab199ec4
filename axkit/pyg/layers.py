"""The PyG layers that a frozen model can express, and the operations that each one emits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.nn import APPNP, GCNConv, Linear, SGConv, SSGConv

from axkit.pyg.arguments import edge_numbers
from axkit.pyg.operations import Unsupported, linear
from axsolve.network.operations import Operation, filtered
from axsolve.network.propagation import Propagation

_STEPS = ("forward", "message", "aggregate", "message_and_aggregate", "update")


class Call(NamedTuple):
    """A layer, and the data's edges and weights as it was given them."""

    layer: Any
    edges: Any
    weights: Tensor | None

    def propagation(self) -> Propagation:
        """How a layer that normalises as GCNConv does turns these edges into S."""
        layer, edges, reverse = self.layer, self.edges, self.layer.flow == "target_to_source"
        normalize = bool(getattr(layer, "normalize", True))
        listed = isinstance(edges, Tensor) and edges.layout == torch.strided
        if not (normalize and layer.add_self_loops):
            if listed and len((looped := edges[0, edges[0] == edges[1]]).unique()) < len(looped):
                raise Unsupported(
                    "it adds up a node's several self loops, and an axkit.Graph keeps the last; "
                    "merge them with torch_geometric.utils.coalesce"
                )
            return Propagation(loops="none", reverse=reverse, normalize=normalize)
        doubled = getattr(layer, "improved", False) and not (listed and self.weights is None)
        return Propagation(
            loops="fill" if listed else "add" if isinstance(edges, Tensor) else "replace",
            loop_weight=2.0 if doubled else 1.0,
            reverse=reverse,
        )

    def filtered(self, x: Operation, hop_weights: Any) -> Operation:
        """``sum_k hop_weights[k] S^k x``."""
        if self.layer.aggr not in ("add", "sum"):
            raise Unsupported(f"it aggregates by {self.layer.aggr!r}, not by a sum")
        return filtered(x, hop_weights, self.propagation() if len(hop_weights) > 1 else Propagation())


def _gcn(layer: Any, x: Operation, call: Call) -> Operation:
    return linear(call.filtered(x, [0, 1]), layer.lin.weight, layer.bias)


def _sgc(layer: Any, x: Operation, call: Call) -> Operation:
    return linear(call.filtered(x, np.eye(layer.K + 1)[-1]), layer.lin.weight, layer.lin.bias)


def _ssgc(layer: Any, x: Operation, call: Call) -> Operation:
    others = np.full(layer.K, (1 - _alpha(layer)) / max(layer.K, 1))
    return linear(call.filtered(x, np.append(_alpha(layer), others)), layer.lin.weight, layer.lin.bias)


def _appnp(layer: Any, x: Operation, call: Call) -> Operation:
    powers = (1 - _alpha(layer)) ** np.arange(layer.K + 1.0)
    return call.filtered(x, np.append(_alpha(layer) * powers[:-1], powers[-1]))


def _alpha(layer: Any) -> float:
    if torch.as_tensor(layer.alpha).numel() != 1:
        raise Unsupported("its alpha is not one number")
    return float(layer.alpha)


#: For each layer, the operation of its output from that of its input.
LAYERS: dict[type, Callable[[Any, Operation, Call], Operation]] = {
    GCNConv: _gcn,
    SGConv: _sgc,
    SSGConv: _ssgc,
    APPNP: _appnp,
}


def check_layer(layer: Any) -> None:
    """Refuse a message-passing layer unless it computes just what PyG documents."""
    if not issubclass(type(layer), tuple(LAYERS)):
        *others, last = (kind.__name__ for kind in LAYERS)
        raise Unsupported(f"the graph layers that freeze are {', '.join(others)} and {last}")
    if type(layer) not in LAYERS:
        raise Unsupported("a subclass may compute something else than PyG's own layer")
    if layer.explain:
        raise Unsupported("an explainer has left an edge mask on it")
    # Hooks around the layer itself are traced like any other code; those inside it are not.
    hooks = [
        hooks
        for part in layer.modules()
        for name, hooks in vars(part).items()
        if name.endswith(("forward_hooks", "forward_pre_hooks"))
        and (part is not layer or not name.startswith("_forward"))
    ]
    replaced = any(step in vars(part) for part in layer.modules() for step in _STEPS)
    if any(hooks) or replaced or (hasattr(layer, "lin") and type(layer.lin) is not Linear):
        raise Unsupported("a hook or a replaced part changes what it computes")


def weights_name(used: Tensor | None, data: Data) -> str | None:
    """The attribute of the data that holds the edge weights a layer was called with; None for no weights."""
    if used is None or data.edge_index is None or torch.all(used == 1):
        return None
    for name, numbers in edge_numbers(data).items():
        if torch.equal(used.flatten(), numbers.to(used)):
            return name
    raise Unsupported("its edge weights are not data.edge_weight or another attribute; store them there")
