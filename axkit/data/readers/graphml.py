"""A GraphML file, read by NetworkX. The attributes of its nodes and edges are the columns of two tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from axkit.data.description import Description
from axkit.data.limits import checked_file
from axkit.data.tables.cells import Table, text_array
from axkit.data.tables.described import Opener, usual_arguments
from axkit.errors import InputError

_LAYOUT = ("x", "y", "z", "r", "g", "b", "size")  # where and how Gephi draws a node


def read(path: Path, directed: bool | None) -> dict[str, Any]:
    """The graph in this file, directed if the file says so."""
    try:
        import networkx
    except ImportError as error:
        raise InputError("reading GraphML needs NetworkX: pip install networkx", path) from error
    try:
        graph = networkx.read_graphml(checked_file(path))
    except (ParseError, networkx.NetworkXError, KeyError, ValueError, OSError) as error:
        raise InputError(f"not a whole GraphML file ({error})", path) from error
    usual, way = graph.graph, "directed" if graph.is_directed() else "undirected"
    drawn = all({"x", "y", "r", "g", "b"} <= own.keys() for own in graph.nodes.values())
    nodes = (
        {key: value for key, value in (usual["node_default"] | own).items() if not (drawn and key in _LAYOUT)}
        | {"id": node}
        for node, own in graph.nodes.items()
    )
    edges = [usual["edge_default"] | own | {"source": s, "target": t} for s, t, own in graph.edges(data=True)]
    weight = {"weight": 1} if any("weight" in edge for edge in edges) else {}
    return usual_arguments(
        _opener(f"{path}, nodes", ["id"], nodes),
        _opener(
            f"{path}, edges",
            ["source", "target", "direction"],
            (weight | e | {"direction": way} for e in edges),
        ),
        None,
        Description(),
        directed,
    )


def _opener(source: str, first: list[str], records: Iterable[dict[str, Any]]) -> Opener:
    rows = list(records)
    header = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
    cells = [text_array(row.get(key) for row in rows) for key in header]
    return lambda *names, **_: Table(source, header, cells, *names, wide=True)
