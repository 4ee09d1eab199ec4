"""A folder of tables, as CSV or Parquet: nodes, edges and perhaps features, or those of an axkit.toml."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from axkit.data.description import FILE_NAME, Description
from axkit.data.readers.feature_lists import read_feature_lists
from axkit.data.tables.assembly import FEATURE_COLUMNS, Nodes, read_features
from axkit.data.tables.described import described_arguments, usual_arguments
from axkit.data.tables.frames import open_table
from axkit.errors import InputError, some

_TABLES = (".csv", ".tsv", ".parquet")


def read(mark: Path, directed: bool | None) -> dict[str, Any]:
    """The graph in the folder of this description, or of this table of nodes."""
    folder = mark.parent
    if mark.name.lower() == FILE_NAME:
        given = Description.read(mark)
        nodes, edges = (
            partial(open_table, folder / str(name)) for name in (given.nodes_file, given.edges_file)
        )
        return described_arguments(nodes, edges, given, directed)
    edges_file = (
        _find(folder, "edges", _TABLES)
        or _find(folder, "edges", (".txt",))
        or _find(folder, "relationships", _TABLES)  # as Neo4j calls them
    )
    if edges_file is None:
        raise InputError("no such file; it lists the edges as source,target", folder / "edges.csv")
    features_file = _find(folder, "features", (*_TABLES, ".json"))
    return usual_arguments(
        partial(open_table, mark),
        partial(open_table, edges_file),
        None if features_file is None else partial(_listed, features_file),
        Description(nodes_file=mark.name, edges_file=edges_file.name),
        directed,
    )


def _listed(path: Path, nodes: Nodes) -> Any:
    if path.suffix.lower() == ".json":
        return read_feature_lists(path, nodes)
    return read_features(open_table(path, *FEATURE_COLUMNS), nodes)


def _find(folder: Path, stem: str, suffixes: Sequence[str]) -> Path | None:
    found = sorted(file for file in folder.iterdir() if file.name.lower() in [stem + end for end in suffixes])
    if len(found) > 1:
        raise InputError(f"keep only one of {some(file.name for file in found)}", folder)
    if not found and ".parquet" in suffixes and any((folder / stem).glob("**/*.parquet")):
        return folder / stem
    return found[0] if found else None
