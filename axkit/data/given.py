"""What users pass where a graph is expected: axkit's own data, or PyG's."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from axkit.data.collection import GraphCollection
from axkit.data.graph import Graph

# By the id of a Data or data set, for as long as that lives, and by the class that it became.
_converted: dict[tuple[int, str], tuple[dict[Any, list[Any]], Any]] = {}


def as_graph(given: Any, noun: str = "node") -> Any:
    """A PyG Data as a Graph, and a PyG data set as a GraphCollection. Anything else is left as it is.

    With the `noun` "graph", a single Data or a Batch is a collection too. Each is converted again only once
    it has changed. Its values are compared, as a tensor does not count every change, and a proof about what
    it held before would be wrong.
    """
    if not (graphs := [given] if noun == "node" and _is_data(given) else listed_graphs(given)):
        return given
    if noun == "node" and len(graphs) == 1 and not isinstance(given, list | tuple):
        (data,) = graphs
        held = {name: _parts(value) for name, value in data.to_dict().items()}
        return _once(data, held, Graph, lambda: Graph.from_pyg(data))
    values = {
        (number, name): [value]
        for number, graph in enumerate(graphs)
        for name, value in graph.to_dict().items()
        if hasattr(value, "shape")
    }
    held = values | {"sizes": [np.array([graph.num_nodes or 0 for graph in graphs])]}
    owner = graphs[0] if isinstance(given, list | tuple) else given
    return _once(
        owner, held, GraphCollection, lambda: GraphCollection.from_pyg(graphs if _is_data(given) else given)
    )


def listed_graphs(given: Any) -> list[Any] | None:
    """Each Data of a PyG data set, list or Batch, or a single one; None for anything else."""
    if _is_data(given):
        return given.to_data_list() if hasattr(given, "_slice_dict") else [given]
    is_set = hasattr(given, "index_select") and hasattr(type(given), "num_node_features")
    graphs = list(given) if is_set or isinstance(given, list | tuple) else []
    return graphs if graphs and all(map(_is_data, graphs)) else None


def _once(owner: Any, held: dict[Any, list[Any]], kind: type, convert: Callable[[], Any]) -> Any:
    seen, result = _converted.get(key := (id(owner), kind.__name__), ({}, None))
    if result is None or seen.keys() != held.keys() or not all(_same(seen[n], held[n]) for n in held):
        copies, new = {name: list(map(_copied, parts)) for name, parts in held.items()}, convert()
        if result is None:
            weakref.finalize(owner, _converted.pop, key, None)
        _converted[key] = copies, (result := new)
    return result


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
