"""Reading a user's own two tables, as axkit.data.tables and the rules' encoding do."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from unicodedata import normalize

from axkit.data.description import Description
from axkit.data.encoding import CATEGORY, DATE, NUMBER, Column
from axkit.data.tables.columns import MISSING
from axkit.data.tables.numerals import TRUTH
from axkit.rules.exports.runnable import columns_read, tables_of
from axkit.rules.exports.sql import dates
from axkit.rules.exports.sql.spelling import (
    UNION,
    Checks,
    Steps,
    decimals,
    double,
    exists,
    identifier,
    is_numeral,
    rows,
    text,
)
from axkit.rules.language.classifier import Classifier
from axkit.text import quoted

_MISSING = f"({', '.join(map(text, sorted(MISSING)))})"
_FALSE, _TRUE = (", ".join(text(word) for word in TRUTH if TRUTH[word] == value) for value in (0, 1))
_MERGED = {"mean": "AVG", "max": "MAX", "min": "MIN"}


def _table(file: str | None) -> str:
    """The table that is named after a file."""
    return PurePath(str(file)).stem


def _cell(value: str) -> str:
    """A value of any type as a cell of a CSV file."""
    return f"COALESCE(TRIM(CAST({value} AS TEXT)), '')"


def _column(name: str | None) -> str:
    return f"t.{identifier(str(name))}"


def _number(value: str) -> str:
    cell = f"LOWER({_cell(value)})"
    return (
        f"CASE WHEN {cell} IN ({_TRUE}) THEN 1e0\n      WHEN {cell} IN ({_FALSE}) THEN 0e0\n"
        f"      WHEN {cell}\n      NOT IN {_MISSING} THEN {double(value)} END"
    )


def _is_number(cell: str) -> str:
    return f"(LOWER({cell}) IN ({_TRUE}, {_FALSE}) OR {is_numeral(cell)})"


def _spellings(column: Column) -> Iterator[tuple[str, str]]:
    """Each text that stands for a category. A loader may have typed "yes" as true, and "007" as 7."""
    others: dict[str, list[str]] = {}
    for name in column.categories:
        whole = re.fullmatch(r"(-?[0-9]{1,15})(\.0)?", name)
        typed = (str(int(whole[1])), f"{int(whole[1])}.0") if whole else ()
        truths = [spelling for spelling, own in column.spellings.items() if own == name]
        for spelling in {normalize("NFD", name), *typed, *truths} - {*column.categories}:
            others.setdefault(spelling, []).append(name)
        yield name, name
    yield from ((spelling, names[0]) for spelling, names in sorted(others.items()) if len(names) == 1)


def _nodes(tables: Description, columns: list[Column], features: set[str]) -> tuple[Steps, Checks]:
    """The steps that end in _nodes and _cells."""
    given = "".join(f", {_column(column.name)} AS c{at}" for at, column in enumerate(columns))
    steps = {
        "_given": f"SELECT DISTINCT {_cell(_column(tables.id))} AS node, {_column(tables.id)} AS id{given}\n"
        f"  FROM {identifier(_table(tables.nodes_file))} t",
        "_nodes(node, id)": "SELECT node, id FROM _given WHERE node <> ''",
    }
    checks = {
        "a node is listed twice, with different values": exists(
            "(SELECT node FROM _nodes GROUP BY node HAVING COUNT(*) > 1) AS twice"
        )
    }
    if not columns:
        return steps | {
            "_cells(node, feature, value)": "SELECT node, '', 0e0 FROM _nodes WHERE 1 = 0"
        }, checks
    steps["_written(node, name, cell, value)"] = UNION.join(
        f"SELECT node, {text(column.name)}, {_cell(f'c{at}')}, "
        f"{_number(f'c{at}') if column.kind == NUMBER else double('NULL')} FROM _given"
        for at, column in enumerate(columns)
    )
    checks["a node has no id"] = exists("_written WHERE node = '' AND cell <> ''")
    filled, cells = f"_written WHERE LOWER(cell) NOT IN {_MISSING}", []
    if measures := [column for column in columns if column.kind != CATEGORY]:
        steps["_fills(name, fill, flag)"] = rows(
            (c.name, float(c.fill), f"{c.name} is missing") for c in measures
        )
        value, source = "w.value", "_written w JOIN _fills f ON f.name = w.name"
        if formats := {c.name: tables.dates.get(c.name, "") for c in measures if c.kind == DATE}:
            steps |= dates.days(formats, filled)
            value = "COALESCE(w.value, d.value)"
            source += "\n  LEFT JOIN _days d ON d.node = w.node AND d.name = w.name"
        steps["_measured(node, name, cell, value, fill, flag)"] = (
            f"SELECT w.node, w.name, w.cell, {value}, f.fill, f.flag\n  FROM {source}"
        )
        steps["_odd(name)"] = (
            f"SELECT DISTINCT name FROM _measured WHERE LOWER(cell) NOT IN {_MISSING}\n"
            f"    AND (value IS NULL OR NOT {_is_number('cell')}"
            + f" AND name NOT IN ({', '.join(map(text, formats))})" * bool(formats)
            + ")"
        )
        for column in measures:
            cause = f"column {quoted(column.name)} holds text that is no plain {column.kind}; give it a type"
            checks[cause] = exists(f"_odd WHERE name = {text(column.name)}")
        cells += [
            "SELECT node, name, COALESCE(value, fill) FROM _measured",
            "SELECT node, flag, 1e0 FROM _measured WHERE value IS NULL",
        ]
    categories = [
        (column.name, cell, feature)
        for column in columns
        if column.kind == CATEGORY
        for cell, feature in [
            *((cell, f"{column.name}={name}") for cell, name in _spellings(column)),
            ("", f"{column.name} is missing"),
        ]
        if feature in features
    ]
    if categories:
        steps["_categories(name, cell, feature)"] = rows(categories)
        cells += [
            "SELECT node, feature, 1e0 FROM _written w\n"
            "    JOIN _categories c ON c.name = w.name AND c.cell = w.cell"
        ]
    steps["_encoded(node, feature, value)"] = UNION.join(cells)
    steps["_cells(node, feature, value)"] = decimals("node, feature", "value", "_encoded WHERE value <> 0")
    return steps, checks


def _edges(tables: Description, *, directed: bool) -> tuple[Steps, Checks]:
    """The steps that end in _links."""
    weighs = bool(tables.weight) and tables.repeats != "count"
    weight = (
        f"{_cell(_column(tables.weight))},\n    {_number(_column(tables.weight))}" if weighs else "'1', 1e0"
    )
    known = "_sent e JOIN _nodes s ON s.node = e.source JOIN _nodes r ON r.node = e.target"
    steps = {
        "_sent(source, target, cell, weight)": f"SELECT {_cell(_column(tables.source))}, "
        f"{_cell(_column(tables.target))},\n    {weight}\n  FROM {identifier(_table(tables.edges_file))} t",
        "_known(source, target, cell, weight)": f"SELECT source, target, cell, weight\n  FROM {known}",
    }
    checks, amount, listed = Checks(), "weight", "_known"
    if tables.unknown != "skip":
        checks["an edge names an unknown node"] = (
            "(SELECT COUNT(*) FROM _sent WHERE source <> '' OR target <> '') > (SELECT COUNT(*) FROM _known)"
        )
    if tables.direction and directed:
        checks["an edge is marked as undirected; list it both ways, as directed"] = exists(
            f"{identifier(_table(tables.edges_file))} t\n    WHERE LOWER({_cell(_column(tables.direction))}) "
            "IN ('undirected', 'mutual', 'false', 'no', '0')"
        )
    if weighs:
        name = quoted(str(tables.weight))
        checks[f"column {name} holds text that is no plain number; give it a type"] = exists(
            f"_known WHERE weight IS NOT NULL AND NOT {_is_number('cell')}"
        )
        checks[f"column {name} holds no weights"] = exists("_listed WHERE weight IS NULL")
        steps["_median(middle)"] = (
            "SELECT MIN(weight) FROM (SELECT weight, ROW_NUMBER() OVER (ORDER BY weight) AS place,\n"
            "    COUNT(*) OVER () AS total FROM _known WHERE weight IS NOT NULL) AS ranked\n"
            "  WHERE 2 * place >= total"
        )
        amount, listed = "COALESCE(weight, middle)", "_known CROSS JOIN _median"
    steps["_listed(source, target, weight)"] = decimals("source, target", amount, listed)
    listed = "_listed"
    if tables.repeats and not directed:  # both ways are one pair, unless every edge is listed both ways
        steps["_lopsided(pairs)"] = (
            "SELECT COUNT(*) FROM (SELECT a FROM (SELECT source AS a, target AS b, 1 AS way FROM _listed\n"
            "    UNION ALL SELECT target, source, -1 FROM _listed) AS ways\n"
            "    GROUP BY a, b HAVING SUM(way) <> 0) AS uneven"
        )
        steps["_turned(source, target, weight)"] = (
            "SELECT CASE WHEN pairs > 0 AND source > target THEN target ELSE source END,\n"
            "    CASE WHEN pairs > 0 AND source > target THEN source ELSE target END, weight\n"
            "  FROM _listed CROSS JOIN _lopsided"
        )
        listed = "_turned"
    adds = weighs or tables.repeats in ("count", "sum")
    merged = _MERGED.get(str(tables.repeats), "SUM" if adds else "MAX")
    steps["_links(source, target, weight)"] = (
        f"SELECT source, target, {merged}(weight) FROM {listed} GROUP BY source, target"
    )
    return steps, checks


def usage(rules: Classifier) -> list[str]:
    tables = tables_of(rules.header)
    read = [
        (tables.nodes_file, [tables.id, *(column.name for column in columns_read(rules))]),
        (tables.edges_file, [tables.source, tables.target, tables.weight, tables.direction]),
    ]
    lines = (f"  {quoted(_table(file))}({', '.join(map(quoted, filter(None, own)))})" for file, own in read)
    return ["Reads two tables, whose columns may be typed or be text:", *lines]


def inputs(rules: Classifier) -> tuple[Steps, Checks]:
    """The steps that end in _nodes, _cells and _links."""
    tables, features = tables_of(rules.header), {name for one in rules.quantities for name in one.features}
    of_nodes = _nodes(tables, columns_read(rules), features)
    of_edges = _edges(tables, directed=rules.header.directed)
    return of_nodes[0] | of_edges[0], of_nodes[1] | of_edges[1]
