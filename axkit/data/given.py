"""What users pass where a graph is expected: axkit's own data, or PyG's."""

import weakref
from typing import Any

import numpy as np

from axkit.data.collection import GraphCollection
from axkit.data.dataset import Dataset
from axkit.data.graph import Graph

_converted: dict[int, tuple[dict[str, list[Any]], Graph]] = {}  # by the id of a Data, for as long as it lives


def as_graph(given: Any) -> Any:
    """A PyG Data as a Graph, and a PyG data set as a GraphCollection. Anything else is left as it is.

    A Data is converted again only once it has changed. Its values are compared, as a tensor does not count
    every change, and a proof about what it held before would be wrong.
    """
    if isinstance(given, Dataset):
        return given
    if hasattr(given, "index_select") and hasattr(given, "num_node_features") and not _is_data(given):
        return Graph.from_pyg(given[0]) if len(given) == 1 else GraphCollection.from_pyg(given)
    if isinstance(given, list | tuple) and given and all(map(_is_data, given)):
        return GraphCollection.from_pyg(given)
    if not _is_data(given):
        return given
    held = {name: _parts(value) for name, value in given.to_dict().items()}
    seen, graph = _converted.get(id(given), ({}, None))
    if graph is None or seen.keys() != held.keys() or not all(_same(seen[n], held[n]) for n in held):
        copies = {name: list(map(_copied, parts)) for name, parts in held.items()}
        new = Graph.from_pyg(given)
        if graph is None:
            weakref.finalize(given, _converted.pop, id(given), None)
        _converted[id(given)] = copies, (graph := new)
    return graph


def _is_data(given: Any) -> bool:
    return hasattr(type(given), "edge_index") and hasattr(given, "to_dict")


def _parts(value: Any) -> list[Any]:
    if "sparse" not in str(getattr(value, "layout", "")):
        return [value]
    entries = value.detach().to_sparse_coo().coalesce()
    return [np.array(value.shape), entries.indices(), entries.values()]


def _copied(part: Any) -> Any:
    if isinstance(part, np.ndarray):
        return part.copy()
    return part.detach().clone() if hasattr(part, "equal") else part


def _same(copies: list[Any], parts: list[Any]) -> bool:
    def equal(old: Any, new: Any) -> bool:
        if hasattr(old, "equal") and hasattr(new, "equal"):
            return (old.dtype, old.device) == (new.dtype, new.device) and old.equal(new)
        return np.array_equal(old, new) if isinstance(old, np.ndarray) else old is new

    return len(copies) == len(parts) and all(map(equal, copies, parts))
