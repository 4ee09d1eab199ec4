"""For rules on a user's own tables: what stands in place of the reader of runtime.py."""

import csv
import math
import re
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unicodedata import normalize

from axkit.rules.exports.runtime import _NUMBER, COLUMNS, CONTRACT, TABLES, _unescaped, predict

# The reader.
_MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", ".", "\\n")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MERGED: dict = {"mean": lambda values: math.fsum(values) / len(values), "max": max, "min": min}


def _cell(row: Any, name: str) -> str:
    """A value of any type as text. Names match in any case."""
    key = name if name in row else next((key for key in row if str(key).lower() == name.lower()), name)
    value = row[key]
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>")):
        return ""
    whole = isinstance(value, float) and value.is_integer()
    return normalize("NFC", str(int(value) if whole else value).strip())


def _number(cell: str, name: str, mark: str) -> float:
    """A number with this decimal mark, and perhaps a currency sign and thousands separators."""
    plain = re.sub(r"\s*[$€£¥₹%]\s*", "", cell).replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([^\w{mark}+-]\d{{3}})+([{mark}]\d+)?", plain):
        plain = re.sub(rf"[^\d{mark}+-]", "", plain)
    if not _NUMBER.fullmatch(plain := plain.replace(mark, ".")) and cell.lower() not in _TRUTH:
        raise ValueError(f"column {name!r} must be a number, got {cell!r}")
    return _TRUTH[cell.lower()] if cell.lower() in _TRUTH else float(plain)


def _decimal_mark(cells: list, name: str) -> str:
    """The mark that a column's numbers use. 1,234 alone may be a fraction or not."""
    numerals = [re.sub(r"[^\d.,]", "", cell) for cell in cells]
    doubtful = [cell for cell in numerals if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)]
    marks = {
        found[-1] if found.count(found[-1]) == 1 else ".,".replace(found[-1], "")
        for cell in set(numerals).difference(doubtful)
        if (found := re.findall("[.,]", cell))
    }
    if len(marks) > 1 or any(cell[-4] not in (marks or {"."}) for cell in doubtful):
        raise ValueError(f"column {name!r} needs one kind of decimal mark, and no thousands separators")
    return marks.pop() if marks else "."


def _days(cell: str, name: str) -> float:
    """The days since 1970, from the column's own format or else from ISO 8601."""
    try:
        moment = datetime.strptime(cell, TABLES["dates"][name])
    except (KeyError, ValueError):
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            raise ValueError(f"column {name!r} must be a date like those in training, got {cell!r}") from None
    return (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)) / timedelta(days=1)


def _values_of(rows: list, name: str, kind: str = "number") -> list:
    """A column of numbers or dates; None where missing."""
    cells = ["" if (cell := _cell(row, name)).lower() in _MISSING else cell for row in rows]
    if kind == "date":
        return [_days(cell, name) if cell else None for cell in cells]
    mark = _decimal_mark(cells, name)
    return [_number(cell, name, mark) if cell else None for cell in cells]


def _encoded(rows: list) -> dict:
    """The features of each node."""
    own: list = [{} for _ in rows]
    for name, kind, fill, spellings in COLUMNS:
        values = (
            [_cell(row, name) or None for row in rows] if kind == "category" else _values_of(rows, name, kind)
        )
        for features, value in zip(own, values, strict=True):
            if value is None:
                features.update({name: fill, f"{name} is missing": 1})
            else:
                features.update(
                    {f"{name}={spellings.get(value, value)}": 1} if kind == "category" else {name: value}
                )
    nodes: dict = {}
    for row, features in zip(rows, own, strict=True):
        if not (node := _cell(row, TABLES["id"])):
            raise ValueError("a node has no id")
        if nodes.setdefault(node, features) != features:
            raise ValueError(f"node {node!r} is listed twice, with different values")
    return nodes


def _linked(rows: list, nodes: dict) -> list:
    """Each pair of nodes once, with its weight."""
    rule, weighs = TABLES["repeats"], TABLES["weight"] and TABLES["repeats"] != "count"
    ends = [(_cell(row, TABLES["source"]), _cell(row, TABLES["target"])) for row in rows]
    ways = {_cell(row, TABLES["direction"]).lower() for row in rows if TABLES["direction"]}
    if CONTRACT["directed"] and ways & {"undirected", "mutual", "false", "no", "0"}:
        raise ValueError("an edge is marked as undirected; list it both ways, as directed")
    known = [at for at, (source, target) in enumerate(ends) if source in nodes and target in nodes]
    if len(known) < len(rows) and TABLES["unknown"] != "skip":
        raise ValueError(
            f"an edge names an unknown node, {min({e for pair in ends for e in pair} - {*nodes})!r}"
        )
    ends = [ends[at] for at in known]
    weights = _values_of([rows[at] for at in known], TABLES["weight"]) if weighs else [1.0] * len(ends)
    given = sorted(weight for weight in weights if weight is not None)
    if weights and not given:
        raise ValueError(f"column {TABLES['weight']!r} holds no weights")
    if rule and not CONTRACT["directed"] and Counter(ends) != Counter(pair[::-1] for pair in ends):
        ends = [(min(pair), max(pair)) for pair in ends]
    pairs: dict = {}
    for pair, weight in zip(ends, weights, strict=True):
        pairs.setdefault(pair, []).append(given[(len(given) - 1) // 2] if weight is None else weight)
    merged = _MERGED.get(rule, math.fsum if weighs or rule else max)
    return [(*pair, merged(values)) for pair, values in pairs.items()]


def _read_rows(nodes: Any, edges: Any) -> tuple:
    features = _encoded(list(nodes))
    return features, _linked(list(edges), features)


def predict_tables(nodes: Any, edges: Any) -> dict:
    """As `predict`, from the rows of the two tables. Each row is a dict by column; ids come back as text."""
    return predict(*_read_rows(nodes, edges))


def _rows(path: Path, wanted: str) -> list:
    """The rows of a CSV file in UTF-8, below the header that names the wanted column."""
    if path.suffix.lower() == ".parquet":
        raise ValueError(f"{path.name} is not a CSV file; read it yourself, and call predict_tables")
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    for separator in ",;\t|":
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = (
                list(map(_unescaped, row))
                for row in csv.reader(file, delimiter=separator, skipinitialspace=True)
            )
            header = next((row for row in lines if wanted.lower() in map(str.lower, row)), None)
            body = [row for row in lines if any(row)]
        if any(cell for row in body for cell in row[len(header or ()) :]):
            raise ValueError(f"{path.name} has a row that is longer than its header")
        if header:
            return [dict(zip(header, row + [""] * len(header), strict=False)) for row in body]
    raise KeyError(wanted)


def _read_folder(folder: Path) -> tuple:
    nodes, edges = (folder / TABLES[key] for key in ("nodes_file", "edges_file"))
    return _read_rows(_rows(nodes, TABLES["id"]), _rows(edges, TABLES["source"]))


# The end of the reader.
