"""Drafting an axkit.toml: which tables hold the nodes and the edges, and what each column is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from axkit.data.description import SECTIONS
from axkit.data.encoding import CATEGORY, DATE, NUMBER, Column
from axkit.data.tables.assembly import INDEX_NAMES, PARTS, find_direction
from axkit.data.tables.cells import Table
from axkit.data.tables.columns import Columns
from axkit.data.tables.frames import open_table
from axkit.errors import InputError, some, warn
from axkit.files import naming
from axkit.text import counted, plain, quoted

_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_SAMPLE = 100_000  # rows, in which edge ends are sought
_MOST_CLASSES = 50
#: Words in a column's name that speak for a role.
_HINTS = {
    "id": "id key uuid guid no number nr",
    "code": "zip zipcode postcode postal code id",
    "source": "source src from sender payer origin orig start caller follower citing parent buyer debtor out",
    "target": "target dst dest destination to receiver recipient payee beneficiary end callee followee "
    "followed cited child seller creditor in",
    "peer": "a b 1 2 u v x y left right first second",
    "label": "label class target y outcome fraud fraudulent churn churned spam bot illicit suspicious sar "
    "default defaulted anomaly malicious laundering",
    "verdict": "is has flag flagged status result",
    "weight": "weight amount amt value total sum volume count strength duration minutes seconds bytes "
    "quantity qty price cost eur usd",
    "time": "time timestamp ts date year month day step epoch",
}


def _hints(name: str, role: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return any(word.lower() in _HINTS[role].split() for word in words)


@dataclass
class Section:
    """What was chosen for one table: the keys of its section, and what each column was taken for."""

    table: Table
    keys: dict[str, Any]
    taken: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)  # by key

    def choose(self, role: str, name: str, detail: str) -> None:
        self.keys[role], self.taken[name] = name, f"{role}: {detail}"

    def rest(self) -> list[str]:
        return [name for name in self.table.header if name not in self.taken]


class Draft(NamedTuple):
    nodes: Section
    edges: Section

    def toml(self) -> str:
        """The text of axkit.toml."""
        lines = []
        for (title, keys), section in zip(SECTIONS.items(), self, strict=True):
            lines += ["", f"[{title}]"]
            for key in keys:
                line = f"{key} = {_toml(section.keys[key])}" if key in section.keys else ""
                if remark := section.remarks.get(key):
                    line = f"{line:27} # {remark}" if line else f"# {remark}"
                lines += [line] * bool(line)
        return "\n".join(lines[1:]) + "\n"

    def __str__(self) -> str:
        lines = []
        for title, section in zip(SECTIONS, self, strict=True):
            lines.append(
                f"{title.capitalize()}: {plain(section.keys['file'])}, {counted(len(section.table), 'row')}"
            )
            width = max(len(plain(name)) for name in section.table.header)
            lines += [f"  {plain(name):{width}}  {section.taken[name]}" for name in section.table.header]
        return "\n".join(lines + [f"  {remark}" for remark in self.edges.remarks.values()])


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    letters = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in value)
    return f'"{"".join(letters)}"'


def draft(folder: Path) -> Draft:
    """The likeliest reading of the tables in a folder."""
    tables = dict(_tables(folder))
    links = [
        (*link, nodes, edges)
        for nodes, edges in permutations(tables, 2)
        for link in _links(tables[nodes], tables[edges])
    ]
    if not links:
        raise InputError(
            "expected a table with a column of ids, and another with two columns of those ids; "
            f"the tables here are {some(tables, 6) or 'none'} (CSV or Parquet)",
            folder,
        )
    _, id_, ends, nodes_file, edges_file = max(links, key=lambda link: link[0])
    if others := [name for name in tables if name not in (nodes_file, edges_file)]:
        warn(f"not used: {some(others, 6)}", folder)
    nodes = _nodes(Section(tables[nodes_file], {"file": nodes_file}), id_)
    ids = list(dict.fromkeys(nodes.table.texts(id_)))
    return Draft(nodes, _edges(Section(tables[edges_file], {"file": edges_file}), ends, ids))


def _tables(folder: Path) -> Iterator[tuple[str, Table]]:
    with naming(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    for path in paths:
        if any(path.glob("**/part-*.parquet")) or path.suffix.lower() in _SUFFIXES:
            try:
                yield path.name, open_table(path, wide=True)
            except InputError as error:
                warn(f"skipped {error}")


def _links(nodes: Table, edges: Table) -> Iterator[tuple[float, int, tuple[int, int]]]:
    """Each way in which two columns of `edges` hold the ids in a column of `nodes`, with its merit."""
    samples = [edges.text(column)[:_SAMPLE] for column in range(len(edges.header))] if len(edges) else []
    for id_, title in enumerate(nodes.header):
        ids = pc.unique(nodes.text(id_))
        if len(ids) < 0.9 * len(nodes) or nodes.empty(id_).mean() > 0.1:
            continue
        merits = {}
        for column, cells in enumerate(samples):
            if (share := pc.sum(pc.is_in(cells, ids)).as_py() / len(cells)) >= 0.25:
                # Small whole numbers are among numbered ids too, but few of them, or each just once.
                name, different = edges.header[column], len(pc.unique(cells))
                spread = min(1, different / min(len(ids), len(cells)))
                named = any(_hints(name, role) for role in ("source", "target")) + _hints(name, "peer") / 2
                named -= _hints(name, "weight") or _hints(name, "time") or name.lower() in INDEX_NAMES
                merits[column] = 2 * share + spread + named - (different == len(cells) > 10)
        named = _hints(title, "id") / 2 - (title.lower() in INDEX_NAMES) + (id_ == 0) / 4
        for ends in combinations(merits, 2):
            yield merits[ends[0]] + merits[ends[1]] + named, id_, ends


def _is_row_id(columns: Columns, name: str) -> bool:
    """Whether a column of numbers only counts or names the rows."""
    values = columns.numbers(name)
    if len(values) < 10 or np.any(values % 1 != 0) or len(np.unique(values)) < len(values):
        return False
    return bool(_hints(name, "id") or np.ptp(values) == len(values) - 1)


def _nodes(section: Section, id_: int) -> Section:
    table, columns = section.table, Columns(section.table)
    section.choose("id", table.header[id_], some(table.text(id_)[:3].to_pylist()))
    values = {name: [text for text in columns.categories(name).names if text] for name in section.rest()}
    for name, texts in values.items():
        if len(texts) > 1 and all(text.lower() in PARTS for text in texts) and "split" not in section.keys:
            section.choose("split", name, some(texts))
    few = [
        name
        for name in section.rest()
        if 2 <= len(values[name]) <= min(_MOST_CLASSES, max(2, len(table) / 2))
    ]

    def merit(name: str) -> tuple[bool, ...]:
        last = name == table.header[-1]
        return _hints(name, "label"), last, _hints(name, "verdict"), len(values[name]) == 2

    if few:
        label = max(reversed(few), key=merit)
        section.choose("label", label, some(sorted(values[label]), 6))
        if not merit(label)[0]:
            section.remarks["label"] = "a guess: name the column to predict"
            section.taken[label] += " (a guess)"
    else:
        section.remarks["label"] = 'label = "..."             # the column to predict; none was found'
    ignored, coded = [], []
    for name in section.rest():
        kind, reason = columns.kind(name), ""
        try:
            if name.lower() in INDEX_NAMES or (kind == NUMBER and _is_row_id(columns, name)):
                reason = "it numbers the rows"
            elif kind == NUMBER and _hints(name, "code") and not np.any(columns.numbers(name) % 1 > 0):
                kind = CATEGORY
            if not reason and len(values[name]) + table.empty(columns.position(name)).any() < 2:
                reason = "the same in every row"
            elif not reason and kind == CATEGORY and columns.is_free_text(name):
                reason = f"free text or ids, with {len(values[name]):,} different values"
            section.taken[name] = f"ignored: {reason}" if reason else _summary(columns, name, kind)
        except InputError as error:
            section.taken[name] = f"{kind}, but needs your attention: {error}"
        ignored += [name] * bool(reason)
        coded += [name] * (not reason and kind != columns.kind(name))
    section.keys |= {"ignore": ignored} | ({"categories": coded} if coded else {})
    section.remarks["ignore"] = "other columns are features: numbers, categories or dates"
    return section


def _summary(columns: Columns, name: str, kind: str) -> str:
    if (column := Column.learn(columns, name, kind, np.arange(len(columns.table)))) is None:
        return "no values"
    if kind == CATEGORY:
        gaps, told = columns.table.empty(columns.position(name)), f": {some(column.categories, 6)}"
    else:
        gaps = np.isnan(columns.numbers(name, kind))
        told = f" from {column.literal(column.low)} to {column.literal(column.high)}"
        columns.table.settle()
    return f"{kind}{told}" + f"; {gaps.sum():,} missing" * column.missing


def _edges(section: Section, ends: tuple[int, int], ids: list[str]) -> Section:
    table, columns = section.table, Columns(section.table)
    names = [table.header[end] for end in ends]
    forth, back = (
        _hints(first, "source") + _hints(second, "target") for first, second in (names, names[::-1])
    )
    if back > forth:
        ends, names = ends[::-1], names[::-1]
    nodes = [table.nodes(end, ids, known=False).astype(np.int64) for end in ends]
    for role, name, own in zip(("source", "target"), names, nodes, strict=True):
        unknown = int(np.sum(own < 0))
        section.choose(
            role, name, f"{unknown:,} are not among the ids" if unknown else "all are ids of nodes"
        )
    if unknown := int(np.sum((nodes[0] < 0) | (nodes[1] < 0))):
        section.keys["unknown"] = "skip"
        section.remarks["unknown"] = f"leaves out {counted(unknown, 'edge')} with an end that is no node"

    table.columns["source"] = ends[0]
    find_direction(table)
    if "direction" in table.columns:
        section.taken[table.header[table.columns["direction"]]] = "says which edges are directed"
    amounts = [name for name in section.rest() if _may_weigh(columns, name)]
    if weight := next(
        (name for name in amounts if _hints(name, "weight")), amounts[0] if len(amounts) == 1 else ""
    ):
        section.choose("weight", weight, _summary(columns, weight, NUMBER))
    elif "weight" in map(str.lower, table.header):
        section.keys["weight"] = ""
    section.taken |= {
        name: "not used" + "; could be the weight" * (name in amounts) for name in section.rest()
    }

    pairs, reverse = (np.sort(first * (len(ids) + 1) + second) for first, second in (nodes, nodes[::-1]))
    if "direction" not in table.columns:
        peers = not (forth or back) and all(_hints(name, "peer") for name in names)
        section.keys["directed"] = directed = not peers and not np.array_equal(pairs, reverse)
        section.remarks["directed"] = (
            f"edges run from {quoted(names[0])} to {quoted(names[1])}" if directed else "edges run both ways"
        )
    if weight:
        section.keys["repeats"] = "sum"
        section.remarks["repeats"] = "the weights of a repeated pair add up; or mean, max, min, count"
    elif np.any(pairs[1:] == pairs[:-1]):
        section.remarks["repeats"] = (
            'a repeated pair is one edge; repeats = "count" would weigh it by its rows'
        )
    return section


def _may_weigh(columns: Columns, name: str) -> bool:
    """Whether a column holds amounts: numbers from 0 that are neither times, ids nor flags."""
    if name.lower() in INDEX_NAMES or _hints(name, "id") or columns.kind(name) in (CATEGORY, DATE):
        return False
    try:
        values = columns.numbers(name)
        columns.table.settle()
    except InputError as error:
        warn(str(error))
        return False
    if _hints(name, "weight"):
        return bool(np.any(values > 0) and not np.any(values < 0))
    amounts = np.any((values > 0) & (values != 1)) and not np.any(values < 0)
    return bool(amounts and not _hints(name, "time") and not _is_row_id(columns, name))
