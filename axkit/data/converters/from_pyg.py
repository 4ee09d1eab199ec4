"""A graph from a PyG Data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.data.converters.weights import note_unused, summed
from axkit.data.splits import as_indices
from axkit.errors import InputError

_NO_WEIGHTS = ("mask", "label", "type", "time", "_id")  # how such attributes of a PyG Data end


def pyg_arguments(data: Any, weight: str | None) -> dict[str, Any]:
    """See Graph.from_pyg."""
    edges = getattr(data, "edge_index", None)
    edges = getattr(data, "adj_t", None) if edges is None else edges
    for name, value in (("x", getattr(data, "x", None)), ("edge_index", edges)):
        if value is None:
            raise InputError(
                f"expected a PyG Data with x and edge_index; this {type(data).__name__} has no {name}"
            )
    features = _matrix(data.x)
    n_nodes = features.shape[0]
    layout = str(getattr(edges, "layout", ""))
    listed = "strided" in layout
    form = "torch_sparse" if hasattr(edges, "to_scipy") else "torch.sparse" if "sparse" in layout else None
    return {
        "adjacency": _pyg_adjacency(data, edges, weight, n_nodes),
        "listed_edges": as_array(edges).T if listed else None,
        "edges_from": "edge_index" if listed else form,
        "weights_from": _telling_weights(data) if listed and weight == "auto" else None,
        "features": features,
        "labels": _pyg_labels(getattr(data, "y", None), n_nodes),
        "split": _pyg_split(data, n_nodes),
    }


def weight_name(data: Any, weight: str | None = "auto") -> str | None:
    """The attribute of a PyG Data that holds its edge weights, or None. See Graph.from_pyg."""
    if weight is not None and not isinstance(weight, str):
        raise InputError(
            f"weight must name an attribute of the data, or be None; got {type(weight).__name__}"
        )
    if weight != "auto":
        return weight
    if getattr(data, "edge_weight", None) is not None:
        return "edge_weight"
    n_edges = _edge_count(data)
    found = [name for name in ("weight", "edge_attr") if _is_per_edge(getattr(data, name, None), n_edges)]
    if len(found) > 1:
        raise InputError(
            "both weight and edge_attr hold a number for each edge; "
            "choose with weight='weight', weight='edge_attr' or weight=None"
        )
    return found[0] if found else None


def chosen_weight(data: Any, weight: str | None) -> str | None:
    """`weight_name`, with a warning if it finds nothing though the edges hold other numbers."""
    name, n_edges = weight_name(data, weight), _edge_count(data)
    if weight and not name and hasattr(data, "to_dict") and n_edges not in (1, data.num_nodes):
        numbers = [key for key, value in data.to_dict().items() if _is_per_edge(value, n_edges)]
        note_unused([key for key in numbers if key != "y" and not key.endswith(_NO_WEIGHTS)])
    return name


def _telling_weights(data: Any) -> str | None:
    name = weight_name(data)
    return name if name and np.any(as_array(getattr(data, name)) != 1) else None


def _edge_count(data: Any) -> int:
    edges = getattr(data, "edge_index", None)
    return 0 if edges is None else np.shape(edges)[-1]


def _is_per_edge(value: Any, n_edges: int) -> bool:
    return n_edges > 0 and getattr(value, "shape", None) in ((n_edges,), (n_edges, 1))


def pyg_weights(data: Any, name: str | None, n_edges: int) -> Floats:
    """The edge weights in this attribute; ones for None."""
    if name is None or not n_edges:
        return np.ones(n_edges)
    if (given := getattr(data, name, None)) is None:
        raise InputError(f"the data have no attribute {name!r} to take edge weights from")
    weights = frozen_floats(as_array(given), name).ravel()
    if len(weights) != n_edges:
        raise InputError(f"expected {n_edges:,} edge weights in {name}, one per edge, got {len(weights):,}")
    return weights


def _pyg_adjacency(data: Any, edges: Any, weight: str | None, n_nodes: int) -> Any:
    """From an edge_index and its weights, or from a sparse matrix, which PyG holds transposed."""
    ends = edges.to_scipy("coo") if hasattr(edges, "to_scipy") else _matrix(edges)  # torch_sparse, or torch
    if sparse.issparse(ends):
        return ends.T
    if ends.ndim != 2 or len(ends) != 2:
        raise InputError(f"edge_index must have the shape (2, edges), got {ends.shape}")
    ends = as_indices(ends.ravel(), n_nodes, "node").reshape(2, -1)
    weights = pyg_weights(data, chosen_weight(data, weight), ends.shape[1])
    kept = ends[0] != ends[1]
    loops = np.flatnonzero(~kept)[::-1]
    kept[loops[np.unique(ends[0, loops], return_index=True)[1]]] = True  # the last loop at each node
    return summed(ends[:, kept], weights[kept], n_nodes)


def as_array(tensor: Any) -> NDArray[Any]:
    """A tensor, wherever it lies, as an array."""
    if not hasattr(tensor, "detach"):
        return np.asarray(tensor)
    tensor = tensor.detach().cpu()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()  # NumPy has no bfloat16


def _matrix(tensor: Any) -> Any:
    if "sparse" in str(getattr(tensor, "layout", "")):
        entries = tensor.detach().to_sparse_coo().coalesce()
        return sparse.coo_array(
            (as_array(entries.values()), tuple(as_array(entries.indices()))), tuple(tensor.shape)
        )
    return tensor if sparse.issparse(tensor) else np.atleast_1d(as_array(tensor))


def _pyg_labels(y: Any, n_nodes: int) -> Ints | None:
    """One class per node, or None where y is something else, such as a regression target."""
    if y is None or (labels := as_array(y)).shape not in ((n_nodes,), (n_nodes, 1)):
        return None
    labels = np.where(labels >= 0, labels, -1).ravel()  # NaN and -100 also mean no label
    return labels if np.all(labels == np.floor(labels)) else None


def _pyg_split(data: Any, n_nodes: int) -> list[Any] | None:
    """The first split of the masks. A node in several goes to training, or else to testing."""
    part = np.full(n_nodes, -1)
    for number, name in ((1, "val_mask"), (2, "test_mask"), (0, "train_mask")):
        if (given := getattr(data, name, None)) is not None:
            mask = as_array(given)
            mask = mask[:, 0] if mask.ndim == 2 else mask
            is_mask = mask.shape == (n_nodes,) and mask.dtype in (bool, np.uint8)  # as torch indexes
            part[as_indices(mask.astype(bool) if is_mask else mask, n_nodes, "node")] = number
    return [part == number for number in range(3)] if np.any(part >= 0) else None
