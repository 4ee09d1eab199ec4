"""A table of Arrow columns, whatever it was read from, whose errors name the file and the line."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from axkit.arrays import LARGEST, Bools, Floats, Ints, out_of_range
from axkit.data.limits import check_size
from axkit.data.tables.numerals import Numerals
from axkit.errors import InputError, some
from axkit.files import PathLike

#: What other programs call these columns: Neo4j, Spark, SNAP and MUSAE among them.
_OTHER_NAMES = {
    "id": re.compile(r".*:id(\(.*\))?|_id"),
    "label": re.compile(r":label"),
    "source": re.compile(r".*:start_id(\(.*\))?|_start|from|src|(node|id)_?1"),
    "target": re.compile(r".*:end_id(\(.*\))?|_end|to|dst|(node|id)_?2"),
    "weight": re.compile(r"weight:(int|long|float|double)"),
}


def as_text(cell: object) -> str:
    """A cell as a name. One missing value turns a pandas column of integers into floats, so 7.0 is "7"."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None else str(cell)


def text_array(cells: Iterable[object]) -> Any:
    """An Arrow column of these cells as text."""
    return pa.array(list(map(as_text, cells)), pa.string())


def distinct(cells: Any) -> tuple[list[Any], Ints]:
    """The different values of an Arrow column, in the order of their first rows, and each row's code."""
    values = pc.unique(cells)
    return values.to_pylist(), np.asarray(pc.index_in(cells, values))


def is_numeric(cells: Any) -> bool:
    """Whether a column came as numbers, and not as text to be parsed."""
    return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)


def positions(header: Sequence[str], wanted: Iterable[str]) -> dict[str, int]:
    """Where a header has each wanted name: in any case, or else as another program calls that column."""
    folded, found = [name.strip().lower() for name in header], {}
    for name in wanted:
        if name.lower() in folded:
            found[name] = folded.index(name.lower())
        elif name in _OTHER_NAMES and (others := list(filter(_OTHER_NAMES[name].fullmatch, folded))):
            found[name] = folded.index(others[0])
    return found


