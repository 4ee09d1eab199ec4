"""The layout of MUSAE's Twitch networks: NAME_target.csv, NAME_edges.csv, NAME_features.json."""

from pathlib import Path
from typing import Any

from axkit.data.readers.feature_lists import read_feature_lists
from axkit.data.tables.assembly import EDGE_COLUMNS, read_edges, read_nodes
from axkit.data.tables.csv_files import read_table

_LABELS = ("label", "target", "mature")
_TWITCH_COLUMNS = {"days", "mature", "views", "partner", "new_id"}
_TWITCH_FEATURES = 3170  # in all regions, though some do not use the last


def read(target_file: Path, directed: bool | None) -> dict[str, Any]:
    """The graph that this table of nodes belongs to. Its other columns are not features."""
    prefix = target_file.name[: -len("target.csv")]
    table = read_table(target_file, ["id"], ["new_id", "split", *_LABELS], wide=True)
    columns = table.columns
    if (label := next((name for name in _LABELS if name in columns), None)) is None:
        raise table.error("found no column of labels; name it 'label'")
    # Twitch's `id` is the account; edges and features go by `new_id`.
    columns |= {"id": columns.get("new_id", columns["id"]), "label": columns[label]}
    is_twitch = set(table.header) >= _TWITCH_COLUMNS
    nodes = read_nodes(table)
    nodes.add_features(
        *read_feature_lists(
            target_file.with_name(prefix + "features.json"), nodes, _TWITCH_FEATURES * is_twitch
        )
    )
    edges = read_table(target_file.with_name(prefix + "edges.csv"), *EDGE_COLUMNS)
    return nodes.arguments(read_edges(edges, nodes, directed=directed))
