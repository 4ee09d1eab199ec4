"""The parts of a graph, from tables of nodes, edges and feature values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from unicodedata import normalize

import numpy as np
from scipy import sparse

from axkit.data.entries import Entries
from axkit.data.labels import class_of_labels, plain_word
from axkit.data.limits import check_size
from axkit.data.tables.cells import Block, Table, as_text
from axkit.data.tables.empty_cells import EmptyCells
from axkit.data.tables.numerals import Numerals
from axkit.errors import InputError, placed, some, warn
from axkit.text import counted

# The required and the optional columns of each table.
NODE_COLUMNS = (("id",), ("label", "split"))
EDGE_COLUMNS = (("source", "target"), ("weight",))
FEATURE_COLUMNS = (("node", "feature"), ("value",))

_PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2, "": -1}
_FEWEST_CAPTIONS = 10
_INDEX_NAMES = ("", "unnamed: 0")  # of the first column, as pandas and R write it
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

    index: dict[str, int] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)  # class names; "" for none
    parts: list[int] = field(default_factory=list)  # of the split; -1 for none
    features: list[sparse.csr_array] = field(default_factory=list)  # side by side
    feature_names: list[str] = field(default_factory=list)

    def add_features(self, matrix: sparse.csr_array, names: Sequence[str]) -> None:
        """Append feature columns."""
        self.features.append(matrix)
        self.feature_names += names

    def arguments(self, edges: dict[str, Any]) -> dict[str, Any]:
        """The arguments of Graph, given those that `read_edges` returns."""
        classes = {name: code for code, name in enumerate(in_order(set(self.labels) - {""}))}
        parts = np.array(self.parts, int)
        return {
            **edges,
            "features": sparse.hstack(self.features, format="csr"),
            "labels": np.array([classes.get(label, -1) for label in self.labels]) if classes else None,
            "feature_names": self.feature_names,
            "class_names": list(classes) or None,
            "node_ids": self.index,
            "split": [parts == part for part in range(3)] if np.any(parts >= 0) else None,
        }


def read_nodes(table: Table, feature_columns: Sequence[int] | None = None) -> Nodes:
    """A table of NODE_COLUMNS. By default all its other columns are features."""
    if feature_columns is None:
        feature_columns = _settle_columns(table)
    columns = np.array(feature_columns, int)
    nodes, stored = Nodes(), 0
    rows, empty_cells = [sparse.csr_array((0, len(columns)))], EmptyCells(table, columns)
    for block in table.blocks():
        for row, id_ in enumerate(block.texts("id", filled=True)):
            if id_ in nodes.index:
                raise block.error(f"node {id_!r} is listed twice", row)
            nodes.index[id_] = len(nodes.index)
        nodes.labels += block.texts("label")
        nodes.parts += _parts(block)
        rows.append(sparse.csr_array(empty_cells.numbers(block)))
        stored += rows[-1].nnz
        check_size(len(nodes.index), "nodes", table.source)
        check_size(stored, "feature values", table.source)
    if not nodes.index:
        raise table.error("the table lists no nodes")
    empty_cells.check()
    nodes.labels = _classes(table, nodes.labels)
    nodes.add_features(sparse.vstack(rows, format="csr"), [table.header[column] for column in columns])
    _refuse_totals(table, next(reversed(nodes.index)), nodes.features[0])
    return nodes


def _refuse_totals(table: Table, last_id: str, features: sparse.csr_array) -> None:
    """A spreadsheet's row of sums would become a node."""
    if last_id.casefold().strip(":") in ("total", "totals", "grand total", "sum") and features.shape[0] > 2:
        sums, last = features[:-1].sum(axis=0), features[-1:].sum(axis=0)
        if last.any() and np.allclose(sums, last):
            raise table.error(f"the last row, {last_id!r}, holds the sums of the others; remove it")


def _classes(table: Table, labels: list[str]) -> list[str]:
    """Each node's class. Gephi and NetworkX keep a node's caption in `label`, and that is no class."""
    distinct = dict.fromkeys(filter(None, labels))
    if len(distinct) >= _FEWEST_CAPTIONS and 2 * len(distinct) > len(labels):
        warn(
            f"the label is not used: {len(distinct):,} different values for {len(labels):,} nodes "
            f"({some(distinct)}) are captions or measurements, not classes; put the classes under 'label'",
            table.source,
        )
        return [""] * len(labels)
    with placed(table.source):
        names = class_of_labels(labels)
    return [names[label] for label in labels]


def _settle_columns(table: Table) -> list[int]:
    """Decide which columns are the label and the split, and return the feature columns.

    A vocabulary can hold the words "label" and "split". The first column of either name is the special one,
    unless it has features on both sides and starts with a number. An unnamed first column is the index that
    pandas and R write.
    """
    names = [name.strip().lower() for name in table.header]
    used = range(names[0] in _INDEX_NAMES, len(names))
    if "" in names[1:]:
        raise table.error(f"column {names.index('', 1) + 1} has no name; name it, or remove it")
    plain = [column for column in used if names[column] not in ("id", "label", "split")]
    first_row = table.first_row()

    def is_word(column: int) -> bool:
        amid = bool(plain) and plain[0] < column < plain[-1]
        return amid and not np.isnan(Numerals().read(first_row[column], 0))

    for special in NODE_COLUMNS[1]:
        table.columns.pop(special, None)
        if found := [column for column, name in enumerate(names) if name == special and not is_word(column)]:
            table.columns[special] = found[0]
    return [column for column in used if column not in table.columns.values()]


