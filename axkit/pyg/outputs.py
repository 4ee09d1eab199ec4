"""Telling a node classifier from an encoder, a multi-label model, a regressor and models of other tasks."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Any

import numpy as np
import torch
from scipy.special import logsumexp
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.data import Data
from torch_geometric.nn import GAE, HANConv, HeteroConv, HGTConv

from axkit.arrays import Floats, Ints
from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError
from axkit.text import counted

WHOLE_GRAPHS = "a classifier of whole graphs is frozen with its data set: axkit.from_pyg(module, dataset)"
_ONE_CLASS = "axkit explains models that give each node one class"
ONE_TYPE = "axkit explains models with one type of node and one type of edge"
_LINKS = "is a link predictor: it scores pairs of nodes, and " + _ONE_CLASS


def check_task(module: nn.Module, parameters: Mapping[str, Any]) -> None:
    """Refuse a heterogeneous model or a link predictor, where it shows without a call."""
    title = type(module).__name__
    required = [name for name, default in parameters.items() if default is Parameter.empty]
    typed = any(isinstance(layer, HeteroConv | HGTConv | HANConv) for layer in module.modules())
    converted = isinstance(module, torch.fx.GraphModule) and "edge_index_dict" in module.code  # by to_hetero
    if typed or converted or "edge_index_dict" in required:
        raise InputError(f"{title} is a heterogeneous model, and {ONE_TYPE}")
    decodes = hasattr(module, "decode") and type(module).forward is nn.Module.forward
    if (
        decodes
        or isinstance(module, GAE)
        or any(name.endswith(("label_index", "pos_edge_index")) for name in required)
    ):
        raise InputError(f"{title} {_LINKS}")


class LastSigmoid(TorchFunctionMode):
    """Keeps what the last sigmoid gave while it was active."""

    result: Tensor | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if func.__name__.strip("_") in ("sigmoid", "log_sigmoid", "special_expit"):
            self.result = result
        return result

    def gave(self, output: Tensor) -> bool:
        return self.result is not None and torch.equal(self.result.flatten().to(output), output.flatten())


def checked_scores(title: str, output: Tensor, after_sigmoid: bool, data: Data) -> Floats:
    """A module's output as nodes x scores, if it and the data's labels agree that it classifies nodes."""
    scores, n_nodes = np.atleast_1d(as_array(output)), len(data.x)
    pairs = [value.shape[-1] for name, value in data if "edge" in name and name.endswith("index")]
    if len(scores) != n_nodes and len(scores) > 1 and len(scores) in pairs:
        raise InputError(f"{title} {_LINKS}")
    if len(scores) != n_nodes:
        raise InputError(
            f"{title} gives an output of shape {tuple(output.shape)}, not a row for each of {n_nodes:,} "
            f"nodes; {WHOLE_GRAPHS}"
        )
    scores = scores.reshape(n_nodes, -1)
    width = scores.shape[1]
    if after_sigmoid and width > 1:
        raise InputError(
            f"{title} ends in a sigmoid on {width:,} outputs, as a multi-label model does, and {_ONE_CLASS}; "
            "take a module with one label's output alone or, if the largest is the class, without the sigmoid"
        )
    if (labels := _labels(data.y, n_nodes)) is None or labels.max() < 1:
        return scores
    counts = {labels.max() + 1, getattr(data, "num_classes", 0)}
    if (train := as_array(getattr(data, "train_mask", ()))).shape == (n_nodes,):
        counts.add(labels[train != 0].max(initial=0) + 1)  # a last class may stand for "unknown"
    if max(width, 2) not in counts and not (width > max(counts) and _is_distribution(scores)):
        raise InputError(
            f"{title} gives {counted(width, 'output')} for each node, but the labels have {max(counts):,} "
            "classes. If it is an encoder, add its classifier head; if the labels are not what it predicts, "
            "pass data without them"
        )
    return scores


def _is_distribution(scores: Floats) -> bool:
    """Whether the rows are probabilities or their logarithms, as after a softmax."""
    excess = scores.sum(axis=1) - 1 if scores.min() >= 0 else logsumexp(scores, axis=1)
    return np.allclose(excess, 0, atol=0.02)


def _labels(y: Any, n_nodes: int) -> Ints | None:
    """Each node's class or -1; None if y says nothing about nodes. Targets of other tasks are refused."""
    if y is None or (given := as_array(y)).shape[:1] != (n_nodes,) or given.dtype.kind not in "biuf":
        return None
    given = np.nan_to_num(given.reshape(n_nodes, -1).astype(float), nan=-1)
    known = np.any(given > 0, axis=1)
    if given.shape[1] > 1 and given[known].min(initial=0) >= 0 and np.allclose(given[known].sum(axis=1), 1):
        return np.where(known, given.shape[1] - 1, -1)  # one-hot, so every column is a class
    if np.any(given != np.floor(given)):
        what = "real numbers, as for regression"
    elif given.shape[1] > 1:
        what = f"{given.shape[1]:,} labels for each node, as for a multi-label model"
    else:
        return given[:, 0].clip(-1, 2**31).astype(int)
    raise InputError(f"data.y holds {what}, and {_ONE_CLASS}; if it predicts something else, delete data.y")
