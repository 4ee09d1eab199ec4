"""Recognising the layout of a data set on disk."""

from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from axkit.data.collection import GraphCollection
from axkit.data.description import FILE_NAME, Description
from axkit.data.entries import check_direction
from axkit.data.graph import Graph
from axkit.data.readers.zips import unzipped
from axkit.errors import InputError, placed, some
from axkit.files import PathLike, as_path, naming, same_file

#: The import graph of Python's standard library, as a CSV folder.
DEMO_DATA = Path(__file__).with_name("stdlib")


class _Layout(NamedTuple):
    told: str
    marks: tuple[str, ...]  # patterns for the one file that marks the layout
    reader: str  # its `read` takes that file, `directed` and its options, and gives the arguments of `makes`
    parts: tuple[str, ...] = ()  # patterns for all files that it reads, from the folder of that one
    makes: type = Graph
    options: tuple[str, ...] = ()


def _each(stems: str, ends: str) -> tuple[str, ...]:
    return tuple(stem + end for stem in stems.split() for end in ends.split())


# The first layout that matches wins.
_LAYOUTS = (
    _Layout("your own tables with an axkit.toml, which `axkit init` drafts", (FILE_NAME,), "folder"),
    _Layout(
        "nodes.csv and edges.csv (or .parquet)",
        _each("nodes", ".csv .tsv .parquet"),
        "folder",
        (
            *_each("nodes edges relationships features", ".csv .tsv .parquet .parquet/* /*"),
            "features.json",
            "edges.txt",
        ),
    ),
    _Layout(
        "Planetoid's ind.* files",
        ("ind.*.graph",),
        "planetoid",
        _each("ind.*.", "graph x y tx ty allx ally test.index"),
    ),
    _Layout("LINQS .content and .cites files", ("*.content",), "linqs", ("*.content", "*.cites")),
    _Layout(
        "MUSAE's *_target.csv, *_edges.csv and *_features.json",
        ("*_target.csv",),
        "musae",
        _each("*_", "target.csv edges.csv features.json"),
    ),
    _Layout(
        "TU's *_A.txt and its companions",
        ("*_a.txt",),
        "tu",
        _each("*_a *_graph_indicator *_labels *_attributes *_label_readme readme", ".txt"),
        GraphCollection,
        ("attributes",),
    ),
    _Layout(
        "OGB's molecule files",
        ("num-node-list.csv.gz",),
        "ogb",
        _each("* ../mapping/* ../split/scaffold/*", ".csv.gz"),
        GraphCollection,
        ("task",),
    ),
    _Layout("an .npz file", ("*.npz",), "npz"),
    _Layout("a .graphml file", ("*.graphml",), "graphml"),
    _Layout("", ("nodes",), "folder", _each("nodes edges features", "/*")),  # folders, as Spark writes them
)
_GRAPH_LIST = _Layout("DGCNN's NAME/NAME.txt", (), "graph_lists", makes=GraphCollection)


