"""A graph from DataFrames."""

from typing import Any

from axkit.data.tables import assembly
from axkit.data.tables.frames import frame_table
from axkit.errors import InputError


def pandas_arguments(nodes: Any, edges: Any, features: Any, directed: bool | None) -> dict[str, Any]:
    """See Graph.from_pandas."""
    assembly.check_direction(directed)
    known = assembly.read_nodes(frame_table(nodes, "nodes", *assembly.NODE_COLUMNS, wide=True))
    if features is not None:
        table = frame_table(features, "features", *assembly.FEATURE_COLUMNS)
        known.add_features(*assembly.read_features(table, known))
    elif not known.feature_names:
        raise InputError("no features; add a column for each, or pass a table of node, feature", "nodes")
    table = frame_table(edges, "edges", *assembly.EDGE_COLUMNS)
    return known.arguments(assembly.read_edges(table, known, directed=directed))
