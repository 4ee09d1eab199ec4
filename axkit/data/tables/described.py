"""A graph from a table of nodes and a table of edges, whose columns are as a `Description` says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.description import Description
from axkit.data.encoding import CATEGORY, MOST_CATEGORIES, NUMBER, Encoding
from axkit.data.labels import plain_word
from axkit.data.splits import default_split
from axkit.data.tables import assembly
from axkit.data.tables.assembly import EDGE_COLUMNS, INDEX_NAMES, NODE_COLUMNS, Nodes
from axkit.data.tables.cells import Table, positions
from axkit.data.tables.columns import Columns
from axkit.data.tables.dates import ISO
from axkit.errors import InputError, some, warn
from axkit.progress import progress
from axkit.text import counted

Opener = Callable[..., Table]  # from the required and the optional names, `wide` and, for edges, `ids`
_WIDEST = 256  # columns; a wider table of plain numbers is a matrix, and its text is not kept


@dataclass(frozen=True)
class Tables:
    """What a graph keeps of the tables that it was read from."""

    description: Description
    columns: Columns  # of the nodes, a row for each in the graph's order
    kinds: Mapping[str, str]  # of the columns that are features

    @property
    def layout(self) -> Description:
        """`Description.layout`, with the formats that dates were found to have."""
        dates = {name: form for name, form in self.columns.date_formats.items() if form != ISO}
        return replace(self.description, dates=dates).layout()

    def learn(self, rows: Ints) -> Encoding:
        """The encoding of these training rows, or of all rows if there are none."""
        table = self.columns.table
        encoding = Encoding.learn(self.columns, self.kinds, rows if len(rows) else np.arange(len(table)))
        table.settle()
        learnt = {column.name for column in encoding.columns}
        if not learnt:
            raise table.error("no features; add a column for each, or a table of node, feature")
        if empty := [name for name in self.kinds if name not in learnt]:
            warn(
                f"no value in the training rows of {counted(len(empty), 'column')}, {some(empty)}; "
                "only a model or rules made on other tables can read that",
                table.source,
            )
        for column in encoding.columns:
            if column.others:
                advice = 'only the commonest are features; if it is free text, list it under "ignore"'
                warn(
                    f"column {column.name!r} has over {MOST_CATEGORIES} categories, and {advice}",
                    table.source,
                )
            seen: dict[str, str] = {}
            if alike := [
                text for text in column.categories if seen.setdefault(plain_word(text), text) != text
            ]:
                pair = f"{seen[plain_word(alike[0])]!r} and {alike[0]!r}"
                warn(f"column {column.name!r} has both {pair}, which count as two categories", table.source)
        return encoding

    def encoded(self, encoding: Encoding, told_as: str | None = None) -> dict[str, Any]:
        """The arguments of Graph that hold these tables in an encoding."""
        features = encoding.encode(self.columns, told_as)
        self.columns.table.settle()
        return {
            "features": features,
            "feature_names": encoding.feature_names,
            "tables": self,
            "encoding": encoding,
        }


def described_arguments(
    open_nodes: Opener, open_edges: Opener, given: Description, directed: bool | None
) -> dict[str, Any]:
    """The arguments of Graph. `directed`, unless it is None, overrules the description."""
    table = _opened(open_nodes, given, *NODE_COLUMNS)
    columns = Columns(table, given.dates)
    left_out = {*map(columns.position, given.ignore), *table.columns.values()}
    left_out |= {0} if table.header[0].strip().lower() in INDEX_NAMES else set()
    features = [column for column in range(len(table.header)) if column not in left_out]
    assembly.check_names(table, features)
    nodes = assembly.read_nodes(table, features)
    names, categories = (
        [table.header[column] for column in features],
        set(map(columns.named, given.categories)),
    )
    kinds = {name: CATEGORY if name in categories else columns.kind(name) for name in names}

    edges = _opened(open_edges, given, *EDGE_COLUMNS, ids=set(nodes.ids))
    with progress("Linking the edges", 4 * (len(edges) > 100_000)) as advance:
        ends = assembly.known_ends(edges, nodes, skip=given.unknown == "skip")
        advance(1)
        weights = np.ones(len(edges)) if given.repeats == "count" else _weights(edges)
        advance(1)
        words = assembly.find_direction(edges, given.directed)
        linked = assembly.linked(edges, nodes, ends, weights, words, directed, given.repeats)
        advance(1)
        return _encoded(nodes, linked, Tables(_settled(given, table, edges, linked), columns, kinds))


def usual_arguments(
    open_nodes: Opener,
    open_edges: Opener,
    read_features: Callable[[Nodes], Any] | None,
    files: Description,
    directed: bool | None,
) -> dict[str, Any]:
    """The arguments of Graph, from tables whose columns have the usual names.

    Numbers without gaps are features as they stand. Any other table is encoded, and a warning says how.
    """
    table = open_nodes(*NODE_COLUMNS, wide=True)
    features = assembly.settle_columns(table)
    nodes, columns = assembly.read_nodes(table, features), Columns(table)
    kinds = {table.header[column]: NUMBER for column in features}
    try:
        nodes.add_features(*assembly.number_columns(table, features))
    except InputError:
        if read_features:
            raise
        assembly.check_names(table, features)
        kinds = {name: columns.kind(name) for name in kinds}
        files = replace(files, ignore=[n for n in kinds if kinds[n] == CATEGORY and columns.is_free_text(n)])
        kinds = {name: kind for name, kind in kinds.items() if name not in files.ignore}
    if read_features:
        nodes.add_features(*read_features(nodes))
    edges = open_edges(*EDGE_COLUMNS, ids=set(nodes.ids))
    linked = assembly.read_edges(edges, nodes, directed=directed)
    tables = Tables(_settled(files, table, edges, linked), columns, kinds)
    if nodes.feature_names:
        return nodes.arguments(linked) | {
            "tables": None if read_features or len(features) > _WIDEST else tables
        }
    arguments = _encoded(nodes, linked, tables)
    taken = {
        f"took {kind} values from": [name for name in kinds if kinds[name] == kind != NUMBER]
        for kind in dict.fromkeys(kinds.values())
    }
    taken["found missing values in"] = [
        n for n in kinds if kinds[n] == NUMBER and np.isnan(columns.numbers(n)).any()
    ]
    taken["skipped the free text in"] = list(files.ignore)
    warn("; ".join(f"{verb} {some(names, 6)}" for verb, names in taken.items() if names), table.source)
    return arguments


def _encoded(nodes: Nodes, linked: dict[str, Any], tables: Tables) -> dict[str, Any]:
    arguments, table = nodes.arguments(linked), tables.columns.table
    if (
        len(tables.kinds) > 1
        and sum(bool(table.cell(at, len(table) - 1)) for at in range(len(table.header))) == 1
    ):
        warn(
            str(
                table.error(
                    f"the last row holds only {nodes.ids[-1]!r}, and is read as a node", len(table) - 1
                )
            )
        )
    split = arguments["split"]
    rows = np.flatnonzero(split[0]) if split else default_split(arguments["labels"], len(nodes.ids)).train
    return arguments | tables.encoded(tables.learn(rows))


def _opened(
    open_: Opener, given: Description, required: tuple[str, ...], optional: tuple[str, ...], **options: Any
) -> Table:
    """The table, with its `columns` under their usual names."""
    names = {
        role: role if getattr(given, role) is None else getattr(given, role) for role in required + optional
    }
    names = {
        role: name for role, name in names.items() if role in required or (name and name not in given.ignore)
    }
    table = open_(
        [names[role] for role in required], [names[r] for r in optional if r in names], wide=True, **options
    )
    found = positions(table.header, names.values())
    found |= {name: table.header.index(name) for name in found if name in table.header}
    for role, name in names.items():
        if name not in found and getattr(given, role):
            if role == "weight":
                Columns(table).position(name)  # refuses
            warn(
                f"no column {name!r}, so the nodes have no {role}", table.source
            )  # as in tables to predict on
    table.columns = {role: found[name] for role, name in names.items() if name in found}
    if len(set(table.columns.values())) < len(table.columns):
        raise table.error(f"each of {some(table.columns)} needs a column of its own")
    return table


def _weights(table: Table) -> Floats:
    """A missing amount counts as the median, as a missing number of a node does."""
    if "weight" not in table.columns:
        return np.ones(len(table))
    values = Columns(table).numbers(name := table.header[table.columns["weight"]])
    table.settle()
    if (gaps := np.isnan(values)).any():
        if gaps.all():
            raise table.error(f"column {name!r} holds no weights")
        values[gaps] = fill = np.quantile(values[~gaps], 0.5, method="lower")
        cause = f"{name!r} is missing in {counted(int(gaps.sum()), 'row')}; they weigh the median, {fill:g}"
        warn(str(table.error(cause, int(gaps.argmax()))))
    return values


def _settled(given: Description, nodes: Table, edges: Table, linked: dict[str, Any]) -> Description:
    """The description with nothing left to defaults."""
    names: dict[str, Any] = {
        role: table.header[table.columns[role]] if role in table.columns else ""
        for table, roles in ((nodes, NODE_COLUMNS), (edges, EDGE_COLUMNS))
        for role in roles[0] + roles[1]
    }
    if linked["directed"] and "direction" in edges.columns:
        names["direction"] = edges.header[edges.columns["direction"]]
    repeats = given.repeats or ("sum" if names["weight"] and linked["directed"] else None)
    return replace(given, **names, directed=linked["directed"], repeats=repeats)
