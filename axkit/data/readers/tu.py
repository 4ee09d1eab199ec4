"""The TU layout (Morris et al. 2020): NAME_A.txt, NAME_graph_indicator.txt and optional files beside them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from axkit.data.collection_parts import (
    coded_labels,
    constant_feature,
    entry_values,
    listed_edges,
    type_features,
)
from axkit.data.legends import legends_of
from axkit.data.limits import LIMITS, check_size
from axkit.data.readers.matrices import Matrix
from axkit.errors import InputError

_MOST_EDGE_LABELS = 64


def read(edge_file: Path, directed: bool | None, *, attributes: bool = False) -> dict[str, Any]:
    """The collection of this _A.txt file. Graphs keep their ids, which count from 1.

    Node labels become one-hot features. Node attributes are read if asked for, or if there are no labels,
    and come first, as in PyG.
    """
    prefix = edge_file.name[: -len("A.txt")]

    def beside(part: str) -> Path:
        return edge_file.with_name(f"{prefix}{part}.txt")

    legends = legends_of(edge_file.parent, prefix)
    indicator = Matrix(beside("graph_indicator"), 1)
    check_size(n_nodes := len(indicator.values), "nodes", indicator.path)
    if not n_nodes:
        raise InputError("the file lists no nodes", indicator.path)
    graph_of = indicator.within(1, min(2 * n_nodes, LIMITS["nodes"]), "a graph's id")[:, 0] - 1
    sizes = np.bincount(graph_of)
    arguments: dict[str, Any] = {"sizes": sizes, "graph_ids": range(1, len(sizes) + 1)}
    if beside("graph_labels").exists():
        labels = Matrix(beside("graph_labels"), 1).expect_rows(len(sizes), f"graph in {indicator.path.name}")
        arguments |= coded_labels(labels.values[:, 0], legends.get("class", {}))

    edges = Matrix(edge_file, 2)
    sources, targets = edges.within(1, n_nodes, "a node's number").T - 1
    if len(across := np.flatnonzero(graph_of[sources] != graph_of[targets])):
        first, second = graph_of[edges.values[across[0]] - 1] + 1
        raise edges.error(
            f"this edge joins graph {first} to graph {second}, by {indicator.path.name}", across[0]
        )

    each, nodes = f"node in {indicator.path.name}", {}
    if beside("node_labels").exists():
        types = Matrix(beside("node_labels")).expect_rows(n_nodes, each).values
        nodes = (
            type_features(types[:, 0], legends.get("node", {})) if types.shape[1] == 1 else _one_hot(types)
        )
    if attributes or (not nodes and beside("node_attributes").exists()):
        numbers = Matrix(beside("node_attributes"), whole=False).expect_rows(n_nodes, each).values
        nodes = _with_attributes(nodes, numbers)
    nodes = nodes or constant_feature(n_nodes)

    order = np.argsort(graph_of, kind="stable")  # the files need not list one graph after another
    row = np.argsort(order)
    arguments |= listed_edges(row[sources], row[targets], n_nodes, directed=directed)
    with suppress(InputError):  # few models read them, and those say if there are none
        codes = Matrix(beside("edge_labels"), 1).expect_rows(len(sources), "edge").values
        if len(codes) and np.ptp(codes) < _MOST_EDGE_LABELS:
            one_hot = codes == np.arange(codes.min(), codes.max() + 1)
            arguments["edge_features"] = entry_values(
                arguments["adjacency"], row[sources], row[targets], one_hot
            )
    return arguments | nodes | {"features": nodes["features"][order]}


def _one_hot(types: Any) -> dict[str, Any]:
    """Several columns of node labels, side by side as in PyG."""
    parts = [type_features(column, {}) for column in types.T]
    return {
        "features": sparse.hstack([part["features"] for part in parts], format="csr"),
        "feature_names": [
            f"label{at}={name}" for at, part in enumerate(parts, 1) for name in part["feature_names"]
        ],
    }


def _with_attributes(nodes: dict[str, Any], numbers: Any) -> dict[str, Any]:
    blocks = [nodes["features"]] if nodes else []
    names = [f"attribute{column + 1}" for column in range(numbers.shape[1])]
    return nodes | {
        "features": sparse.hstack([sparse.csr_array(numbers), *blocks], format="csr"),
        "feature_names": [*names, *nodes.get("feature_names", [])],
    }
