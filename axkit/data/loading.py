"""Recognising the layout of a data set on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from axkit.data.graph import Graph
from axkit.data.readers import folder, linqs, musae, npz, planetoid
from axkit.errors import InputError, some
from axkit.files import PathLike, naming

#: The import graph of Python's standard library, as a CSV folder.
DEMO_DATA = Path(__file__).with_name("stdlib")


class _Layout(NamedTuple):
    told: str
    marks: tuple[str, ...]  # patterns for the one file that marks the layout
    read: Callable[[Path, bool], dict]  # from that file and `directed`, the arguments of Graph


# The first layout that matches wins.
_LAYOUTS = (
    _Layout(
        "nodes.csv and edges.csv (or .parquet)", ("nodes.csv", "nodes.tsv", "nodes.parquet"), folder.read
    ),
    _Layout("Planetoid's ind.* files", ("ind.*.graph",), planetoid.read),
    _Layout("LINQS .content and .cites files", ("*.content",), linqs.read),
    _Layout("MUSAE's *_target.csv, *_edges.csv and *_features.json", ("*_target.csv",), musae.read),
    _Layout("an .npz file", ("*.npz",), npz.read),
)


def load_graph(path: PathLike, *, directed: bool = False) -> Graph:
    """Read a graph: a folder of CSV or Parquet tables, Planetoid, LINQS or MUSAE files, or an .npz file.

    The files may be in a subfolder ``raw``. Unless `directed`, every edge runs both ways, and an edge that
    is listed in both directions is one edge. Reading never runs code from a file.
    """
    with naming(path):
        layout, mark = _recognise(Path(path).expanduser())
        arguments = layout.read(mark, directed)
    try:
        return Graph(**arguments, name=str(path))
    except InputError as error:
        raise InputError(str(error), path) from error


def _recognise(path: Path) -> tuple[_Layout, Path]:
    path.stat()  # a missing path gets the system's own words
    places = [place for place in (path, path / "raw") if place.is_dir()]
    listings = [sorted(file for file in place.iterdir() if not file.name.startswith(".")) for place in places]
    for files in listings or [[path]]:
        for layout in _LAYOUTS:
            found = [file for file in files if any(map(Path(file.name.lower()).match, layout.marks))]
            if len(found) > 1:
                raise InputError(
                    f"holds several graphs; name one of {some(file.name for file in found)}", path
                )
            if found:
                return layout, found[0]
    expected = "; ".join(layout.told for layout in _LAYOUTS)
    if not listings:
        raise InputError(f"not a graph by itself; name a folder that holds one of: {expected}", path)
    held = some((file.name for file in listings[0]), 5) or "nothing"
    raise InputError(f"found no graph among {held}; expected one of: {expected}", path)
