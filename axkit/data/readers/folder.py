"""A folder of tables: nodes, edges and perhaps features, each as CSV or Parquet."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from axkit.data.readers.feature_lists import read_feature_lists
from axkit.data.tables.assembly import (
    EDGE_COLUMNS,
    FEATURE_COLUMNS,
    NODE_COLUMNS,
    read_edges,
    read_features,
    read_nodes,
)
from axkit.data.tables.cells import Table
from axkit.data.tables.csv_files import read_table
from axkit.data.tables.frames import read_parquet
from axkit.errors import InputError, some

_TABLES = (".csv", ".tsv", ".parquet")


def read(nodes_file: Path, directed: bool | None) -> dict[str, Any]:
    """The graph in the folder of this table of nodes."""
    folder = nodes_file.parent
    if (edges_file := _find(folder, "edges", _TABLES)) is None:
        raise InputError("no such file; it lists the edges as source,target", folder / "edges.csv")
    nodes = read_nodes(_open(nodes_file, *NODE_COLUMNS, wide=True))
    if (features_file := _find(folder, "features", (*_TABLES, ".json"))) is None:
        if not nodes.feature_names:
            raise InputError(
                "no features; add a column for each, or a features.csv of node,feature", nodes_file
            )
    elif features_file.suffix.lower() == ".json":
        nodes.add_features(*read_feature_lists(features_file, nodes))
    else:
        nodes.add_features(*read_features(_open(features_file, *FEATURE_COLUMNS), nodes))
    return nodes.arguments(read_edges(_open(edges_file, *EDGE_COLUMNS), nodes, directed=directed))


def _find(folder: Path, stem: str, suffixes: Sequence[str]) -> Path | None:
    found = sorted(file for file in folder.iterdir() if file.name.lower() in [stem + end for end in suffixes])
    if len(found) > 1:
        raise InputError(f"keep only one of {some(file.name for file in found)}", folder)
    return found[0] if found else None


def _open(path: Path, required: Sequence[str], optional: Sequence[str], *, wide: bool = False) -> Table:
    reader = read_parquet if path.suffix.lower() == ".parquet" else read_table
    return reader(path, required, optional, wide=wide)
