"""A user's module as a model: frozen if it can be, and else as something to run.

When it is run, only what lies within a node's radius is varied. That is the module's number of
message-passing steps, or one more, if the subgraphs of the target and of 32 nodes give the whole graph's
outputs; otherwise every edge or node is a variable. A question gets up to 4,096 runs, or as few as 64 on
large inputs. Deleted edges take their attributes with them. The margin is 0 by default, and a random output
is refused.
"""

import copy
import re
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from axkit.arrays import Bools, Floats, Ints
from axkit.data.converters.from_pyg import as_array
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.models.base import Model, own_domain
from axkit.models.opaque import OpaqueGraphModel, OpaqueModel
from axkit.pyg.calling import Caller, as_data
from axkit.pyg.freezing import from_pyg
from axkit.pyg.graph_calling import GraphCaller, graphs_of, is_collection, part_of
from axkit.pyg.graph_freezing import largest
from axkit.pyg.outputs import LastSigmoid
from axsolve.fixed_sets import pair_keys
from axsolve.network.propagation import entry_rows

_ROUNDINGS = 100  # by which two runs on the same input may differ
_one_at_a_time = Lock()  # a module may keep things between the steps of a call


def model_of(module: nn.Module, data: Any) -> Model:
    try:
        return from_pyg(module, data)
    except InputError as refusal:
        return (running_graph_model if is_collection(data) else running_model)(module, data, refusal)


def _caveat(refusal: InputError) -> dict[str, str]:
    return {"caveat": f"The module is only checked by running: {re.split(r'[.;] ', str(refusal))[0]}."}


def _check_repeats(title: str, scores: Floats, again: Floats, noise: float) -> None:
    if not _agree(scores, again, noise):
        raise InputError(
            f"{title} gives other scores each time, or NaN, even in evaluation mode; "
            "it may keep state or draw random numbers"
        )


def _agree(scores: Floats, again: Floats, noise: float) -> bool:
    return bool(np.abs(again - scores).max() <= noise * (1 + np.abs(scores).max()))


def _cut(scores: Floats, after_sigmoid: bool) -> float:
    """Where a single score turns from the first class to the second."""
    return (0.5 if scores.min() >= 0 else np.log(0.5)) if after_sigmoid else 0.0


def _two_classes(scores: Floats, cut: float) -> Floats:
    return scores if scores.shape[1] > 1 else np.column_stack([np.full(len(scores), cut), scores])


def running_graph_model(
    module: nn.Module,
    data: Any,
    refusal: InputError,
    arguments: Mapping[str, Any] | None = None,
    passed: Sequence[str] | None = None,
) -> OpaqueModel:
    """A copy of a classifier of whole graphs that `from_pyg` has refused. See `GraphCaller` for `passed`."""
    collection, graphs = as_graph(data, "graph"), [graph.clone() for graph in graphs_of(data)]
    caller = GraphCaller(module, largest(graphs), arguments or {}, passed)
    filled, noise = np.flatnonzero(collection.sizes), _ROUNDINGS * torch.finfo(caller.dtype).eps
    few = [graphs[index] for index in filled[:8]]
    alone, again = (np.vstack([caller.logits([graph]) for graph in few]) for _ in range(2))
    _check_repeats(caller.title, alone, again, noise)
    if not _agree(alone, caller.logits([*few, largest(graphs)])[:-1], noise):
        caller.at_once = 1  # the graphs of a batch affect each other
    scores = caller.logits([graphs[index] for index in filled])
    run = _Parts(caller, graphs, _cut(scores, caller.ends_in_sigmoid))
    logits = np.zeros((len(graphs), max(scores.shape[1], 2)))
    logits[filled] = _two_classes(scores, run.cut)
    names = (
        collection.class_names if collection is data and len(data.class_names) == logits.shape[1] else None
    )
    return OpaqueGraphModel(run, collection, logits, noise, class_names=names, notes=_caveat(refusal))


class _Parts:
    """The module on parts of a graph. Each node and edge brings its attributes."""

    def __init__(self, caller: GraphCaller, graphs: list[Any], cut: float) -> None:
        self.caller, self.graphs, self.cut = caller, graphs, cut

    def __call__(self, index: int, nodes: Bools, entries: Bools) -> Floats:
        graph = self.graphs[index]
        slots = np.unique(pair_keys(as_array(graph.edge_index).T), return_inverse=True)[1]
        parts = [part_of(graph, *masks) for masks in zip(nodes, entries[:, slots], strict=True)]
        with _one_at_a_time:
            return _two_classes(self.caller.logits(parts), self.cut)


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
    _check_repeats(caller.title, scores, as_array(again).reshape(scores.shape), noise)
    width, names = max(scores.shape[1], 2), getattr(data, "class_names", ())
    return OpaqueModel(
        _Function(caller, _cut(scores, sigmoid.gave(again))),
        caller.data.num_node_features,
        width,
        len(hops),
        noise,
        domain=own_domain(as_graph(data)).replace("observed", "present"),  # no trials cover that one
        class_names=names if len(names) == width else None,
        notes=_caveat(refusal),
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
        return _two_classes(scores.reshape(len(origin), -1), self.cut)
