"""CSV files, read as people save them and written so that spreadsheets take text for text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.limits import LIMITS, check_size, checked_file
from axkit.data.tables.cells import Cells, Table, block_rows
from axkit.errors import InputError, some
from axkit.files import PathLike, read_text, replacing

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_PIECE = 65_536  # characters
_LINE_END = re.compile(r"\r\n?|\n")
_FORMULA = re.compile(r"['\s]*[=+\-@]")  # with apostrophes, so that escaping can be undone
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')

_Runs = Iterator[tuple[Ints, Iterable[str]]]  # the line of each row, and the cells of one row after another


def read_table(
    path: PathLike, required: Sequence[str], optional: Sequence[str] = (), *, wide: bool = False
) -> Table:
    """A CSV file whose header has the `required` columns::

        for line, (target, node, feature) in read_table(path, ["target"], ["node", "feature"]):

    The separator is the one under which the header is found. Titles above the header, blank rows and
    spaces around cells are passed over, and short rows end in empty cells. Cells stay text: 007 is not 7.
    """
    text = read_text(checked_file(path))
    separator, skipped, header = _find_header(text, required, optional, path)
    chunks = _chunks(text, separator, skipped, len(header), path)
    return Table(path, header, chunks, required, optional, wide=wide, separator=separator)


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file, whole or not at all. None is an empty cell.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `read_table` removes.
    """
    with replacing(path) as file:
        for row in chain([header], rows):
            file.write((",".join(map(_escaped, row)) + "\n").encode())


def text_lines(text: str) -> Iterator[str]:
    """The lines of a text with their ends, without a second copy of it all."""
    return chain.from_iterable(map(_lines, _pieces(text)))


def _lines(piece: str) -> Iterator[str]:
    return StringIO(piece, newline="")


def _pieces(text: str, start: int = 0) -> Iterator[str]:
    """A text in runs of whole lines."""
    while start < len(text):
        found = _LINE_END.search(text, start + _PIECE)
        end = found.end() if found else len(text)
        yield text[start:end]
        start = end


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


def _top_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows, each with its last line, as far as they make sense under this separator."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, _trimmed(row)) for row in reader)
    except csv.Error:
        return


def _find_header(
    text: str, required: Sequence[str], optional: Sequence[str], path: PathLike
) -> tuple[str, int, list[str]]:
    """The separator, last line and cells of the first row that has the most of the wanted names."""
    lines = list(islice(text_lines(text), _HEADER_WITHIN))
    if (widest := max((line.count(s) for line in lines for s in _SEPARATORS), default=0)) > LIMITS["columns"]:
        check_size(widest + 1, "columns", path)
    rows = [(s, line, row) for s in _SEPARATORS for line, row in _top_rows(lines, s) if row]
    if not rows:
        raise InputError(f"found no header; expected the columns {some(required, 6)}", path)

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int, int]:
        _, line, row = candidate
        names = {cell.lower() for cell in row}
        return len(names.intersection(required)), len(names.intersection(optional)), -line, len(row)

    separator, header_line, header = best = max(rows, key=merit)
    if merit(best)[0] == len(required):
        # Sorting a sheet can move its header down. Rows that run into it are then no title.
        for s, line, row in rows:
            if (s, line, len(row)) == (separator, header_line - 1, len(header)) and _looks_like_data(row):
                raise InputError("this row is above the header; move it below, or remove it", path, line)
    return separator, header_line, list(map(_unescaped, header))


def _looks_like_data(row: list[str]) -> bool:
    return len(row) > 1 and not row[0].startswith("#") and not row[0].endswith(":")


def _chunks(
    text: str, separator: str, skipped: int, width: int, path: PathLike
) -> Iterator[tuple[Ints, Cells]]:
    """The rows below the first `skipped` lines, without the blank ones."""
    escapes = "'" in text
    for starts, found in _split(text, separator, skipped, width, path):
        flat = list(map(str.strip, found))
        cells = np.fromiter(map(_unescaped, flat) if escapes else flat, object, len(flat)).reshape(-1, width)
        filled = slice(None) if all(flat) else np.any(cells != "", axis=1)
        yield starts[filled], cells[filled]


def _split(text: str, separator: str, skipped: int, width: int, path: PathLike) -> _Runs:
    """Runs of full rows without quotes are split at once, which is much faster than parsing them."""
    pieces = _pieces(text, sum(map(len, islice(text_lines(text), skipped))))
    for piece in pieces:
        if '"' in piece:  # a quoted cell may run on into the next piece
            lines = chain.from_iterable(map(_lines, chain([piece], pieces)))
            yield from _parsed(lines, separator, skipped, width, path)
            return
        plain = piece.replace("\r\n", "\n").replace("\r", "\n")
        count = plain.count("\n")
        cells = plain.replace("\n", f"{separator}\n{separator}").split(separator)
        whole = cells.pop() == "" and len(cells) == count * (width + 1)
        if whole and cells[width :: width + 1] == ["\n"] * count:
            del cells[width :: width + 1]
            yield np.arange(count) + skipped + 1, cells
        else:
            yield from _parsed(_lines(piece), separator, skipped, width, path)
        skipped += count


def _parsed(lines: Iterable[str], separator: str, skipped: int, width: int, path: PathLike) -> _Runs:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = skipped + reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, block_rows(width)))
        except csv.Error as error:
            cause = f"a quote is misplaced or never closed, or a cell is too long ({error})"
            raise InputError(cause, path, int(_starts(rows, first)[-1])) from error
        if not rows:
            return
        after = skipped + reader.line_num + 1
        starts = np.arange(first, after) if after - first == len(rows) else _starts(rows, first)[:-1]
        if set(map(len, rows)) != {width}:
            rows = [_fitted(row, width, path, line) for row, line in zip(rows, starts.tolist(), strict=True)]
        yield starts, chain.from_iterable(rows)


def _starts(rows: list[list[str]], first: int) -> Ints:
    """The line on which each row starts, and the line after them. A quoted cell can span lines."""
    return np.cumsum([first] + [1 + len(_LINE_END.findall(",".join(row))) for row in rows])


def _fitted(row: list[str], width: int, path: PathLike, line: int) -> list[str]:
    cells = _trimmed(row)
    if len(cells) > width:
        cause = (
            f"{len(cells):,} cells under a header of {width:,}; a cell that holds the separator needs quotes"
        )
        raise InputError(cause, path, line)
    return cells + [""] * (width - len(cells))
