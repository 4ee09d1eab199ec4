"""The PyG layers that a frozen model can express, and the operations that each one emits.

To add one, write its ``forward`` in operations and list it in `LAYERS`. A `Call` settles loops, flow and
weights; raise `Unsupported` for an option that is not modelled. A line in ``NETWORKS``
(tests/support/pyg_cases.py) compares it with PyG.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.polynomial import Chebyshev, Polynomial
from scipy.linalg import block_diag
from torch import nn
from torch_geometric import nn as gnn

from axkit.data.converters.from_pyg import as_array
from axkit.pyg.messages import Call
from axkit.pyg.operations import Unsupported, linear, normalize, shifted
from axsolve.network.operations import Operation, activation, add, affine
from axsolve.network.propagation import Propagation

_STEPS = ("forward", "message", "aggregate", "message_and_aggregate", "update", "edge_update")
_PARTS = (gnn.Linear, nn.ModuleList)


def _through(part: Any, x: Operation) -> Operation:
    return linear(x, part.weight, part.bias)


def _gcn(layer: Any, x: Operation, call: Call) -> Operation:
    return linear(call.filtered(x, [0, 1]), layer.lin.weight, layer.bias)


def _sgc(layer: Any, x: Operation, call: Call) -> Operation:
    return _through(layer.lin, call.filtered(x, np.eye(layer.K + 1)[-1]))


def _ssgc(layer: Any, x: Operation, call: Call) -> Operation:
    others = np.full(layer.K, (1 - _alpha(layer)) / max(layer.K, 1))
    return _through(layer.lin, call.filtered(x, np.append(_alpha(layer), others)))


def _appnp(layer: Any, x: Operation, call: Call) -> Operation:
    powers = (1 - _alpha(layer)) ** np.arange(layer.K + 1.0)
    return call.filtered(x, np.append(_alpha(layer) * powers[:-1], powers[-1]))


def _alpha(layer: Any) -> float:
    if torch.as_tensor(layer.alpha).numel() != 1:
        raise Unsupported("its alpha is not one number")
    return float(layer.alpha)


def _gcn2(layer: Any, x: Operation, call: Call) -> Operation:
    def mixed(h: Operation, weights: Any) -> Operation:
        return affine(h, (1 - layer.beta) * np.eye(h.width) + layer.beta * as_array(weights))

    if not isinstance(start := call.arguments["x_0"], Operation):
        raise Unsupported("its x_0 does not come from the features x")
    second = layer.weight1 if layer.weight2 is None else layer.weight2
    parts = [mixed(call.filtered(x, [0, 1]), layer.weight1), mixed(start, second)]
    return add(parts, [1 - _alpha(layer), _alpha(layer)])


def _tag(layer: Any, x: Operation, call: Call) -> Operation:
    return shifted(
        call.polynomial([_through(part, x) for part in layer.lins], call.propagation()), layer.bias
    )


def _cheb(layer: Any, x: Operation, call: Call) -> Operation:
    """Chebyshev polynomials of ``2 (I - S) / lambda_max - I``, multiplied out to powers of S."""
    if layer.normalization != "sym":
        raise Unsupported(f"its normalization is {layer.normalization!r}, not 'sym'")
    if call.weights is not None and torch.any(call.weights < 0):
        raise Unsupported("some edge weights are negative")
    if not call.reverse and not call.undirected():
        raise Unsupported("it divides by out-degrees, so it needs an undirected graph with edges")
    largest = torch.as_tensor(
        2 if (given := call.arguments["lambda_max"]) is None else given, dtype=torch.float64
    )
    if largest.numel() != 1 or not largest > 0:
        raise Unsupported("its lambda_max is not one positive number")
    scaled, count = Polynomial([1, -1]) * 2 / largest.item() - 1, len(layer.lins)
    powers = [np.pad(Chebyshev.basis(k)(scaled).coef, (0, count))[:count] for k in range(count)]
    matrices = np.einsum("kj,kof->jfo", np.array(powers), [as_array(part.weight) for part in layer.lins])
    loopless = Propagation(loops="replace", loop_weight=0.0, reverse=call.reverse)
    return shifted(call.polynomial([affine(x, matrix) for matrix in matrices], loopless), layer.bias)


def _sage(layer: Any, x: Operation, call: Call) -> Operation:
    sent = activation(_through(layer.lin, x), "relu") if layer.project else x
    out = _through(layer.lin_l, call.aggregated(sent))
    out = add([out, _through(layer.lin_r, x)]) if layer.root_weight else out
    return normalize(out) if layer.normalize else out


def _graph_conv(layer: Any, x: Operation, call: Call) -> Operation:
    return add([_through(layer.lin_rel, call.aggregated(x)), _through(layer.lin_root, x)])


def _gin(layer: Any, x: Operation, call: Call) -> Operation:
    return add([call.aggregated(x), x], [1, 1 + as_array(layer.eps).item()])


def _gine(layer: Any, x: Operation, call: Call) -> Operation:
    if not isinstance(of_edges := call.arguments["edge_attr"], Operation):
        raise Unsupported("edge features freeze only in a classifier of whole graphs, from data.edge_attr")
    messages = call.with_edge_features(x, of_edges if layer.lin is None else _through(layer.lin, of_edges))
    return add([messages, x], [1, 1 + as_array(layer.eps).item()])


def _gat(layer: Any, x: Operation, call: Call) -> Operation:
    values, own = (_through(layer.lin or part, x) for part in (layer.lin_src, layer.lin_dst))
    sending, receiving = (
        affine(h, block_diag(*as_array(vectors)[0]).T)
        for h, vectors in ((values, layer.att_src), (own, layer.att_dst))
    )
    return _heads_joined(layer, x, call.attended(values, sending, receiving, np.ones((layer.heads, 1))))


def _gatv2(layer: Any, x: Operation, call: Call) -> Operation:
    values = _through(layer.lin_l, x)
    own = values if layer.share_weights else _through(layer.lin_r, x)
    return _heads_joined(layer, x, call.attended(values, values, own, as_array(layer.att)[0]))


def _heads_joined(layer: Any, x: Operation, heads: Operation) -> Operation:
    if not layer.concat and layer.heads > 1:
        heads = affine(heads, np.tile(np.eye(layer.out_channels), (layer.heads, 1)) / layer.heads)
    residual = getattr(layer, "res", None)
    return shifted(heads if residual is None else add([heads, _through(residual, x)]), layer.bias)


#: For each layer, the operation of its output from that of its input x.
LAYERS: dict[type, Callable[[Any, Operation, Call], Operation]] = {
    gnn.GCNConv: _gcn,
    gnn.SAGEConv: _sage,
    gnn.GraphConv: _graph_conv,
    gnn.GINConv: _gin,
    gnn.GINEConv: _gine,
    gnn.GATConv: _gat,
    gnn.GATv2Conv: _gatv2,
    gnn.SGConv: _sgc,
    gnn.SSGConv: _ssgc,
    gnn.APPNP: _appnp,
    gnn.TAGConv: _tag,
    gnn.ChebConv: _cheb,
    gnn.GCN2Conv: _gcn2,
}
#: The part that a layer applies last. Its rule stops short of that part, which is traced like any other code.
LAST_PARTS: dict[type, str] = {gnn.GINConv: "nn", gnn.GINEConv: "nn"}
#: Their statistics run over all nodes, so that every node would be in every receptive field.
_COUPLING = (gnn.GraphNorm, gnn.InstanceNorm, gnn.PairNorm, gnn.GraphSizeNorm, gnn.MeanSubtractionNorm)


def check_rows_apart(layer: Any) -> None:
    """Refuse a normalisation that couples all nodes."""
    if isinstance(layer, gnn.LayerNorm) and layer.mode == "graph":
        raise Unsupported("with mode='graph' its statistics couple all nodes; mode='node' freezes")
    if isinstance(layer, _COUPLING):
        raise Unsupported("its statistics couple all nodes")


def check_layer(layer: Any) -> None:
    """Refuse a message-passing layer unless it computes just what PyG documents."""
    if not issubclass(type(layer), tuple(LAYERS)):
        *others, last = (kind.__name__ for kind in LAYERS)
        raise Unsupported(f"the graph layers that freeze are {', '.join(others)} and {last}")
    if type(layer) not in LAYERS:
        raise Unsupported("a subclass may compute something else than PyG's own layer")
    if layer.explain:
        raise Unsupported("an explainer has left an edge mask on it")
    traced = (LAST_PARTS.get(type(layer)), "aggr_module")
    parts = [part for name, child in layer.named_children() if name not in traced for part in child.modules()]
    inside = [layer, layer.aggr_module, *parts]
    # Hooks around the layer itself are traced like any other code; those inside it are not.
    hooks = [
        hooks
        for part in inside
        for name, hooks in vars(part).items()
        if name.endswith(("forward_hooks", "forward_pre_hooks"))
        and (part is not layer or not name.startswith("_forward"))
    ]
    replaced = any(step in vars(part) for part in inside for step in _STEPS)
    if any(hooks) or replaced or any(type(part) not in _PARTS for part in parts):
        raise Unsupported("a hook or a replaced part changes what it computes")
