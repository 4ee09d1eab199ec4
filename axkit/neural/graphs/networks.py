"""Trained encoders as the operations of a frozen network."""

from typing import Any

import numpy as np
from torch import nn

from axkit.data.converters.from_pyg import as_array
from axkit.neural.graphs.encoders import Encoder, Norm
from axsolve.network.aggregation import Aggregate
from axsolve.network.operations import Input, Normalize, Operation, Product, activation, add, affine


def through(part: nn.Module, x: Operation) -> Operation:
    """A linear layer, a normalisation, a ReLU, or a sequence of those."""
    if isinstance(part, nn.Linear):
        return affine(x, as_array(part.weight).T, 0.0 if part.bias is None else as_array(part.bias))
    if isinstance(part, Norm):
        factors = as_array(part.weight) / np.sqrt(as_array(part.running_var) + part.eps)
        return add([x], [factors], as_array(part.bias) - factors * as_array(part.running_mean))
    if isinstance(part, nn.ReLU):
        return activation(x, "relu")
    for step in part.children():
        x = through(step, x)
    return x


def _cap(encoder: Encoder, features: Input, degrees: Any) -> Operation | None:
    """``min(1, top / degree)`` in one column; None if it is 1 on all parts of graphs with these degrees."""
    top, whole = (
        float(encoder.top_degree or np.inf),
        not encoder.propagation.normalize and degrees is not None,
    )
    if top == np.inf or (whole and degrees.max(initial=0) <= top):
        return None
    degree = Aggregate(
        (affine(features, np.zeros((features.width, 1)), 1.0),), encoder.propagation, "counts", "sum"
    )
    if not whole:
        parts = activation(affine(degree, [[0.0, 1.0]], [top, -top]), "relu")
        return affine(Normalize((parts,), 1, 0.0, top), [[1.0], [0.0]])
    # Tables cannot divide, but hinges through every whole degree give the same values.
    knots = np.arange(np.floor(top), degrees.max() + 1)
    bends = np.diff(np.diff(np.minimum(1, top / knots)), prepend=0)
    return affine(
        activation(affine(degree, np.ones((1, len(bends))), -knots[:-1]), "relu"), bends[:, None], 1.0
    )


def encoded(encoder: Encoder, features: Input, degrees: Any) -> Operation:
    """The embeddings of an encoder without a virtual node, on graphs without negative weights.

    `degrees` are those of the graphs, with each node's own loop, or None if their edges are weighted.
    """
    nodes, cap = through(encoder.embedding, features), _cap(encoder, features, degrees)
    factors = cap and affine(cap, np.ones((1, nodes.width)))
    for depth, update in enumerate(encoder.updates, 1):
        sums: Operation = Aggregate((nodes,), encoder.propagation, "counts", "sum")
        change = through(update, Product((sums, factors)) if factors else sums)
        nodes = add([nodes, activation(change, "relu") if depth < len(encoder.updates) else change])
    return nodes