class Table:
    """Named columns and numbered rows.

    Iterating gives ``(line, cells)``: the text of the `required` and then the `optional` columns, "" where
    a cell or an optional column is missing. Of equal headers the first counts. A caller that reads the other
    columns too passes `wide`. Methods take a wanted name, or any column's position.
    """

    def __init__(
        self,
        source: PathLike,
        header: Sequence[str],
        cells: Sequence[Any],
        required: Sequence[str] = (),
        optional: Sequence[str] = (),
        *,
        wide: bool = False,
        lines: Ints | None = None,  # of each row, in a text file
        separator: str | None = None,  # None where the cells are not from a text file
    ) -> None:
        check_size(len(header), "columns", source)
        self.source, self.header, self.separator = source, list(header), separator
        self.cells = [pa.chunked_array([own]) if isinstance(own, pa.Array) else own for own in cells]
        self.lines = np.arange(1, len(cells[0]) + 1 if cells else 1) if lines is None else lines
        self.numerals = Numerals("," if separator == ";" else ".")
        self._wanted = (*required, *optional)
        #: The position of each wanted column that the table has.
        self.columns = positions(header, self._wanted)
        if missing := [name for name in required if name not in self.columns]:
            raise self.error(f"no column {some(missing)}; the header has {some(header, 8) or 'no names'}")
        if not wide:
            self._refuse_lookalikes([name.strip().lower() for name in header])

    def _refuse_lookalikes(self, folded: list[str]) -> None:
        """Ignoring a column such as "weights" would change the result without a word."""
        for name in self._wanted:
            if folded.count(name) > 1:
                raise self.error(f"two columns are named {name!r}")
            alike = [other for other in folded if name in other and other not in self._wanted]
            if alike and name not in self.columns:
                raise self.error(f"column {alike[0]!r} would be ignored; name it {name!r}, or remove it")

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        return zip(self.lines.tolist(), zip(*map(self.texts, self._wanted), strict=True), strict=True)

    def error(self, cause: str, row: int | None = None) -> InputError:
        """An error about this table, or about one of its rows."""
        if row is not None and self.separator is None:
            return InputError(cause, f"{self.source}, row {self.lines[row]}")
        return InputError(cause, self.source, None if row is None else int(self.lines[row]))

    def keep(self, rows: Bools) -> None:
        """Drop all other rows."""
        if not rows.all():
            self.cells, self.lines = [cells.filter(rows) for cells in self.cells], self.lines[rows]

    def text(self, column: str | int, *, filled: bool = False) -> Any:
        """A column as Arrow text; with `filled`, no cell may be empty."""
        if (at := self.columns.get(column) if isinstance(column, str) else column) is None:
            return pa.repeat("", len(self))
        cells = self.cells[at]
        if pa.types.is_integer(cells.type) or cells.type in (pa.string(), pa.large_string(), pa.null()):
            cells = cells.cast(pa.string())
            cells = cells.fill_null("") if cells.null_count else cells
        else:
            cells = pa.chunked_array([text_array(cells.to_pylist())])
        if filled and (row := pc.index(cells, "").as_py()) >= 0:
            raise self.error(f"the {column} is empty", row)
        return cells

    def texts(self, column: str | int, *, filled: bool = False) -> list[str]:
        """The same as a list."""
        return self.text(column, filled=filled).to_pylist()

    def cell(self, column: int, row: int) -> str:
        """One cell as text; "" past the last row."""
        return as_text(self.cells[column][row].as_py()) if row < len(self) else ""

    def empty(self, column: str | int) -> Bools:
        """Which rows hold nothing in a column."""
        if isinstance(column, int) and is_numeric(self.cells[column]):
            return np.asarray(pc.is_null(self.cells[column], nan_is_null=True))
        return np.asarray(pc.binary_length(self.text(column))) == 0

    def mapped(self, column: str | int, meaning: Callable[[str], int]) -> Ints:
        """What each row's text means, worked out once for each different text."""
        texts, codes = distinct(self.text(column))
        return np.array(list(map(meaning, texts)), np.int32)[codes]

    def nodes(self, column: str | int, ids: Sequence[str], *, known: bool = True) -> Ints:
        """A column of node ids as indices, whether accents are part of their letters or follow them.

        An unknown id is refused, or else, without `known`, is -1.
        """
        cells, listed = self.text(column, filled=known), pa.array(ids, pa.string())
        nodes = np.asarray(pc.index_in(cells, listed).fill_null(-1)).copy()
        for form in ("NFC", "NFD"):
            if len(rows := np.flatnonzero(nodes < 0)):
                texts, codes = distinct(cells.take(rows))
                respelt = text_array(normalize(form, text) for text in texts)
                nodes[rows] = np.asarray(pc.index_in(respelt, listed).fill_null(-1))[codes]
        if known and len(rows := np.flatnonzero(nodes < 0)):
            raise self.error(
                f"unknown node {cells[rows[0]].as_py()!r}; the node ids are {some(ids)}", rows[0]
            )
        return nodes

    def parsed(self, column: int) -> Floats:
        """A column as numbers, NaN where a cell holds none. Call `settle` after the last column."""
        cells = self.cells[column]
        if is_numeric(cells) or pa.types.is_boolean(cells.type):
            return np.asarray(cells.cast(pa.float64(), safe=False)).copy()
        return self.numerals.read_column(self.text(column))

    def settle(self) -> None:
        """Refuse a parsed number whose meaning the table leaves open."""
        if found := self.numerals.ambiguous():
            raise self.error(
                f"{found[0]!r} may be a fraction or have a thousands separator; "
                "save the numbers with one kind of decimal mark and without thousands separators",
                found[1],
            )

    def check_numbers(self, column: int, values: Floats, advice: str = "") -> None:
        """Refuse the first of a column's values that is not a finite number."""
        if len(bad := out_of_range(values)):
            name, text = self.header[column], self.cell(column, bad[0])
            if not text:
                raise self.error(f"column {name!r} is empty or NaN; write a number, 0 for none", bad[0])
            wanted = "a number" if np.isnan(values[bad[0]]) else f"at most {LARGEST:g} in size"
            raise self.error(f"column {name!r} must be {wanted}, got {text!r:.60}{advice}", bad[0])

    def numbers(self, columns: Sequence[int]) -> Floats:
        """The columns at these positions, as a matrix of finite numbers."""
        values = np.column_stack([self.parsed(column) for column in columns])
        for column, own in zip(columns, values.T, strict=True):
            self.check_numbers(column, own)
        self.settle()
        return values

    def weights(self, name: str) -> Floats:
        """An optional column of numbers; ones if the table lacks it."""
        column = self.columns.get(name)
        return np.ones(len(self)) if column is None else self.numbers([column])[:, 0]
