"""Which arguments a module gets. Where the data leave that open, the user must say."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.utils import to_edge_index

from axkit.arrays import Floats, Ints
from axkit.data.converters.from_pyg import as_array, pyg_weights
from axkit.errors import InputError

_REQUIRED = inspect.Parameter.empty
_USUAL = ("edge_weight", "weight", "edge_attr")
_NOT_OF_EDGES = ("x", "y", "batch", "edge_index")  # whatever their length


def edges_of(data: Data) -> Any:
    """The `edge_index`, or the sparse `adj_t` that takes its place."""
    return data.adj_t if data.edge_index is None else data.edge_index


def edge_numbers(data: Data) -> dict[str, Tensor]:
    """The attributes that could be edge weights, the usual names first. Those that are all 1 do not count."""
    if data.edge_index is None:
        return {}
    count = data.edge_index.shape[-1]
    return {
        name: value.flatten()
        for name in dict.fromkeys([*_USUAL, *sorted(data.edge_attrs())])
        if isinstance(value := getattr(data, name, None), Tensor)
        and value.shape in ((count,), (count, 1))
        and (name in _USUAL or value.dtype != torch.bool)
        and not torch.all(value == 1)
    }


def edge_values(named: Mapping[str, Any], data: Data) -> dict[str, Tensor]:
    """Those of these tensors that have a row for each edge of the data's `edge_index`."""
    count = None if data.edge_index is None else data.edge_index.shape[-1]
    return {
        name: value
        for name, value in named.items()
        if isinstance(value, Tensor) and value.shape[:1] == (count,) and name not in _NOT_OF_EDGES
    }


def edge_list(data: Data, name: str | None) -> tuple[Ints, Floats]:
    """The two ends of each edge, and its weight: in this attribute, or in the sparse matrix."""
    if data.edge_index is None:
        ends, weights = map(as_array, to_edge_index(data.adj_t))
        return ends, weights
    return as_array(data.edge_index), pyg_weights(data, name, data.edge_index.shape[-1])


def with_edges(data: Data, arguments: Mapping[str, Any], kept: Any) -> tuple[Data, dict[str, Any]]:
    """The data and the arguments with the edges of a mask only."""
    edges, fewer, mask = edges_of(data), copy.copy(data), torch.from_numpy(kept)
    if data.edge_index is not None:
        own, given = (
            {name: value[mask] for name, value in edge_values(each, data).items()}
            for each in (data.to_dict(), arguments)
        )
        return fewer.update(own | {"edge_index": edges[:, mask]}), {**arguments, **given}
    if isinstance(edges, Tensor):
        ends, values = to_edge_index(edges)
        entries = torch.sparse_coo_tensor(ends[:, mask], values[mask], edges.shape, check_invariants=True)
        fewer.adj_t = entries.coalesce().to_sparse(layout=edges.layout)
    else:  # of torch_sparse
        fewer.adj_t = edges.masked_select_nnz(mask, layout="coo")
    return fewer, dict(arguments)


def call_of(
    module: nn.Module, defaults: Mapping[str, Any], data: Data, given: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of `forward`: those given, and for its other parameters the data's of the same name."""
    names = list(defaults)
    if len(names) < 2 or not (defaults[names[1]] is _REQUIRED or names[1].startswith(("edge_index", "adj"))):
        return [data.x if names[:1] in (["x"], ["input"]) else data], dict(given)
    further = {name: defaults[name] for name in names[2:]}
    keywords = {name: data[name] for name in further if name in data} | dict(given)
    if "ptr" in data:  # a batch of graphs
        for name in further.keys() - keywords.keys():
            if "batch" in name:
                keywords[name] = data.num_graphs if "size" in name else data.batch
            elif name.startswith(("edge_attr", "edge_feat")):
                keywords[name] = data.edge_attr
    slot = _weight_parameter(further)
    if slot and slot not in keywords and getattr(module, "supports_edge_weight", True):
        keywords[slot] = _weights(type(module).__name__, slot, further[slot] is _REQUIRED, data)
    if further.get("batch") is _REQUIRED:
        keywords.setdefault("batch", None)
    return [data.x, edges_of(data)], keywords


def _weight_parameter(further: Mapping[str, Any]) -> str | None:
    """The parameter that may take edge weights. As in PyG's layers, the third may, whatever its name."""
    if "edge_weight" in further:
        return "edge_weight"
    named = [name for name in further if "weight" in name]
    third = [name for name in list(further)[:1] if name not in ("batch", "size")]
    return next((name for name in named + third if further[name] is None or further[name] is _REQUIRED), None)


def _weights(title: str, slot: str, required: bool, data: Data) -> Tensor | None:
    if data.edge_weight is not None and (required or "weight" in slot):
        return data.edge_weight
    if not (found := list(edge_numbers(data))):
        return None
    calls = " or ".join(f"{slot}=data.{name}" for name in found)
    raise InputError(
        f"{title} takes {slot}, and the data have a number for each edge in {' and '.join(found)}; "
        f"say how you call it, by adding the argument {calls}, or {slot}=None"
    )


def parameters_of(module: nn.Module) -> dict[str, Any]:
    """The named parameters of `forward`, with their defaults."""
    if declared := getattr(getattr(module, "signature", None), "param_dict", None):  # PyG's Sequential
        return dict.fromkeys(declared, _REQUIRED)
    if isinstance(module, torch.jit.ScriptModule):
        script: Any = module
        return {
            each.name: each.default_value if each.has_default_value() else _REQUIRED
            for each in script.forward.schema.arguments[1:]
        }
    named = {
        name: parameter.default
        for name, parameter in inspect.signature(module.forward).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    return named or dict.fromkeys(("x", "edge_index"), _REQUIRED)
