"""The PyG layers that a frozen model can express, and their conventions for loops and direction."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.nn import APPNP, GCNConv, Linear, SGConv, SSGConv

from axkit.data.propagation import Propagation
from axkit.pyg.arguments import edge_numbers, edges_of
from axkit.pyg.formulas import Formula, Unsupported
from axkit.pyg.operations import linear

_KINDS = (GCNConv, SGConv, SSGConv, APPNP)
_STEPS = ("forward", "message", "aggregate", "message_and_aggregate", "update")


def check_layer(layer: Any) -> None:
    """Refuse a message-passing layer unless it computes just what PyG documents."""
    if not isinstance(layer, _KINDS):
        raise Unsupported("the graph layers that freeze are GCNConv, SGConv, SSGConv and APPNP")
    if type(layer) not in _KINDS:
        raise Unsupported("a subclass may compute something else than PyG's own layer")
    if layer.aggr not in ("add", "sum"):
        raise Unsupported(f"it aggregates by {layer.aggr!r}, not by a sum")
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


def convolved(layer: Any, formula: Formula) -> Formula:
    """The formula of a layer's output, from that of its input."""
    if isinstance(layer, GCNConv):
        polynomial = np.array([0.0, 1.0])
    elif isinstance(layer, SGConv):
        polynomial = np.eye(layer.K + 1)[-1]
    elif isinstance(layer, SSGConv):
        alpha = _alpha(layer)
        polynomial = np.append(alpha, np.full(layer.K, (1 - alpha) / max(layer.K, 1)))
    else:
        powers = (1 - _alpha(layer)) ** np.arange(layer.K + 1.0)
        return formula.propagated(np.append(_alpha(layer) * powers[:-1], powers[-1]))
    bias = layer.bias if isinstance(layer, GCNConv) else layer.lin.bias
    return linear(formula.propagated(polynomial), layer.lin.weight, bias)


def _alpha(layer: Any) -> float:
    if torch.as_tensor(layer.alpha).numel() != 1:
        raise Unsupported("its alpha is not one number")
    return float(layer.alpha)


def conventions(layer: Any, edges: Any, weights: Tensor | None, data: Data) -> Propagation:
    """How a layer turns the data's graph into S, given the edges and weights that it was called with."""
    if edges is not edges_of(data):
        raise Unsupported("forward changes the edges; change them in the data instead")
    normalize = bool(getattr(layer, "normalize", True))
    listed = isinstance(edges, Tensor) and edges.layout == torch.strided
    if not (normalize and layer.add_self_loops):
        if listed and len((looped := edges[0, edges[0] == edges[1]]).unique()) < len(looped):
            raise Unsupported(
                "it adds up a node's several self loops, and an axkit.Graph keeps the last; "
                "merge them with torch_geometric.utils.coalesce"
            )
        return Propagation(loops="none", reverse=layer.flow == "target_to_source", normalize=normalize)
    doubled = getattr(layer, "improved", False) and not (listed and weights is None)
    return Propagation(
        loops="fill" if listed else "add" if isinstance(edges, Tensor) else "replace",
        loop_weight=2.0 if doubled else 1.0,
        reverse=layer.flow == "target_to_source",
    )


def weights_name(used: Tensor | None, data: Data) -> str | None:
    """The attribute of the data that holds the edge weights a layer was called with; None for no weights."""
    if used is None or data.edge_index is None or torch.all(used == 1):
        return None
    for name, numbers in edge_numbers(data).items():
        if torch.equal(used.flatten(), numbers.to(used)):
            return name
    raise Unsupported("its edge weights are not data.edge_weight or another attribute; store them there")
