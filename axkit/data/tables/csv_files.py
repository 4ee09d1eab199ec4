"""CSV files, read as people save them and written so that spreadsheets take text for text."""

import csv
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from axkit.arrays import Ints
from axkit.data.limits import LIMITS, check_size, checked_file
from axkit.data.tables.cells import Table, positions, text_array
from axkit.errors import InputError, some
from axkit.files import PathLike, read_text, replacing, text_lines
from axkit.progress import progress

_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 30  # lines
_BLOCK = 2**24  # bytes; no row may be longer
_LINE_END = r"\r\n?|\n"
_COMMENTS = ("#", "%")
_FORMULA = re.compile(r"['\s]*[=+\-@]")  # with apostrophes, so that escaping can be undone
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')


class _Row(NamedTuple):
    separator: str
    line: int  # its last
    cells: list[str]


def read_table(
    path: PathLike,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    wide: bool = False,
    ids: Container[str] = (),
) -> Table:
    """A CSV file whose header has the `required` columns::

        for line, (target, node, feature) in read_table(path, ["target"], ["node", "feature"]):

    The separator is the one under which the header is found. Titles above the header, blank rows and
    spaces around cells are passed over, and short rows end in empty cells. Cells stay text: 007 is not 7.
    A file that starts with two of the `ids` needs no header.
    """
    text = read_text(checked_file(path))
    top = list(islice(text_lines(text), _HEADER_WITHIN))
    separator, skipped, header = _find_header(top, required, optional, ids, path)
    body = bytearray(text[sum(map(len, top[:skipped])) :], "utf-8")
    del text
    if separator == " ":
        body = bytearray(re.sub(rb'("[^"]*")|(?<![^ \r\n]) +', rb"\1", body))
    _check_quotes(body, separator, skipped, path)
    cells, lines = _columns(body, separator, len(header), skipped, path)
    table = Table(path, header, cells, required, optional, wide=wide, lines=lines, separator=separator)
    blank = np.ones(len(table), bool)
    for column in range(len(header)):
        if not (blank := blank & table.empty(column)).any():
            break
    table.keep(~blank)
    return table


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file, whole or not at all. None is an empty cell.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `read_table` removes.
    """
    with replacing(path) as file:
        for row in chain([header], rows):
            file.write((",".join(map(_escaped, row)) + "\n").encode())


def _escaped(cell: Any) -> str:
    text = "" if cell is None else str(cell)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _trimmed(row: list[str]) -> list[str]:
    """A row without spaces around its cells and without the empty cells at its end."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _top_rows(lines: list[str], separator: str) -> Iterator[_Row]:
    """The rows that hold anything, as far as they make sense under this separator."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from (_Row(separator, reader.line_num, cells) for cells in map(_trimmed, reader) if cells)
    except csv.Error:
        return


def _find_header(
    lines: list[str], required: Sequence[str], optional: Sequence[str], ids: Container[str], path: PathLike
) -> _Row:
    """The first row with the most of the wanted names; if none is required, the one that most rows fit."""
    if (widest := max((line.count(s) for line in lines for s in ",;\t|"), default=0)) > LIMITS["columns"]:
        check_size(widest + 1, "columns", path)
    unseparated = {number for number, line in enumerate(lines, 1) if not re.search(r"[,;\t|]", line)}
    rows = [row for separator in _SEPARATORS for row in _top_rows(lines, separator)]
    rows = [
        row for row in rows if row.separator != " " or (row.line in unseparated and (ids or not required))
    ]
    if not rows:
        raise InputError(f"found no header; expected the columns {some(required, 6) or 'by name'}", path)

    def merit(row: _Row) -> tuple[int, ...]:
        below = [len(other.cells) for other in rows if other.separator == row.separator and other > row]
        fits = not required and len(row.cells) >= max([2, *below]) and row.cells[0][:2] != "# "
        named = (len(positions(row.cells, names)) for names in (required, optional))
        return *named, fits * (1 + sum(width > 1 for width in below)), -row.line, len(row.cells)

    best = max(rows, key=merit)
    if merit(best)[0] == len(required):
        # Sorting a sheet can move its header down. Rows that run into it are then no title.
        for separator, line, cells in rows:
            above = (separator, line + 1, len(cells)) == (best.separator, best.line, len(best.cells))
            if above and len(cells) > 1 and not cells[0].startswith("#") and not cells[0].endswith(":"):
                raise InputError("this row is above the header; move it below, or remove it", path, line)
    else:
        first = min((row.line for row in rows if not row.cells[0].startswith(_COMMENTS)), default=0)
        names = [*required, *optional]
        for separator, line, cells in rows:
            if line == first and 2 <= len(cells) <= len(names) and cells[0] in ids and cells[1] in ids:
                return _Row(separator, line - 1, names[: len(cells)])
    return best._replace(cells=list(map(_unescaped, best.cells)))


def _check_quotes(body: bytearray, separator: str, skipped: int, path: PathLike) -> None:
    """Arrow lets a stray quote swallow the rows below it, and takes a quote after a space for text."""
    ends = f"{separator}\r\n".encode()
    regular = re.compile(rb'(?:[^"]++|(?<![^%b])"(?:[^"]++|"")*+"(?![^%b]))*+' % (ends, ends))
    at = body.find(b'"')
    while at >= 0 and (at := regular.match(body, at).end()) < len(body):  # type: ignore[union-attr]
        start = at
        while start and body[start - 1] == ord(" ") and separator != " ":
            start -= 1
        if start and body[start - 1] not in ends:
            at += 1  # within a cell, as in 5" disk
        elif start < at:
            body[start], body[at], at = body[at], body[start], start
        else:
            line = skipped + 1 + len(re.findall(_LINE_END.encode(), body[:at]))
            raise InputError("a quote is misplaced or never closed", path, line)


def _columns(
    body: bytearray, separator: str, width: int, skipped: int, path: PathLike
) -> tuple[list[Any], Ints]:
    """The columns of text below the header, and the line on which each row starts."""
    names, quotes = list(map(str, range(width))), b'"' in body
    uneven: dict[int, list[str]] = {}  # by row; Arrow takes only rows of the header's width

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = _trimmed(next(csv.reader([row.text], delimiter=separator), []))
        return "skip"

    batches, schema = [], pa.schema([(name, pa.string()) for name in names])
    try:
        with progress(f"Reading {Path(path).name}, MB", len(body) >> 20) as advance:
            for batch in arrow_csv.open_csv(
                pa.BufferReader(pa.py_buffer(body or b"\n")),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
                arrow_csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                arrow_csv.ConvertOptions(column_types=schema),
            ):
                batches.append(batch)
                advance(min(_BLOCK, len(body)) >> 20)
    except pa.ArrowInvalid as error:
        raise InputError(f"cannot be read as a table ({error})", path) from error
    table = pa.Table.from_batches(batches, schema)
    if uneven:
        padded = [(cells + [""] * width)[:width] for cells in uneven.values()]
        others = pa.table(list(map(text_array, zip(*padded, strict=True))), names)
        rows = np.delete(np.arange(len(table) + len(others)), list(uneven))
        table = pa.concat_tables([table, others]).take(np.argsort(np.r_[rows, list(uneven)]))
    spans = np.ones(len(table), np.int32)
    for cells in table.columns if quotes else ():
        spans += np.asarray(pc.count_substring_regex(cells, _LINE_END))
    lines = skipped + 1 + np.cumsum(spans, dtype=np.int32) - spans
    for row, cells in uneven.items():
        if len(cells) > width:
            cause = f"{len(cells):,} cells under a header of {width:,}"
            raise InputError(f"{cause}; a cell that holds the separator needs quotes", path, int(lines[row]))
    columns = list(map(pc.utf8_trim_whitespace, table.columns))
    if b"'" in body:
        columns = [pc.replace_substring_regex(cells, f"^'({_FORMULA.pattern})", r"\1") for cells in columns]
    return columns, lines
