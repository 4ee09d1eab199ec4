"""A frozen network: a graph of operations from the features to the logits."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from scipy import sparse

from axsolve.network.aggregation import Aggregate, Attention, Messages, Pool
from axsolve.network.operations import (
    Activation,
    Add,
    Affine,
    Filter,
    Input,
    Normalize,
    Operation,
    Product,
    dense,
)
from axsolve.network.propagation import Propagation
from axsolve.numerics.exact import Floats, Ints

_KINDS = (Input, Affine, Add, Activation, Product, Normalize, Filter, Aggregate, Attention, Messages, Pool)
_BY_NAME: dict[str, Any] = {kind.__name__: kind for kind in _KINDS}


def _head(operations: Sequence[Operation]) -> tuple[Operation, ...]:
    head: list[Operation] = []
    for operation in operations:
        pooled = [source in head for source in operation.sources]
        if any(pooled) and (not all(pooled) or operation.hops or isinstance(operation, Pool | Filter)):
            raise ValueError("it sends a pooled value back to the nodes")
        head += [operation] * (any(pooled) or isinstance(operation, Pool))
    return tuple(head)


class Network:
    """All that an output is made from. In `operations`, each comes after its sources."""

    def __init__(self, output: Operation) -> None:
        self.output, pending = output, [output]
        hops: dict[Operation, int] = {}
        while pending:
            operation = pending[-1]
            if missing := [source for source in operation.sources if source not in hops]:
                pending += reversed(missing)
            elif not operation.fits():
                raise ValueError(f"the shapes in its {type(operation).__name__} operation do not agree")
            else:
                hops[pending.pop()] = operation.hops + max(
                    map(hops.__getitem__, operation.sources), default=0
                )
        self.operations: tuple[Operation, ...] = tuple(hops)
        self.hops: int = hops[output]  # the radius of a receptive field
        (self.input,) = (operation for operation in self.operations if isinstance(operation, Input))
        self.head = _head(self.operations)  # the pools and all after them; empty in a node classifier
        widths = {len(each.edge_weights) for each in self.operations if isinstance(each, Messages)}
        if len(widths) > 1:
            raise ValueError("its layers read different numbers of edge features")
        self.n_edge_features: int = max(widths, default=0)

    def forward(
        self,
        adjacency: sparse.csr_array,
        features: sparse.csr_array,
        graphs: Ints | None = None,
        edge_features: Floats | None = None,
    ) -> Floats:
        """The logits of every node or, if it pools, of every graph, rounded.

        `graphs` gives the graph of each node of a collection; by default there is one. `edge_features` has a
        row for each stored entry of the adjacency. A value is dropped after its last use.
        """
        extras: dict[type, list[Any]] = {
            Pool: [np.zeros(adjacency.shape[0], int) if graphs is None else graphs],
            Messages: [self.edge_inputs(adjacency, edge_features)],
        }
        last_use = {source: operation for operation in self.operations for source in operation.sources}
        values: dict[Operation, Any] = {self.input: self.input.forward(adjacency, features)}
        for operation in self.operations[1:]:
            inputs = [values[each] for each in operation.sources] + extras.get(type(operation), [])
            values[operation] = operation.forward(adjacency, *inputs)
            values = {each: value for each, value in values.items() if last_use.get(each) is not operation}
        return dense(values[self.output])

    def edge_inputs(self, adjacency: sparse.csr_array, edge_features: Floats | None) -> Floats:
        """The edge features as it reads them: with no column if it reads none."""
        shape = adjacency.nnz, self.n_edge_features
        if not all(shape):
            return np.zeros(shape)
        if edge_features is None or edge_features.shape != shape:
            raise ValueError(f"it needs {shape[1]} features for each of {shape[0]} edges")
        return np.asarray(dense(edge_features), np.float64)

    def stored(self) -> tuple[list[dict[str, Any]], dict[str, Floats]]:
        """The operations as JSON, and their arrays by ``NUMBER.FIELD``."""
        number = {operation: position for position, operation in enumerate(self.operations)}
        records, arrays = [], {}
        for operation, position in number.items():
            record: dict[str, Any] = {
                "operation": type(operation).__name__,
                "sources": [number[s] for s in operation.sources],
            }
            for field in fields(operation)[1:]:
                if isinstance(value := getattr(operation, field.name), np.ndarray):
                    arrays[f"{position}.{field.name}"] = value
                else:
                    record[field.name] = asdict(value) if isinstance(value, Propagation) else value
            records.append(record)
        return records, arrays

    @classmethod
    def restored(cls, records: Sequence[Mapping[str, Any]], arrays: Mapping[str, Floats]) -> "Network":
        """The inverse of `stored`."""
        made: list[Operation] = []
        for record in records:
            kind, values = _BY_NAME[record["operation"]], dict(record)
            values["sources"] = tuple(made[source] for source in record["sources"])
            if "propagation" in record:
                values["propagation"] = Propagation(**record["propagation"])
            names = (field.name for field in fields(kind))
            made.append(kind(*(values[n] if n in values else arrays[f"{len(made)}.{n}"] for n in names)))
        return cls(made[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restored, self.stored()  # pickle would recurse once for each operation
