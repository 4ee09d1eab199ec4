"""Running a user's module on a copy, so that neither the module nor its data change."""

import copy
import inspect
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from axkit.arrays import Floats
from axkit.data.converters import as_array
from axkit.data.graph import Graph
from axkit.errors import InputError

# A layer that holds one of these ignores its graph, and SGConv and SSGConv their features too.
_CACHES = ("_cached_x", "_cached_h", "_cached_edge_index", "_cached_adj_t")


def both_forms(data: Any) -> tuple[Data, Graph]:
    """PyG's form of the data and axkit's, from either."""
    if isinstance(data, Data):
        return data, Graph.from_pyg(data)
    if not isinstance(data, Graph):
        raise InputError(f"expected a PyG Data or an axkit.Graph, got {type(data).__name__}")
    edges = data.adjacency.tocoo()
    converted = Data(
        x=torch.tensor(data.features.toarray()),
        edge_index=torch.tensor(np.stack([edges.row, edges.col]), dtype=torch.long),
        edge_weight=None if np.all(edges.data == 1) else torch.tensor(edges.data),
    )
    return converted, data


def edges_of(data: Data) -> Any:
    """The `edge_index`, or the sparse `adj_t` that takes its place."""
    return data.adj_t if data.edge_index is None else data.edge_index


def clean_copy(module: nn.Module) -> nn.Module:
    """A copy in evaluation mode that caches nothing."""
    if not isinstance(module, nn.Module):
        raise InputError(f"expected a torch.nn.Module, got {type(module).__name__}")
    module = getattr(module, "_orig_mod", module)  # what torch.compile wraps
    # deepcopy refuses tensors that were computed with gradients, such as a stored embedding.
    kept = (value for layer in module.modules() for value in vars(layer).values())
    memo = {id(value): value.detach().clone() for value in kept if getattr(value, "grad_fn", None)}
    try:
        copied = copy.deepcopy(module, memo)
    except (RuntimeError, TypeError) as error:
        raise InputError(f"axkit works on a copy, and copy.deepcopy fails on the module: {error}") from error
    for layer in copied.modules():
        if caches := [name for name in _CACHES if name in vars(layer)]:
            vars(layer).update(dict.fromkeys(caches), cached=False)
    return copied.eval()


class Caller:
    """A clean copy of a module, and how it takes these data.

    With `keywords`, the call is ``module(x, edge_index, **keywords)`` with those attributes of the data.
    Otherwise it follows the signature of `forward`.
    """

    def __init__(self, module: nn.Module, data: Data, keywords: Sequence[str] | None = None) -> None:
        self.module, self.data, self.keywords = clean_copy(module), data, keywords
        self.required = _parameters(self.module)
        state = chain(self.module.parameters(), self.module.buffers())
        sample = next((tensor for tensor in state if tensor.is_floating_point()), torch.zeros(0))
        self.dtype, self.device = sample.dtype, sample.device

    def inputs(self, features: Any = None) -> Data:
        """A copy of the data in the module's precision and on its device, maybe with other features."""

        def moved(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return value
            return value.detach().to(
                self.device, self.dtype if value.is_floating_point() else None, copy=True
            )

        data = copy.copy(self.data)
        data.x = data.x.to_dense() if features is None else torch.from_numpy(features.toarray())
        return data.apply(moved)

    def __call__(self, data: Data) -> Tensor:
        """The module's output on data from `inputs`."""
        name = type(self.module).__name__
        arguments, keywords = self._arguments(data)
        try:
            with torch.no_grad():
                output = self.module(*arguments, **keywords)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{name} fails on these data: {type(error).__name__}: {error}") from error
        if not isinstance(output, Tensor):
            raise InputError(
                f"{name} returns a {type(output).__name__}; wrap it in a module that returns the scores alone"
            )
        return output

    def _arguments(self, data: Data) -> tuple[list[Any], dict[str, Any]]:
        if self.keywords is not None:
            return [data.x, edges_of(data)], {name: getattr(data, name, None) for name in self.keywords}
        required, names = self.required, list(self.required)
        takes_edges = len(names) > 1 and (required[names[1]] or names[1].startswith(("edge_index", "adj")))
        if not takes_edges:
            return [data.x if names[:1] in (["x"], ["input"]) else data], {}
        keywords = {name: data[name] for name in names[2:] if name in data}
        # The third parameter of a PyG layer is the edge weight, whatever the user calls it.
        if len(names) > 2 and "edge_weight" not in names and (required[names[2]] or "weight" in names[2]):
            keywords.setdefault(names[2], data.edge_weight)
        if required.get("edge_weight"):
            keywords.setdefault("edge_weight", None)
        return [data.x, edges_of(data)], keywords


def _parameters(module: nn.Module) -> dict[str, bool]:
    """The named parameters of `forward`, and whether each is required."""
    if declared := getattr(getattr(module, "signature", None), "param_dict", None):  # PyG's Sequential
        return dict.fromkeys(declared, True)
    if isinstance(module, torch.jit.ScriptModule):
        script: Any = module
        return {each.name: not each.has_default_value() for each in script.forward.schema.arguments[1:]}
    named = {
        name: parameter.default is parameter.empty
        for name, parameter in inspect.signature(module.forward).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    return named or {"x": True, "edge_index": True}


def module_scores(module: nn.Module, data: Any) -> Floats:
    """What any module returns for these data, in evaluation mode."""
    caller = Caller(module, both_forms(data)[0])
    return as_array(caller(caller.inputs()))