def load_graph(
    path: PathLike, *, directed: bool | None = None, task: str | int | None = None, attributes: bool = False
) -> Any:
    """Read a `Graph` or a `GraphCollection`, from a folder or a .zip file of one.

    A graph is a folder of CSV or Parquet tables, perhaps with an axkit.toml; Planetoid, LINQS or MUSAE files;
    or an .npz or .graphml file. A collection is a TU folder, an OGB molecule folder, or NAME/NAME.txt in
    DGCNN's layout. The files may be in a subfolder ``raw``. Reading never runs code from a file.

    Parameters
    ----------
    directed : whether edges run one way. By default they do where axkit.toml or a table's Type column says
        so. Otherwise they run both ways, and an edge listed in both directions is one edge.
    task : the name or number of one of an OGB folder's tasks; the path may also end in ``#TASK``
    attributes : put a TU folder's numeric node attributes before its one-hot node labels

    Notes
    -----
    Tables may be separated by commas, semicolons, tabs or bars, and an edge list also by spaces. Its columns
    may be named from,to or src,dst or node_1,node_2, or as by Neo4j, whose edges are directed; it may lack a
    header, and start with # or % comments. A column ``type`` or ``directed`` may mix both kinds of edge, and
    ``directed=True`` then spares the undirected ones. A features.json may list each node's features, as
    ``{"ann": ["tea", "jam"]}`` or ``{"ann": [0, 7]}``.

    - Numbers may have decimal commas, or one currency or percent sign throughout a column (12% is 12), or be
      TRUE and FALSE. An ambiguous 1.234 is refused. In a column of only 1 or TRUE, an empty cell is 0.
      NA, N/A, #N/A, NaN, NaT, null, none, -, . and ? are gaps. A column's kind is that of most of its
      different values, so one 5O among numbers is refused.
    - Dates are ISO 8601, 31/01/2020, 1/31/20 or 31 Jan 2020, perhaps with a time; with a zone they are UTC.
    - The labels 1 and 1.0 are one class. ok and OK are refused as a likely slip; to keep both, pass
      `class_names` to `Graph`. A second label or split column is a feature, as is a numeric one with
      features on both sides.
    - Skipped with a warning are empty columns, repeated rows of nodes, free text, other columns of edges and
      features, and a label column of captions: ten or more values, and more than one for every two nodes.
    - A repeated feature of a node is refused, unless its values are all 1 or all 0. With ``repeats`` in
      axkit.toml, both directions of an undirected edge are one pair, unless every edge is listed both ways.

    Of the other layouts:

    - Planetoid keeps the public split. Unlike in PyG, CiteSeer's 15 missing nodes have no label.
    - Planetoid and npz lose their self loops. PyG also binarises npz features: use ``graph.binarized()``.
    - GraphML attributes are columns, except Gephi's positions and colours.
    - LINQS edges run from citing to cited, and unknown ids are skipped.
    - MUSAE's label is label, target or mature, and its id new_id or id. Twitch always has 3,170 features.
    - TU graph ids count from 1. Node labels become one-hot features, named by a list such as ``0 C`` under
      ``Node labels:`` in the readme; nodes with no labels or attributes get a constant. Unlike in PyG, a
      label that is neither used nor named gets no column, so DD has 82 features and not 89.
    - OGB graph ids count from 0, and the scaffold split is kept. An atom's nine codes become 174 Boolean
      features such as Cl and aromatic. Molecules without the task's label are not trained on or scored.
    """
    check_direction(directed)
    with naming(path):
        place, task = _located(path, task)
        options = {"task": task} if task is not None else {}
        with unzipped(place) as unpacked:
            layout, mark = _recognise(unpacked)
            options |= {"attributes": True} if attributes else {}
            if unknown := [name for name in options if name not in layout.options]:
                raise InputError(f"{unknown[0]} does not apply to {layout.told}", path)
            arguments = import_module(f"axkit.data.readers.{layout.reader}").read(mark, directed, **options)
    with placed(path):
        return layout.makes(**arguments, name=str(path))


def would_spoil(file: Path, path: PathLike) -> bool:
    """Whether writing this file, by whatever name or link, would change what `load_graph(path)` reads."""
    place = _located(path, None)[0]
    if same_file(file, place):
        return True
    try:
        layout, mark = _recognise(place)
    except (InputError, OSError):  # a .zip file, or nothing that can be read
        return False
    target = file.resolve()
    if mark.name.lower() == FILE_NAME:
        given = Description.read(mark)
        tables = [mark.parent / str(name) for name in (given.nodes_file, given.edges_file)]
        if any(same_file(file, table) or table.resolve() in target.parents for table in tables):
            return True
    for part in map(mark.parent.joinpath, layout.parts):
        if same_file(part.parent, target.parent) and fnmatchcase(target.name.lower(), part.name):
            return True
        members = (member for member in part.parent.glob("*") if fnmatchcase(member.name.lower(), part.name))
        if any(same_file(file, member) for member in members):
            return True
    try:
        return same_file(file, mark) or _recognise(place, target) != (layout, mark)
    except InputError:
        return True


def _located(path: PathLike, task: str | int | None) -> tuple[Path, str | int | None]:
    """The place on disk, and the task, which the path may give as ``#TASK``."""
    place = as_path(path).expanduser()
    if task is None and "#" in place.name and not place.exists():
        name, _, task = place.name.partition("#")
        place = place.parent / name
    return place, task


def _recognise(path: Path, planned: Path | None = None) -> tuple[_Layout, Path]:
    """The layout and the file that marks it, as they would be once the file `planned` exists."""

    def listing(place: Path) -> list[Path]:
        files = set(place.iterdir())
        if planned and same_file(planned.parent, place):
            files.add(place / planned.name)
        return sorted(file for file in files if not file.name.startswith("."))

    path.stat()  # a missing path gets the system's own words
    places = [place for place in (path, path / "raw") if place.is_dir()]
    listings = list(map(listing, places))
    for files in listings or [[path]]:
        for layout in _LAYOUTS:
            found = [file for file in files if any(map(Path(file.name.lower()).match, layout.marks))]
            if len(found) > 1:
                raise InputError(
                    f"holds several graphs; name one of {some(file.name for file in found)}", path
                )
            if found:
                return layout, found[0]
    if (listed := path / f"{path.absolute().name}.txt").is_file():
        return _GRAPH_LIST, listed
    expected = "; ".join(layout.told for layout in (*_LAYOUTS, _GRAPH_LIST) if layout.told)
    if not listings:
        raise InputError(f"not a graph by itself; name a folder that holds one of: {expected}", path)
    if listings[0] and all(each.is_dir() for each in listings[0]):
        raise InputError(f"holds only folders; name the one with the data, such as {min(listings[0])}", path)
    held = some((file.name for file in listings[0]), 5) or "nothing"
    raise InputError(f"found no graph among {held}; expected one of: {expected}", path)
