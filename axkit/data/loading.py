"""Recognising the layout of a data set on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from axkit.data.collection import GraphCollection
from axkit.data.graph import Graph
from axkit.data.readers import folder, graph_lists, linqs, musae, npz, ogb, planetoid, tu
from axkit.data.readers.zips import unzipped
from axkit.errors import InputError, some
from axkit.files import PathLike, naming

#: The import graph of Python's standard library, as a CSV folder.
DEMO_DATA = Path(__file__).with_name("stdlib")


class _Layout(NamedTuple):
    told: str
    marks: tuple[str, ...]  # patterns for the one file that marks the layout
    read: Callable[..., dict]  # from that file, `directed` and its options, the arguments of `makes`
    makes: type = Graph
    options: tuple[str, ...] = ()


# The first layout that matches wins.
_LAYOUTS = (
    _Layout(
        "nodes.csv and edges.csv (or .parquet)", ("nodes.csv", "nodes.tsv", "nodes.parquet"), folder.read
    ),
    _Layout("Planetoid's ind.* files", ("ind.*.graph",), planetoid.read),
    _Layout("LINQS .content and .cites files", ("*.content",), linqs.read),
    _Layout("MUSAE's *_target.csv, *_edges.csv and *_features.json", ("*_target.csv",), musae.read),
    _Layout("TU's *_A.txt and its companions", ("*_a.txt",), tu.read, GraphCollection, ("attributes",)),
    _Layout("OGB's molecule files", ("num-node-list.csv.gz",), ogb.read, GraphCollection, ("task",)),
    _Layout("an .npz file", ("*.npz",), npz.read),
)
_GRAPH_LIST = _Layout("DGCNN's NAME/NAME.txt", (), graph_lists.read, GraphCollection)


def load_graph(
    path: PathLike, *, directed: bool | None = None, task: str | int | None = None, attributes: bool = False
) -> Any:
    """Read a `Graph` or a `GraphCollection`, from a folder or a .zip file of one.

    A graph is a folder of CSV or Parquet tables, Planetoid, LINQS or MUSAE files, or an .npz file. A
    collection is a TU folder, an OGB molecule folder, or NAME/NAME.txt in DGCNN's layout. The files may be in
    a subfolder ``raw``. Reading never runs code from a file.

    Parameters
    ----------
    directed : whether edges run one way. By default they do where a table's Type column says so. Otherwise
        they run both ways, and an edge listed in both directions is one edge.
    task : the name or number of one of an OGB folder's tasks; the path may also end in ``#TASK``
    attributes : add a TU folder's numeric node attributes to its one-hot node labels
    """
    with naming(path):
        place = Path(path).expanduser()
        if task is None and "#" in place.name and not place.exists():
            name, _, task = place.name.partition("#")
            place = place.parent / name
        options = {"task": task} if task is not None else {}
        with unzipped(place) as unpacked:
            layout, mark = _recognise(unpacked)
            options |= {"attributes": True} if attributes else {}
            if unknown := [name for name in options if name not in layout.options]:
                raise InputError(f"{unknown[0]} does not apply to {layout.told}", path)
            arguments = layout.read(mark, directed, **options)
    try:
        return layout.makes(**arguments, name=str(path))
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
    if (listed := path / f"{path.name}.txt").is_file():
        return _GRAPH_LIST, listed
    expected = "; ".join(layout.told for layout in (*_LAYOUTS, _GRAPH_LIST))
    if not listings:
        raise InputError(f"not a graph by itself; name a folder that holds one of: {expected}", path)
    held = some((file.name for file in listings[0]), 5) or "nothing"
    raise InputError(f"found no graph among {held}; expected one of: {expected}", path)
