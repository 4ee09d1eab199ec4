"""Tracing a classifier of whole graphs: its pooling, its embeddings of codes and its edge features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import GINEConv

from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError
from axkit.models.graph_model import Codes
from axkit.pyg.calling import Caller
from axkit.pyg.operations import NEUTRAL, REDUCTIONS, EdgeInput, Ending, Stack, Unsupported, linear_form
from axkit.pyg.tracing import PRECISIONS, Trace, Tracer
from axsolve.network.aggregation import Pool
from axsolve.network.operations import Input, Operation, affine, concatenate

_POOLS: dict[str, Any] = {"sum": "sum", "mean": "mean", "max": "max", "amax": "max"}


def refusal(what: str, why: object) -> InputError:
    return InputError(
        f"cannot freeze {what}: {why}. To check the module by running it, pass it to axkit.explain or verify"
    )


def trace_graphs(fresh: Callable[[], Caller], weights: str | None) -> tuple[Trace, Codes, Codes]:
    """The network, and the codes of its nodes and edges. The first call shows which columns are embedded."""
    (first := _GraphTracer(fresh(), weights, {})).run(False)
    codes = {kind: Codes(tuple(sizes)) for kind, sizes in first.embedded.items() if any(sizes)}
    traced = _GraphTracer(fresh(), first.weights, codes).run(False)
    return traced, codes.get(Input, Codes()), codes.get(EdgeInput, Codes())


def _level(operation: Operation) -> type:
    """Whether it has a row for each node (Input), edge (EdgeInput) or graph (Pool)."""
    while operation.sources and not isinstance(operation, Pool):
        operation = operation.sources[0]
    return type(operation)


class _GraphTracer(Tracer):
    """The data are a Batch. Graphs of different sizes in it tell a mean from a division by a constant."""

    refusal = staticmethod(refusal)

    def __init__(self, caller: Caller, weights: str | None, codes: dict[type, Codes]) -> None:
        super().__init__(caller, weights)
        self.codes, self.batch = codes, self.data.batch.clone()
        self.sizes = self.batch.bincount()
        self.rows: dict[type, int] = {
            Input: self.n_nodes,
            EdgeInput: self.data.num_edges,
            Pool: len(self.sizes),
        }
        self.embedded: dict[type, list[int]] = {}

    def _start(self, normalized: bool) -> None:
        tables = {Input: self.data.x}
        if self.data.edge_attr is not None and any(
            isinstance(each, GINEConv) for each in self.caller.module.modules()
        ):
            tables[EdgeInput] = self.data.edge_attr
        for kind, table in tables.items():
            width, extra = table.shape[1:].numel(), self.codes.get(kind, Codes()).extra
            root, self.embedded[kind] = kind((), width + extra), [0] * width
            self._record(table, affine(root, np.eye(width + extra, width)) if extra else root)

    def _fits(self, tensor: Tensor, operation: Operation) -> bool:
        rows, width = self.rows[_level(operation)], operation.width
        shapes = [(rows, width)] + [(rows,)] * (width == 1) + [(width,)] * self._alone(operation)
        if tensor.dtype in (torch.int64, torch.int32):  # codes; anything else would have been rounded
            return tensor.shape in shapes and not any(np.any(part % 1) for part in linear_form(operation)[1:])
        return tensor.shape in shapes and tensor.dtype in PRECISIONS

    def _alone(self, operation: Operation) -> bool:
        """Whether it is the pooled row of the only graph, which may be squeezed to one dimension."""
        return len(self.sizes) == 1 and _level(operation) is Pool

    def _rank(self, tensor: Tensor) -> int:
        value = self._value(tensor)
        return 2 if isinstance(value, Ending) and self._alone(value.logits) else tensor.ndim

    def _applied(self, name: str, args: Any, kwargs: dict[str, Any]) -> Operation | Ending | Stack:
        first = self._value(args[0]) if args and id(args[0]) in self.known else None
        if name in ("scatter_add", "index_add", "scatter_reduce") and first is None and len(args) == 4:
            return self._scattered(*args, **kwargs)
        if name == "embedding" and first is not None:
            return self._embedding(*args, **kwargs)
        if isinstance(first, Stack) and first.axis == 1 and name in NEUTRAL:
            return concatenate(first.parts)
        if isinstance(first, Ending) and not first.head:
            x, dim = first.logits, kwargs.get("dim", args[1] if len(args) > 1 else None)
            if name in ("long", "int") and not torch.any(args[0] % 1):
                return first
            over_nodes = _level(x) is Input and isinstance(dim, int) and dim in (0, -args[0].ndim)
            if name in REDUCTIONS and over_nodes and len(self.sizes) == 1:
                return Pool((x,), _POOLS[name])
            summed = isinstance(x, Pool) and x.reduce == "sum"
            if name == "div" and summed and not kwargs and self._is_spread(args[1], self.sizes):
                return Pool(x.sources, "mean")
        return super()._applied(name, args, kwargs)

    def _is_spread(self, given: Any, column: Tensor) -> bool:
        """Whether each row of a constant holds this column's value throughout."""
        if not isinstance(given, Tensor) or self._follows(given) or given.shape[:1] != column.shape:
            return False
        return bool(torch.all(given.reshape(len(column), -1) == column[:, None]))

    def _scattered(self, base: Tensor, dim: int, index: Tensor, values: Tensor, **options: Any) -> Operation:
        how = options.pop("reduce", "sum")
        plain = how in _POOLS and not options.pop("include_self", how != "sum") and not options
        x = self._operation(values)
        if dim not in (0, -values.ndim) or _level(x) is not Input or not self._is_spread(index, self.batch):
            raise Unsupported("it does not pool the nodes of each graph")
        if not plain or base.any():
            raise Unsupported("the poolings that freeze are the sum, the mean and the maximum")
        return Pool((x,), _POOLS[how])

    def _embedding(self, indices: Tensor, table: Tensor, max_norm: Any = None, **_: Any) -> Operation | Stack:
        """Each column of the indices must be one of the data's, plus a constant."""
        root, weights, offsets = linear_form(self._operation(indices))
        columns, sizes = weights.argmax(axis=0), self.embedded[type(root)]
        selected = np.array_equal(weights, np.eye(root.width)[:, columns]) and columns.max() < len(sizes)
        if max_norm is not None or self._follows(table) or not selected or offsets.min() < 0:
            raise Unsupported("it must look up columns of the data as they are, with no max_norm")
        parts: list[Operation] = []
        for column, offset in zip(columns, offsets, strict=True):
            rows = as_array(table)[int(offset) :]
            sizes[column], placed = (
                min(sizes[column] or len(rows), len(rows)),
                np.zeros((root.width, rows.shape[1])),
            )
            if codes := self.codes.get(type(root)):
                placed[codes.start(column) :][: codes.sizes[column]] = rows[: codes.sizes[column]]
            parts.append(affine(root, placed))
        return parts[0] if indices.ndim == 1 else Stack(parts, 1)
