"""The parts of a graph, from tables of nodes, edges and feature values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.entries import Entries
from axkit.data.labels import class_of_labels, plain_word
from axkit.data.limits import check_size
from axkit.data.tables.cells import Table, distinct
from axkit.data.tables.numerals import Numerals
from axkit.errors import placed, some, warn
from axkit.text import counted

# The required and the optional columns of each table.
NODE_COLUMNS = (("id",), ("label", "split"))
EDGE_COLUMNS = (("source", "target"), ("weight",))
FEATURE_COLUMNS = (("node", "feature"), ("value",))

PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2, "": -1}
_FEWEST_CAPTIONS = 10
INDEX_NAMES = ("", "unnamed: 0")  # of the first column, as pandas and R write it
_DIRECTION_COLUMNS = ("type", "directed", "direction")  # Gephi writes Type, and Cytoscape directed
_UNSAID, _ONE_WAY, _BOTH_WAYS, _OTHER = range(4)
_WAYS = {"": _UNSAID, "directed": _ONE_WAY, "undirected": _BOTH_WAYS, "mutual": _BOTH_WAYS}
_YES_OR_NO = dict.fromkeys(("true", "yes", "1"), _ONE_WAY) | dict.fromkeys(("false", "no", "0"), _BOTH_WAYS)
_WHOLE = re.compile(r"-?[0-9]{1,18}")


def in_order(names: Iterable[str]) -> list[str]:
    """Names in an order that the order of rows cannot change: whole numbers by value, then text."""
    return sorted(names, key=lambda name: (0, int(name), name) if _WHOLE.fullmatch(name) else (1, 0, name))


def named_columns(spellings: Iterable[str]) -> tuple[list[str], list[int]]:
    """The names of features, and the column of each spelling. Two encodings of an accent are one name."""
    composed = [normalize("NFC", spelling.strip()) for spelling in spellings]
    column = {name: position for position, name in enumerate(in_order(set(composed)))}
    return list(column), [column[name] for name in composed]


@dataclass
class Nodes:
    """What is known of a graph's nodes."""

    ids: list[str]
    labels: list[str]  # class names; "" for none
    parts: Ints  # of the split; -1 for none
    features: list[sparse.csr_array] = field(default_factory=list)  # side by side
    feature_names: list[str] = field(default_factory=list)

    def add_features(self, matrix: sparse.csr_array, names: Sequence[str]) -> None:
        """Append feature columns."""
        self.features.append(matrix)
        self.feature_names += names

    def arguments(self, edges: dict[str, Any]) -> dict[str, Any]:
        """The arguments of Graph, given those that `read_edges` returns."""
        classes = {name: code for code, name in enumerate(in_order(set(self.labels) - {""}))}
        return {
            "adjacency": edges["adjacency"],
            "mirrored": edges.get("mirrored", False),
            "features": sparse.hstack(self.features, format="csr") if self.features else None,
            "labels": np.array([classes.get(label, -1) for label in self.labels]) if classes else None,
            "feature_names": self.feature_names,
            "class_names": list(classes) or None,
            "node_ids": self.ids,
            "split": [self.parts == part for part in range(3)] if np.any(self.parts >= 0) else None,
        }


def read_nodes(table: Table, feature_columns: Sequence[int] = ()) -> Nodes:
    """The ids, labels and split in a table of NODE_COLUMNS, which loses the rows that repeat another."""
    ids = table.texts("id", filled=True)
    if not ids:
        raise table.error("the table lists no nodes")
    check_size(len(ids), "nodes", table.source)
    if len(set(ids)) < len(ids):
        _skip_repeats(table, [*table.columns.values(), *feature_columns])
        ids = table.texts("id")
    if ids[-1].casefold().strip(":") in ("total", "totals", "grand total", "sum") and len(ids) > 2:
        for values in (np.nan_to_num(table.parsed(column)) for column in feature_columns):
            if values[-1] and np.isclose(values[:-1].sum(), values[-1]) and np.count_nonzero(values) > 2:
                raise table.error(f"the last row, {ids[-1]!r}, holds the sums of the others; remove it")
    parts = table.mapped("split", lambda text: PARTS.get(text.strip().lower(), 3))
    if len(bad := np.flatnonzero(parts == 3)):
        got = table.texts("split")[bad[0]]
        raise table.error(f"the split must be train, validation, test or empty, got {got!r}", bad[0])
    return Nodes(ids, _classes(table, table.texts("label")), parts)


