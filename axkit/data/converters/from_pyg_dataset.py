"""The parts of a collection, from a PyG data set. Only its attributes are used, so torch is not imported."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.atoms import ATOM_CODES, atom_features
from axkit.data.collection_parts import constant_feature, entry_values, offsets_of, task_labels
from axkit.data.converters.from_pyg import as_array, chosen_weight, pyg_weights
from axkit.data.dataset import numbered
from axkit.data.legends import legends_of
from axkit.errors import InputError, placed


def arguments_of(dataset: Any, task: int | None, weight: str | None) -> dict[str, Any]:
    """The arguments of GraphCollection. Edges keep direction and weight, and duplicates add up."""
    graphs = list(dataset) if hasattr(dataset, "__getitem__") and not hasattr(dataset, "keys") else []
    if not graphs or not all(hasattr(graph, "edge_index") for graph in graphs):
        raise InputError(f"expected a PyG data set or a list of Data, got {dataset!r:.60}")
    name = str(getattr(dataset, "name", "the collection"))
    sizes = np.array([graph.num_nodes or 0 for graph in graphs])
    arguments: dict[str, Any] = _edges(graphs, offsets_of(sizes), weight) | {"sizes": sizes, "name": name}
    arguments |= _features(graphs, int(sizes.sum()), from_ogb=name.startswith("ogbg-mol"))
    if getattr(dataset, "num_node_labels", 0) == arguments["features"].shape[1] and not dataset.transform:
        legend = legends_of(Path(dataset.raw_dir), f"{name}_").get("node", {})  # of a TUDataset
        if len(legend) == dataset.num_node_labels:
            arguments["type_captions"] = [legend[code] for code in sorted(legend)]
    if labels := _labels(graphs, task):
        arguments |= labels
    # A slice of an OGB data set still hands out the split of the whole.
    if hasattr(dataset, "get_idx_split") and getattr(dataset, "_indices", None) is None:
        parts = dataset.get_idx_split()
        arguments["split"] = [as_array(parts[part]) for part in ("train", "valid", "test")]
    return arguments


def weight_attribute(graphs: list[Any], weight: str | None = "auto") -> str | None:
    """The attribute that holds these graphs' edge weights. An edge_attr of integers holds codes."""
    # The largest graph decides: with one edge, a molecule's own `weight` would pass for that of the edge.
    weighted = [graph for graph in graphs if graph.edge_weight is not None]
    name = chosen_weight(largest := max(weighted or graphs, key=lambda graph: graph.num_edges), weight)
    coded = (weight, name) == ("auto", "edge_attr") and as_array(largest.edge_attr).dtype.kind in "iu"
    return None if coded else name


def _edges(graphs: list[Any], offsets: Ints, weight: str | None) -> dict[str, Any]:
    name, ends, values = weight_attribute(graphs, weight), [], []
    for index, graph in enumerate(graphs):
        if graph.edge_index is None and "adj_t" in graph:
            raise InputError(f"graph {index} needs an edge_index, not an adj_t; leave out ToSparseTensor")
        edges = np.empty((2, 0), int) if graph.edge_index is None else as_array(graph.edge_index)
        size = offsets[index + 1] - offsets[index]
        if edges.ndim != 2 or len(edges) != 2 or np.any((edges < 0) | (edges >= size)):
            raise InputError(f"edge_index of graph {index} must be 2 x edges indices of its {size:,} nodes")
        ends.append(edges + offsets[index])
        with placed(f"graph {index}"):
            unweighted = weight == "auto" and getattr(graph, name or "", None) is None
            values.append(pyg_weights(graph, None if unweighted else name, edges.shape[1]))
    listed = np.hstack(ends)
    adjacency = sparse.csr_array((np.concatenate(values), tuple(listed)), shape=(offsets[-1],) * 2)
    blocks = [as_array(graph.edge_attr) for graph in graphs if graph.edge_attr is not None]
    blocks = [block.reshape(len(block), -1) for block in blocks if block.size]
    whole = len({block.shape[1] for block in blocks}) == 1 and sum(map(len, blocks)) == listed.shape[1]
    rows = entry_values(adjacency, listed[0], listed[1], np.concatenate(blocks)) if whole else None
    chosen = name if weight == "auto" and any(np.any(own != 1) for own in values) else None
    return {"adjacency": adjacency, "listed_edges": listed.T, "weights_from": chosen, "edge_features": rows}


def _features(graphs: list[Any], n_nodes: int, *, from_ogb: bool) -> dict[str, Any]:
    blocks = [as_array(graph.x) for graph in graphs if graph.x is not None and len(graph.x)]
    blocks = [block.reshape(len(block), -1) for block in blocks if block.size]
    if not blocks:
        return constant_feature(n_nodes)
    if len({block.shape[1] for block in blocks}) > 1 or sum(map(len, blocks)) != n_nodes:
        raise InputError("x must have a row for each node, and the same columns in every graph")
    x = np.concatenate(blocks)
    if x.dtype.kind == "i" and x.shape[1] == ATOM_CODES and (from_ogb or "smiles" in graphs[0]):
        return atom_features(x, "OGB" if from_ogb else "MoleculeNet")
    return {"features": x}


def _labels(graphs: list[Any], task: int | None) -> dict[str, Any]:
    rows = {index: as_array(graph.y).ravel() for index, graph in enumerate(graphs) if graph.y is not None}
    if not rows:
        return {}
    if len(widths := {len(row) for row in rows.values()}) > 1 or not (width := widths.pop()):
        raise InputError("y must hold one label for each task, and not one for each node")
    table = np.full((len(graphs), width), np.nan)
    table[list(rows)] = list(rows.values())
    return task_labels(table, numbered(width), task)
