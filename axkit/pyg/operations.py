"""The torch functions that a frozen model can express, and the operations that each one emits."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from axkit.arrays import Floats
from axkit.data.converters.from_pyg import as_array
from axsolve.network.operations import (
    Add,
    Affine,
    Input,
    Normalize,
    Operation,
    Product,
    activation,
    add,
    concatenate,
    maximum,
)

#: These read no value of their tensor.
QUERIES = {
    *("shape", "size", "dim", "ndim", "numel", "len", "dtype", "device", "layout", "requires_grad"),
    *("is_cuda", "is_sparse", "is_nested", "is_floating_point", "is_contiguous"),
    *("new_zeros", "new_ones"),
}
#: These change no value, given that the result has a row per node and is in single or double precision.
NEUTRAL = {
    *("to", "type_as", "float", "double", "cpu", "cuda", "contiguous", "clone", "detach", "to_dense"),
    *("view", "reshape", "flatten", "squeeze", "unsqueeze"),
}
COMMUTATIVE = {"add", "mul"}
_NO_BIAS = -0.0  # adding it changes no bit; 0.0 would turn -0 into 0, and so change fingerprints


class Unsupported(Exception):
    """A step that no frozen model can take. The message says why."""


class Ending(NamedTuple):
    """Logits that a softmax or a log_softmax has turned into the module's output."""

    logits: Operation
    head: str | None


class Stack(NamedTuple):
    """Values that were stacked along an axis, which the next step must reduce."""

    parts: list[Operation]
    axis: int


class EdgeInput(Input):
    """The features of the edges."""


def linear_form(x: Operation) -> tuple[Operation, Floats, Floats]:
    """The one input, the weights and the bias of an operation that is affine in that input."""
    if isinstance(x, Input):
        return x, np.eye(x.width), np.zeros(x.width)
    if isinstance(x, Affine | Add):
        roots, weights, biases = zip(*map(linear_form, x.sources), strict=True)
        if isinstance(x, Affine):
            return roots[0], weights[0] @ x.weights, biases[0] @ x.weights + x.bias
        if len(set(roots)) == 1:
            return (
                roots[0],
                np.sum(x.factors[:, None] * weights, axis=0),
                np.sum(x.factors * biases, axis=0) + x.bias,
            )
    raise Unsupported("codes and edge features may pass through embeddings and linear layers only")


def _constant(operand: Any) -> Floats:
    if isinstance(operand, Operation):
        raise Unsupported("its other operand depends on the features too")
    return as_array(torch.as_tensor(operand, dtype=torch.float64))


def _row(operand: Any) -> Floats:
    """A number, or a row that is the same at every node."""
    values = _constant(operand)
    if values.ndim > 1 and len(values) > 1:
        raise Unsupported("its other operand differs from node to node")
    return values.ravel()


def mapped(x: Operation, matrix: Floats, bias: Any = _NO_BIAS) -> Operation:
    """The matrix keeps its order in memory: the rounding of products, and so fingerprints, depend on it."""
    return Affine((x,), matrix, np.full(matrix.shape[1], bias))


def linear(x: Operation, weight: Tensor, bias: Tensor | None = None) -> Operation:
    return mapped(x, np.atleast_2d(_constant(weight)).T, _NO_BIAS if bias is None else _row(bias))


def _matmul(x: Operation, other: Tensor) -> Operation:
    return mapped(x, np.atleast_2d(_constant(other).T).T)


def _scaled(x: Operation, factors: Any = 1.0, bias: Any = _NO_BIAS) -> Operation:
    if (width := max(np.size(factors), np.size(bias))) > x.width:  # one column is broadcast
        x = mapped(x, np.ones((1, width)))
    return add([x], [factors], bias)


def shifted(x: Operation, bias: Any) -> Operation:
    return x if bias is None else _scaled(x, bias=_row(bias))


def _alike(*operands: Any) -> list[Operation]:
    """Operands that all come from the features, with single columns broadcast."""
    if not all(isinstance(each, Operation) for each in operands):
        raise Unsupported("not all of its operands come from the features x")
    width = max(each.width for each in operands)
    return [each if each.width == width else mapped(each, np.ones((1, width))) for each in operands]


def _add(x: Operation, other: Any, *, alpha: float = 1) -> Operation:
    if isinstance(other, Operation):
        return add(_alike(x, other), [1, alpha])
    return _scaled(x, bias=alpha * _row(other))


def _mul(x: Operation, other: Any) -> Operation:
    return Product(tuple(_alike(x, other))) if isinstance(other, Operation) else _scaled(x, _row(other))


def _cat(tensors: list[Any], dim: int = 0) -> Operation:
    _along_rows(dim)
    return concatenate([_alike(each)[0] for each in tensors])


def _stack(tensors: list[Any], dim: int = 0) -> Stack:
    return Stack(_alike(*tensors), dim % 3)


