"""A user's module as a model: frozen if it can be, and else as something to run."""

import copy
import re
from collections.abc import Mapping
from threading import Lock
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from axkit.arrays import Floats, Ints
from axkit.data.converters.from_pyg import as_array
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.models.base import Model, own_domain
from axkit.models.opaque import OpaqueModel
from axkit.pyg.calling import Caller, as_data
from axkit.pyg.freezing import from_pyg
from axkit.pyg.outputs import LastSigmoid
from axsolve.fixed_sets import pair_keys
from axsolve.network.propagation import entry_rows

_ROUNDINGS = 100  # by which two runs on the same input may differ
_one_at_a_time = Lock()  # a module may keep things between the steps of a call


def model_of(module: nn.Module, data: Any) -> Model:
    try:
        return from_pyg(module, data)
    except InputError as refusal:
        return running_model(module, data, refusal)


def running_model(
    module: nn.Module, data: Any, refusal: InputError, arguments: Mapping[str, Any] | None = None
) -> OpaqueModel:
    """A copy of a node classifier that `from_pyg` has refused. Any `arguments` are all that it takes."""
    caller = Caller(module, as_data(data), arguments or {}, complete=arguments is not None)
    if caller.data.edge_index is None or caller.data.edge_index.layout != torch.strided:
        raise InputError(f"{refusal}. To run it without some edges, axkit needs an edge_index")
    caller.data = caller.inputs(as_floats=False)  # a copy, in the module's precision; x may hold indices
    hops: list[None] = []
    layers = (each for each in caller.module.modules() if isinstance(each, MessagePassing))
    hooks = [layer.register_propagate_forward_hook(lambda *_: hops.append(None)) for layer in layers]
    scores = caller.scores(as_floats=False)
    for hook in hooks:
        hook.remove()
    noise = _ROUNDINGS * torch.finfo(caller.dtype).eps
    with LastSigmoid() as sigmoid:
        again = caller(caller.inputs(as_floats=False))
    if not np.abs(as_array(again).reshape(scores.shape) - scores).max() <= noise * (1 + np.abs(scores).max()):
        raise InputError(
            f"{caller.title} gives other scores each time, or NaN, even in evaluation mode; "
            "it may keep state or draw random numbers"
        )
    cut = (0.5 if scores.min() >= 0 else np.log(0.5)) if sigmoid.gave(again) else 0.0
    width, names = max(scores.shape[1], 2), getattr(data, "class_names", ())
    return OpaqueModel(
        _Function(caller, cut),
        caller.data.num_node_features,
        width,
        len(hops),
        noise,
        domain=own_domain(as_graph(data)),
        class_names=names if len(names) == width else None,
        notes={"caveat": f"The module is only checked by running: {re.split(r'[.;] ', str(refusal))[0]}."},
    )


class _Function:
    """The module on parts of its data. Each node and edge brings its attributes, and edges keep their order.

    A single score stands for two classes, of which the second wins above the `cut`.
    """

    def __init__(self, caller: Caller, cut: float) -> None:
        self.caller, self.cut, data = caller, cut, caller.data
        keys = pair_keys(as_array(data.edge_index).T)
        self.order = np.argsort(keys, kind="stable")
        self.keys = keys[self.order]
        self.of_nodes, self.of_edges = (
            [name for name in names if isinstance(data[name], Tensor) and name not in ("x", "edge_index")]
            for names in (data.node_attrs(), data.edge_attrs())
        )

    def _columns(self, adjacency: sparse.csr_array, origin: Ints) -> tuple[Ints, Ints]:
        """The new edge_index, and the column of the original one behind each of its own."""
        ends = np.column_stack([entry_rows(adjacency), adjacency.indices]).astype(np.int64)
        wanted = pair_keys(origin[ends])
        starts = self.keys.searchsorted(wanted)
        counts = self.keys.searchsorted(wanted, "right") - starts
        if not counts.all():
            raise InputError("a module that is not frozen runs only on the data that came with it")
        entries = np.repeat(np.arange(len(ends)), counts)
        columns = self.order[np.arange(len(entries)) + (starts - np.cumsum(counts) + counts)[entries]]
        part = np.cumsum(np.diff(origin, prepend=0) <= 0)
        order = np.lexsort((columns, part[ends[entries, 0]]))
        return ends[entries[order]].T, columns[order]

    def __call__(self, adjacency: sparse.csr_array, features: sparse.csr_array, origin: Ints) -> Floats:
        caller = self.caller
        data, (edge_index, columns) = copy.copy(caller.data), self._columns(adjacency, origin)
        data.x = torch.from_numpy(features.toarray()).to(caller.device, data.x.dtype)
        data.edge_index = torch.tensor(edge_index, device=caller.device)
        for names, chosen in ((self.of_nodes, origin), (self.of_edges, columns)):
            for name in names:
                data[name] = data[name][torch.tensor(chosen, dtype=torch.long)].to(caller.device)
        if "num_nodes" in data:
            data.num_nodes = len(origin)
        given = {name: data.get(name, own) for name, own in caller.arguments.items()}
        with _one_at_a_time:
            scores = as_array(caller(data, given))
        if len(scores) != len(origin):
            raise InputError(
                f"{caller.title} gives {len(scores):,} rows for a graph of {len(origin):,} nodes"
            )
        scores = scores.reshape(len(origin), -1)
        return scores if scores.shape[1] > 1 else np.column_stack([np.full(len(scores), self.cut), scores])
