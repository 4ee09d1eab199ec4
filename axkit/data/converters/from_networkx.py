"""A graph from NetworkX."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import frozen_floats
from axkit.data.converters.weights import note_unused, summed
from axkit.data.dataset import as_list
from axkit.data.tables import assembly
from axkit.data.tables.cells import Table, text_array
from axkit.errors import InputError, some


def networkx_arguments(
    graph: Any, features: str | Sequence[str] | None, label: str | None, weight: str | None
) -> dict[str, Any]:
    """See Graph.from_networkx."""
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"expected a NetworkX graph, got {type(graph).__name__}")
    present = list(dict.fromkeys(key for _, attributes in graph.nodes(data=True) for key in attributes))
    if features is None:
        features = [key for key in present if key not in (label, "split")]
    keys = [features] if isinstance(features, str) else as_list(features, "the names of node attributes")
    if missing := [key for key in (*keys, label) if key not in present and key not in (None, "label")]:
        raise InputError(
            f"no node has the attribute {some(missing)}; nodes have {some(present, 6) or 'none'}"
        )
    if not keys:
        raise InputError("the nodes have no attributes to use as features")

    header = ["id", "label", "split"]
    rows = (
        (node, attributes.get(label), None if "split" in keys else attributes.get("split"))
        for node, attributes in graph.nodes(data=True)
    )
    nodes = assembly.read_nodes(
        Table("nodes", header, list(map(text_array, zip(*rows, strict=True))), header)
    )
    if len(nodes.ids) < len(graph):
        raise InputError("two nodes have one id when written as text, as 1 and '1' do")
    for key in keys:
        nodes.add_features(*_attribute(graph, key))
    _check_weight(graph, weight)
    index = {node: position for position, node in enumerate(graph)}
    edges = [(index[s], index[t], data.get(weight, 1)) for s, t, data in graph.edges(data=True)]
    if not graph.is_directed():
        edges += [(t, s, w) for s, t, w in edges if s != t]
    ends = np.array([edge[:2] for edge in edges], int).reshape(-1, 2).T
    weights = frozen_floats([edge[2] for edge in edges], f"the edge attribute {weight!r}")
    return nodes.arguments({"adjacency": summed(ends, weights, len(index))})


def _check_weight(graph: Any, weight: str | None) -> None:
    """Numbers on the edges must not give way to ones unnoticed."""
    found = {key: value for *_, attributes in graph.edges(data=True) for key, value in attributes.items()}
    if weight is None or weight in list(found) or not graph.number_of_edges():
        return
    if weight != "weight":
        raise InputError(f"no edge has the attribute {weight!r}; edges have {some(found, 6) or 'none'}")
    note_unused([key for key, value in found.items() if isinstance(value, Real) and key != "id"])


def _attribute(graph: Any, key: str) -> tuple[sparse.csr_array, list[str]]:
    """The columns of a node attribute: one for a number, several for a vector, zeros where it is missing."""
    values = {}
    for row, (node, attributes) in enumerate(graph.nodes(data=True)):
        if key in attributes:
            try:
                values[row] = np.asarray(attributes[key], dtype=np.float64)
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"attribute {key!r} of node {node!r} is {attributes[key]!r:.40}, not a number; "
                    "choose attributes with features= and label="
                ) from error
    shapes = {value.shape for value in values.values()}
    if len(shapes) != 1 or len(shape := shapes.pop()) > 1:
        raise InputError(f"attribute {key!r} must be a number at every node, or a vector of one length")
    names = [f"{key}[{position}]" for position in range(shape[0])] if shape else [str(key)]
    given = sparse.coo_array(np.reshape(list(values.values()), (len(values), len(names))))
    rows = np.array(list(values))[given.row]
    return sparse.csr_array((given.data, (rows, given.col)), shape=(len(graph), len(names))), names