def _reduced(how: str, x: Stack | Operation, dim: Any = None) -> Operation:
    if not isinstance(x, Stack) or not isinstance(dim, int) or dim % 3 != x.axis:
        raise Unsupported("it runs over nodes or columns, and not over stacked layers")
    return (
        reduce(maximum, x.parts) if how == "max" else add(x.parts, 1 / len(x.parts) if how == "mean" else 1)
    )


def _max(x: Stack | Operation, dim: Any = None) -> Operation:
    return maximum(*_alike(x, dim)) if isinstance(dim, Operation) else _reduced("max", x, dim)


def _along_rows(dim: Any) -> None:
    if dim not in (1, -1):
        raise Unsupported("it runs over the nodes")


def normalize(x: Operation, p: float = 2, dim: int = 1, eps: float = 1e-12, out: None = None) -> Operation:
    _along_rows(dim)
    if p not in (1, 2) or eps < 1e-100 or out is not None:
        raise Unsupported("it needs p=1 or p=2, a positive eps and no out")
    return Normalize((x,), int(p), 0.0, float(eps))


def _layer_norm(
    x: Operation, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Operation:
    if len(normalized_shape) != 1 or eps < 1e-100:
        raise Unsupported("it must run over each row, with a positive eps")
    unit = Normalize((mapped(x, np.eye(x.width) - 1 / x.width),), 2, x.width * float(eps), 0.0)
    return _scaled(
        unit, np.sqrt(x.width) * _row(1 if weight is None else weight), _row(0 if bias is None else bias)
    )


def _batch_norm(
    x: Operation,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    *,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Operation:
    if training:
        raise Unsupported("it takes its statistics from the input")
    factors = _row(1 if weight is None else weight) / np.sqrt(_row(running_var) + eps)
    return _scaled(_scaled(x, bias=-_row(running_mean)), factors, _row(0 if bias is None else bias))


def _dropout(x: Operation, p: float, training: bool, inplace: bool = False) -> Operation:
    if training and p:
        raise Unsupported("it stays random in evaluation mode; pass training=self.training")
    return x


def _softmax(head: str, x: Operation, dim: int | None, dtype: Any = None, _stacklevel: int = 0) -> Ending:
    if dim not in (1, -1, None) or x.width == 1:
        raise Unsupported("it does not run over the classes")
    return Ending(x, head)


def _columns(x: Operation, index: Any) -> Operation:
    parts = index if isinstance(index, tuple) else ()
    if not (
        len(parts) == 2 and (parts[0] is ... or (isinstance(parts[0], slice) and parts[0] == slice(None)))
    ):
        raise Unsupported("it selects nodes")
    if not isinstance(parts[1], int | slice):
        raise Unsupported("it selects columns by something other than a number or a slice")
    return x if x.width == 1 else mapped(x, np.eye(x.width)[:, parts[1]].reshape(x.width, -1))


#: By name. A rule takes the function's arguments, with an operation for each tensor that depends on the
#: features, and gives the operation of the result. Arguments that it does not name are refused.
RULES: dict[str, Callable[..., Operation | Ending | Stack]] = {
    "linear": linear,
    "matmul": _matmul,
    "mm": _matmul,
    "add": _add,
    "sub": lambda x, other, *, alpha=1: _add(x, other, alpha=-alpha),
    "rsub": lambda x, other: _add(_scaled(x, -1.0), other),
    "mul": _mul,
    "div": lambda x, other: _scaled(x, 1 / _row(other)),
    "neg": lambda x: _scaled(x, -1.0),
    "batch_norm": _batch_norm,
    "relu": lambda x, inplace=False: activation(x, "relu"),
    "leaky_relu": lambda x, negative_slope=0.01, inplace=False: activation(x, "leaky_relu", negative_slope),
    "prelu": lambda x, weight: activation(x, "leaky_relu", _row(weight)),
    "elu": lambda x, alpha=1.0, inplace=False: activation(x, "elu", alpha),
    "gelu": lambda x, approximate="none": activation(x, "gelu" if approximate == "none" else "gelu_tanh"),
    "silu": lambda x, inplace=False: activation(x, "silu"),
    "tanh": lambda x: activation(x, "tanh"),
    "sigmoid": lambda x: activation(x, "sigmoid"),
    "layer_norm": _layer_norm,
    "normalize": normalize,
    "cat": _cat,
    "concat": _cat,
    "stack": _stack,
    "maximum": lambda x, other: maximum(*_alike(x, other)),
    "max": _max,
    "amax": partial(_reduced, "max"),
    "sum": partial(_reduced, "sum"),
    "mean": partial(_reduced, "mean"),
    "dropout": _dropout,
    "alpha_dropout": _dropout,
    "softmax": partial(_softmax, "softmax"),
    "log_softmax": partial(_softmax, "log_softmax"),
    "getitem": _columns,
}
#: The rules that take a `Stack`.
REDUCTIONS = {"max", "amax", "sum", "mean"}
#: Those that would run over the nodes of a single column that was squeezed to one dimension.
NEED_ROWS = {"linear", "matmul", "cat", "concat", "stack", "normalize", "layer_norm", "getitem"}