def _skip_repeats(table: Table, compared: Sequence[int]) -> None:
    ids, codes = distinct(table.text("id"))
    first = np.unique(codes, return_index=True)[1][codes]
    for column in compared:
        values = distinct(table.text(column))[1]
        if len(rows := np.flatnonzero(values != values[first])):
            cause = f"node {ids[codes[rows[0]]]!r} is listed twice, with another {table.header[column]!r}"
            raise table.error(cause, rows[0])
    new = first == np.arange(len(table))
    warn(str(table.error(f"skipped {counted(int(np.sum(~new)), 'repeated row')}", int(new.argmin()))))
    table.keep(new)


def number_columns(table: Table, columns: Sequence[int]) -> tuple[sparse.csr_array, list[str]]:
    """Columns of numbers as features, and their names. An unticked cell is 0."""
    rows, values = [np.zeros(0, int)], [np.zeros(0)]
    for column in columns:
        own = table.parsed(column)
        if np.isnan(own).any() and _is_ticked(table, column):
            own = np.nan_to_num(own)
        table.check_numbers(column, own)
        rows.append(np.flatnonzero(own))
        values.append(own[rows[-1]])
    table.settle()
    starts = np.cumsum(list(map(len, rows)))
    check_size(int(starts[-1]), "feature values", table.source)
    matrix = sparse.csc_array(
        (np.concatenate(values), np.concatenate(rows), starts), (len(table), len(columns))
    )
    return matrix.tocsr(), [table.header[column] for column in columns]


def _classes(table: Table, labels: list[str]) -> list[str]:
    """Each node's class. Gephi and NetworkX keep a node's caption in `label`, and that is no class."""
    different = dict.fromkeys(filter(None, labels))
    if len(different) >= _FEWEST_CAPTIONS and 2 * len(different) > len(labels):
        warn(
            f"the label is not used: {len(different):,} different values for {len(labels):,} nodes "
            f"({some(different)}) are captions or measurements, not classes; put the classes under 'label'",
            table.source,
        )
        return [""] * len(labels)
    with placed(table.source):
        names = class_of_labels(labels)
    return [names[label] for label in labels]


def settle_columns(table: Table) -> list[int]:
    """Decide which columns are the label and the split, and return the feature columns.

    A vocabulary can hold the words "label" and "split". The first column of either name is the special one,
    unless it has features on both sides and starts with a number. An unnamed first column is the index that
    pandas and R write.
    """
    names = [name.strip().lower() for name in table.header]
    used = range(names[0] in INDEX_NAMES, len(names))
    if "" in names[1:]:
        raise table.error(f"column {names.index('', 1) + 1} has no name; name it, or remove it")
    plain = [column for column in used if names[column] not in ("id", "label", "split")]
    plain = [column for column in plain if column not in table.columns.values()]

    def is_word(column: int) -> bool:
        amid = bool(plain) and plain[0] < column < plain[-1]
        return amid and not np.isnan(Numerals().read(table.cell(column, 0), 0))

    for special in NODE_COLUMNS[1]:
        if special in names:
            table.columns.pop(special, None)
        if found := [column for column, name in enumerate(names) if name == special and not is_word(column)]:
            table.columns[special] = found[0]
    features = [column for column in used if column not in table.columns.values()]
    empty = [column for column in features if not table.cell(column, 0) and table.empty(column).all()]
    others = sorted(set(features) - set(empty))
    if not empty or any(_is_ticked(table, column) for column in others):  # then nobody ticked those
        return features
    names = [table.header[column] for column in empty]
    warn(f"skipped {counted(len(empty), 'empty column')}: {some(names)}", table.source)
    return others


def _is_ticked(table: Table, column: int) -> bool:
    """Whether a column of a text file has empty cells, and otherwise only 1 or TRUE."""
    if table.separator is None or not (empty := table.empty(column)).any():
        return False
    return bool(np.all(empty | (table.parsed(column) == 1)))


def check_names(table: Table, columns: Sequence[int]) -> None:
    """Columns that an encoding reads go by their names."""
    seen = {""}
    for column in columns:
        if (name := table.header[column].strip()) in seen:
            cause = f"two columns are named {name!r}" if name else f"column {column + 1} has no name"
            raise table.error(f"{cause}; give each a name of its own")
        seen.add(name)


def known_ends(table: Table, nodes: Nodes, *, skip: bool = False) -> tuple[Ints, Ints]:
    """Each edge's source and target. With `skip`, the table loses the edges that name an unknown node."""
    sources, targets = (table.nodes(end, nodes.ids, known=not skip) for end in EDGE_COLUMNS[0])
    if len(rows := np.flatnonzero(~(known := (sources >= 0) & (targets >= 0)))):
        name = table.cell(table.columns["source" if sources[rows[0]] < 0 else "target"], rows[0])
        cause = f"skipped {counted(len(rows), 'edge')} with an unknown node, such as {name!r}"
        if not known.any():
            raise table.error(f"unknown node {name!r}; the node ids are {some(nodes.ids)}", rows[0])
        warn(str(table.error(cause, rows[0])))
        table.keep(known)
    return sources[known], targets[known]


