"""The torch functions that a frozen model can express, and what each does to a formula."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from axkit.arrays import Floats
from axkit.data.converters.from_pyg import as_array
from axkit.pyg.formulas import Formula, Unsupported

#: These read no value of their tensor.
QUERIES = {
    *("shape", "size", "dim", "ndim", "numel", "len", "dtype", "device", "layout", "requires_grad"),
    *("is_cuda", "is_sparse", "is_nested", "is_floating_point", "is_contiguous"),
}
#: These change no value, given that the result has a row per node and is in single or double precision.
NEUTRAL = {
    *("to", "type_as", "float", "double", "cpu", "cuda", "contiguous", "clone", "detach", "to_dense"),
    *("view", "reshape", "flatten", "squeeze", "unsqueeze"),
}
COMMUTATIVE = {"add", "mul"}


def _row(constant: Any) -> Floats:
    """A number, or a row that is the same at every node."""
    values = as_array(torch.as_tensor(constant, dtype=torch.float64))
    if values.ndim > 1 and len(values) > 1:
        raise Unsupported("its other operand differs from node to node")
    return values.ravel()


def linear(formula: Formula, weight: Tensor, bias: Tensor | None = None) -> Formula:
    mapped = formula.mapped(np.atleast_2d(as_array(weight)).T)
    return mapped if bias is None else mapped.shifted(_row(bias))


def _batch_norm(
    formula: Formula,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    *,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Formula:
    if training:
        raise Unsupported("it takes its statistics from the input")
    factors = _row(1 if weight is None else weight) / np.sqrt(_row(running_var) + eps)
    return formula.shifted(-_row(running_mean)).scaled(factors).shifted(_row(0 if bias is None else bias))


def _dropout(formula: Formula, p: float, training: bool, inplace: bool = False) -> Formula:
    if training and p:
        raise Unsupported("it stays random in evaluation mode; pass training=self.training")
    return formula


def _softmax(
    head: str, formula: Formula, dim: int | None, dtype: Any = None, _stacklevel: int = 0
) -> Formula:
    if dim not in (1, -1, None) or formula.width == 1:
        raise Unsupported("it does not run over the classes")
    return replace(formula, head=head)


def _sigmoid(formula: Formula) -> Formula:
    if formula.width != 1:
        raise Unsupported("a sigmoid may only end a model with a single logit")
    return replace(formula, head="sigmoid")


def _only_column(formula: Formula, index: Any) -> Formula:
    parts = index if isinstance(index, tuple) else ()
    whole = len(parts) == 2 and (parts[0] is ... or (isinstance(parts[0], slice) and parts[0] == slice(None)))
    if not whole or formula.width != 1:
        raise Unsupported("it selects nodes or columns")
    return formula


#: By name. A rule takes the function's arguments, with a formula first; other arguments are refused.
RULES: dict[str, Callable[..., Formula]] = {
    "linear": linear,
    "matmul": lambda formula, other: linear(formula, other.t()),
    "mm": lambda formula, other: linear(formula, other.t()),
    "add": lambda formula, other: formula.shifted(_row(other)),
    "sub": lambda formula, other: formula.shifted(-_row(other)),
    "mul": lambda formula, other: formula.scaled(_row(other)),
    "div": lambda formula, other: formula.scaled(1 / _row(other)),
    "neg": lambda formula: formula.scaled(_row(-1)),
    "batch_norm": _batch_norm,
    "relu": lambda formula, inplace=False: formula.rectified(),
    "dropout": _dropout,
    "alpha_dropout": _dropout,
    "softmax": partial(_softmax, "softmax"),
    "log_softmax": partial(_softmax, "log_softmax"),
    "sigmoid": _sigmoid,
    "getitem": _only_column,
}
