"""A graph from DataFrames."""

from functools import partial
from typing import Any

from axkit.data.description import Description
from axkit.data.entries import check_direction
from axkit.data.tables.assembly import FEATURE_COLUMNS, Nodes, read_features
from axkit.data.tables.described import described_arguments, usual_arguments
from axkit.data.tables.frames import frame_table
from axkit.errors import InputError


def pandas_arguments(
    nodes: Any, edges: Any, features: Any, directed: bool | None, choices: dict[str, Any]
) -> dict[str, Any]:
    """See Graph.from_pandas."""
    check_direction(directed)
    openers = partial(frame_table, nodes, "nodes"), partial(frame_table, edges, "edges")
    if choices := {name: choice for name, choice in choices.items() if choice is not None}:
        if features is not None:
            raise InputError(f"a table of features cannot go with {next(iter(choices))}=; rename the columns")
        return described_arguments(*openers, Description(**choices, directed=directed), None)
    listed = None if features is None else partial(_listed, features)
    return usual_arguments(*openers, listed, Description(), directed)


def _listed(frame: Any, nodes: Nodes) -> Any:
    return read_features(frame_table(frame, "features", *FEATURE_COLUMNS), nodes)
