"""Running a user's module on a copy, so that neither the module nor its data change."""

import copy
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data, Dataset, HeteroData

from axkit.arrays import Floats
from axkit.data.collection import GraphCollection
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.pyg.arguments import call_of, edges_of, parameters_of
from axkit.pyg.outputs import ONE_TYPE, WHOLE_GRAPHS, LastSigmoid, check_task, checked_scores

# A layer that holds one of these ignores its graph, and SGConv and SSGConv their features too.
_CACHES = ("_cached_x", "_cached_h", "_cached_edge_index", "_cached_adj_t")


def as_data(data: Any) -> Data:
    """PyG's form of a Data or of an axkit.Graph."""
    if isinstance(data, HeteroData):
        raise InputError(f"these data are heterogeneous, and {ONE_TYPE}")
    if isinstance(data, Data):
        if data.x is None or (data.edge_index is None and "adj_t" not in data):
            raise InputError("expected a PyG Data with x and edge_index; this one lacks one of them")
        return data
    if isinstance(data, Dataset | GraphCollection):
        raise InputError(f"expected one graph, such as dataset[0], got {type(data).__name__}; {WHOLE_GRAPHS}")
    if not isinstance(data, Graph):
        raise InputError(f"expected a PyG Data or an axkit.Graph, got {type(data).__name__}")
    edges = data.adjacency.tocoo()
    return Data(
        x=torch.tensor(data.features.toarray()),
        edge_index=torch.tensor(np.stack([edges.row, edges.col]), dtype=torch.long),
        edge_weight=torch.tensor(edges.data) if data.is_weighted else None,
        y=None if data.labels is None else torch.tensor(data.labels),
        num_classes=len(data.class_names),
    )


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

    `forward` gets the `arguments` and, unless the call is `complete`, what else its signature asks for.
    """

    def __init__(
        self, module: nn.Module, data: Data, arguments: Mapping[str, Any], complete: bool = False
    ) -> None:
        self.module, self.data, self.arguments, self.complete = clean_copy(module), data, arguments, complete
        self.title = type(self.module).__name__
        self.signature = parameters_of(self.module)  # tracing will replace forward
        check_task(self.module, self.signature)
        state = chain(self.module.parameters(), self.module.buffers())
        sample = next((tensor for tensor in state if tensor.is_floating_point()), torch.zeros(0))
        self.dtype, self.device = sample.dtype, sample.device

    def _moved(self, value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value
        return value.detach().to(self.device, self.dtype if value.is_floating_point() else None, copy=True)

    def inputs(self, features: Any = None, *, as_floats: bool = True) -> Data:
        """A copy of the data in the module's precision and on its device, maybe with other features."""
        data = copy.copy(self.data)
        data.x = data.x.to_dense() if features is None else torch.from_numpy(features.toarray())
        data.x = data.x.to(self.dtype) if as_floats else data.x
        return data.apply(self._moved)

    def moved_arguments(self) -> dict[str, Any]:
        return {name: self._moved(value) for name, value in self.arguments.items()}

    def __call__(self, data: Data, given: Mapping[str, Any] | None = None) -> Tensor:
        """The module's output on data from `inputs`, by default with the `moved_arguments`."""
        given = self.moved_arguments() if given is None else given
        positional, keywords = (
            ([data.x, edges_of(data)], given)
            if self.complete
            else call_of(self.module, self.signature, data, given)
        )
        try:
            with torch.no_grad():
                output = self.module(*positional, **keywords)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.title} fails on these data: {type(error).__name__}: {error}") from error
        if not isinstance(output, Tensor):
            raise InputError(
                f"{self.title} returns a {type(output).__name__}; "
                "wrap it in a module that returns the scores alone"
            )
        return output

    def scores(self, *, as_floats: bool) -> Floats:
        """The output on the data, as nodes x scores. What is no node classifier is refused."""
        data = self.inputs(as_floats=as_floats)
        with LastSigmoid() as sigmoid:
            output = self(data)
        return checked_scores(self.title, output, sigmoid.gave(output), self.data)


def module_scores(module: nn.Module, data: Any, **arguments: Any) -> Floats:
    """What a node classifier returns for these data, in evaluation mode. `arguments` go to `forward`."""
    return Caller(module, as_data(data), arguments).scores(as_floats=False)  # x may hold indices