def _parts(block: Block) -> list[int]:
    texts = block.texts("split")
    parts = [_PARTS.get(text.strip().lower(), 3) for text in texts]
    if 3 in parts:
        row = parts.index(3)
        raise block.error(f"the split must be train, validation, test or empty, got {texts[row]!r}", row)
    return parts


def check_direction(directed: object) -> None:
    """Text such as "no" would count as true."""
    if directed is not None and not isinstance(directed, int | np.bool_):
        raise InputError(f"directed must be True, False or None, got {directed!r:.60}")


def read_edges(table: Table, nodes: Nodes, *, directed: bool | None) -> dict[str, Any]:
    """`adjacency` and `mirrored`, from a table of EDGE_COLUMNS that may say which edges are directed."""
    entries, said = Entries("edges", table.error), bytearray()
    words = _find_direction(table)
    for block in _noting_unused(table, "weight"):
        ends = block.nodes("source", nodes.index), block.nodes("target", nodes.index)
        entries.add(*ends, block.weights("weight"), block.lines)
        texts = block.texts("direction")
        way = {text: words.get(plain_word(text), _OTHER) for text in set(texts)}
        said.extend(map(way.__getitem__, texts))
    if _OTHER in said:
        name = table.header[table.columns["direction"]]
        if _ONE_WAY in said:
            raise entries.error(f"column {name!r} must say Directed or Undirected", said.index(_OTHER))
        warn(f"1 column not used: {name!r}", table.source)
        said = bytearray(len(said))
    ways = np.frombuffer(said, np.uint8)
    one_way, declared = ways == _ONE_WAY, ways == _BOTH_WAYS
    if directed and len(ways) and declared.all():
        warn("the table calls its edges undirected, but they are read as directed", table.source)
        one_way = declared
    elif directed is not None:
        one_way = ~declared & bool(directed)
    elif one_way.any() and not declared.any():
        one_way[:] = True  # a type that is given once holds for the rows that leave it empty
    return entries.edges(
        list(nodes.index), directed=one_way, declared=declared, amounts="weight" in table.columns
    )


def _find_direction(table: Table) -> dict[str, int]:
    """Mark the column that says whether edges are directed, and return what its words mean."""
    for column, (header, cell) in enumerate(zip(table.header, table.first_row(), strict=True)):
        if (name := header.strip().lower()) in _DIRECTION_COLUMNS:
            words = _WAYS | (_YES_OR_NO if name == "directed" else {})
            if plain_word(as_text(cell)) in words:
                table.columns["direction"] = column
                return words
    return _WAYS


def _noting_unused(table: Table, number: str) -> Iterator[Block]:
    """The blocks, and then a warning that names the columns whose content was not read."""
    names = [name.strip().lower() for name in table.header]
    unused = {column for column, name in enumerate(names) if name != "id"} - set(table.columns.values())
    unused -= {0} if names[0] in _INDEX_NAMES else set()
    filled: set[int] = set()
    for block in table.blocks():
        filled |= {column for column in unused - filled if any(map(as_text, block.cells[:, column]))}
        yield block
    if filled:
        listed = some((table.header[column] for column in sorted(filled)), 6)
        advice = f"; to use one as the {number}, name it {number!r}" * (number not in table.columns)
        warn(f"{counted(len(filled), 'column')} not used: {listed}{advice}", table.source)


def read_features(table: Table, nodes: Nodes) -> tuple[sparse.csr_array, list[str]]:
    """The feature matrix and the feature names, from a table of FEATURE_COLUMNS.

    A row that holds only a node, as pandas' explode writes for an empty list, adds nothing.
    """
    entries = Entries("feature values", table.error)
    seen: dict[str, int] = defaultdict(count().__next__)
    for block in _noting_unused(table, "value"):
        rows, texts = block.nodes("node", nodes.index), block.texts("feature")
        if "" in texts:
            kept = np.array([any(cells) for cells in zip(texts, block.texts("value"), strict=True)])
            block, rows = Block(table, block.lines[kept], block.cells[kept]), rows[kept]
            texts = block.texts("feature", filled=True)
        features = np.fromiter(map(seen.__getitem__, texts), np.int32, len(texts))
        entries.add(rows, features, block.weights("value"), block.lines)
        check_size(len(seen), "features", table.source)
    if not seen and not nodes.feature_names:
        raise table.error("the table lists no features")
    names, columns = named_columns(seen)
    entries.move_columns(np.array(columns, np.int32))
    return entries.features(list(nodes.index), names), names