def read_edges(table: Table, nodes: Nodes, *, directed: bool | None, skip: bool = False) -> dict[str, Any]:
    """`adjacency`, `mirrored` and `directed`, from a table of EDGE_COLUMNS."""
    ends, weights = known_ends(table, nodes, skip=skip), table.weights("weight")
    words = find_direction(table)
    _note_unused(table, "weight")
    return linked(table, nodes, ends, weights, words, directed)


def linked(
    table: Table,
    nodes: Nodes,
    ends: tuple[Ints, Ints],
    weights: Floats,
    words: dict[str, int],
    directed: bool | None,
    repeats: str | None = None,
) -> dict[str, Any]:
    """The same, from what was read of a table of edges. Its cells are let go."""
    ways: Ints = np.full(len(table), words[""], np.int8)
    if "direction" in table.columns:
        ways = table.mapped("direction", lambda text: words.get(plain_word(text), _OTHER))
    table.cells = []
    if _OTHER in ways:
        name = table.header[table.columns["direction"]]
        if _ONE_WAY in ways:
            raise table.error(f"column {name!r} must say Directed or Undirected", int(ways.argmax()))
        warn(f"1 column not used: {name!r}", table.source)
        ways[:] = _UNSAID
    one_way, declared = ways == _ONE_WAY, ways == _BOTH_WAYS
    if directed and len(ways) and declared.all():
        warn("the table calls its edges undirected, but they are read as directed", table.source)
        one_way = declared
    elif directed is not None:
        one_way = ~declared & bool(directed)
    elif one_way.any() and not declared.any():
        one_way[:] = True  # a type that is given once holds for the rows that leave it empty
    declared = declared & ("direction" in table.columns)  # a description is a choice of how to read
    amounts = "weight" in table.columns or repeats in ("count", "sum")
    return {"directed": bool(np.any(one_way))} | Entries("edges", table.error, *ends, weights).edges(
        nodes.ids, directed=one_way, declared=declared, amounts=amounts, repeats=repeats
    )


def find_direction(table: Table, default: bool | None = None) -> dict[str, int]:
    """Mark the column that says whether edges are directed, and return what its words mean."""
    if default is None and ":start_id" in table.header[table.columns["source"]].lower():
        default = True  # as all of Neo4j's relationships are
    ways = _WAYS | {"": {None: _UNSAID, True: _ONE_WAY, False: _BOTH_WAYS}[default]}
    for column, header in enumerate(table.header):
        if (name := header.strip().lower()) in _DIRECTION_COLUMNS:
            words = ways | (_YES_OR_NO if name == "directed" else {})
            if plain_word(table.cell(column, 0)) in words:
                table.columns["direction"] = column
                return words
    return ways


def _note_unused(table: Table, number: str) -> None:
    """Warn of the columns whose content is not read."""
    names = [name.strip().lower() for name in table.header]
    unused = {column for column, name in enumerate(names) if name != "id"} - set(table.columns.values())
    unused -= {0} if names[0] in INDEX_NAMES else set()
    if filled := [table.header[column] for column in sorted(unused) if not table.empty(column).all()]:
        advice = f"; to use one as the {number}, name it {number!r}" * (number not in table.columns)
        warn(f"{counted(len(filled), 'column')} not used: {some(filled, 6)}{advice}", table.source)


def read_features(table: Table, nodes: Nodes) -> tuple[sparse.csr_array, list[str]]:
    """The feature matrix and the feature names, from a table of FEATURE_COLUMNS.

    A row that holds only a node, as pandas' explode writes for an empty list, adds nothing.
    """
    rows = table.nodes("node", nodes.ids)
    table.keep(kept := ~(table.empty("feature") & table.empty(table.columns.get("value", "value"))))
    spellings, codes = distinct(table.text("feature", filled=True))
    check_size(len(spellings), "features", table.source)
    if not spellings and not nodes.feature_names:
        raise table.error("the table lists no features")
    names, columns = named_columns(spellings)
    values = table.weights("value")
    _note_unused(table, "value")
    table.cells = []
    entries = Entries("feature values", table.error, rows[kept], np.array(columns, np.int32)[codes], values)
    return entries.features(nodes.ids, names), names
