"""A table of cells, whatever it was read from, handed out in blocks of rows to keep memory small."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import LARGEST, Floats, Ints, out_of_range
from axkit.data.limits import check_size
from axkit.data.tables.numerals import Numerals
from axkit.errors import InputError, some
from axkit.files import PathLike

Cells = NDArray[np.object_]
Chunks = Iterable[tuple[Ints, Cells]]  # the line of each row, and rows x columns cells


def block_rows(width: int) -> int:
    """How many rows of this width make a block."""
    return max(1, min(512, 200_000 // max(width, 1)))


def in_blocks(rows: Iterator[tuple[int, Sequence[Any]]], width: int) -> Chunks:
    """Full rows, each with its line, as the chunks of a table."""
    while block := dict(islice(rows, block_rows(width))):
        yield np.array(list(block)), np.fromiter(chain(*block.values()), object).reshape(-1, width)


def as_text(cell: object) -> str:
    """A cell as a name. One missing value turns a pandas column of integers into floats, so 7.0 is "7"."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None else str(cell)


def find_node(id_: str, index: Mapping[str, int]) -> int:
    """The index of a node, whether its accents are part of their letters or follow them."""
    for spelling in (id_, normalize("NFC", id_), normalize("NFD", id_)):
        if spelling in index:
            return index[spelling]
    raise InputError(f"unknown node {id_!r}; the node ids are {some(index)}")


class Table:
    """Named columns and numbered rows, which can be gone through once.

    Iterating gives ``(line, cells)``: the text of the `required` and then the `optional` columns, ""
    where a cell or an optional column is missing. These names are in lower case and match a header in any
    case; of equal headers the first counts. Other columns are ignored unless the caller, who then passes
    `wide`, reads them from `blocks`.
    """

    def __init__(
        self,
        source: PathLike,
        header: Sequence[str],
        chunks: Chunks,
        required: Sequence[str] = (),
        optional: Sequence[str] = (),
        *,
        wide: bool = False,
        separator: str | None = None,  # None where the cells are Python values, and not from a text file
    ) -> None:
        check_size(len(header), "columns", source)
        self.source, self.header, self.separator = source, list(header), separator
        self.numerals = Numerals("," if separator == ";" else ".")
        self._chunks = iter(chunks)
        self._wanted = (*required, *optional)
        folded = [name.strip().lower() for name in header]
        #: The position of each wanted column that the table has.
        self.columns = {name: folded.index(name) for name in self._wanted if name in folded}
        if missing := [name for name in required if name not in self.columns]:
            raise self.error(f"no column {some(missing)}; the header has {some(header, 6) or 'no names'}")
        if not wide:
            self._refuse_lookalikes(folded)

    def _refuse_lookalikes(self, folded: list[str]) -> None:
        """Ignoring a column such as "weights" would change the result without a word."""
        for name in self._wanted:
            if folded.count(name) > 1:
                raise self.error(f"two columns are named {name!r}")
            alike = [other for other in folded if name in other and other not in self._wanted]
            if alike and name not in self.columns:
                raise self.error(f"column {alike[0]!r} would be ignored; name it {name!r}, or remove it")

    def error(self, cause: str, line: int | None = None) -> InputError:
        """An error about this table. Where there are no lines, rows count from 1."""
        if line is not None and self.separator is None:
            return InputError(cause, f"{self.source}, row {line}")
        return InputError(cause, self.source, line)

    def first_row(self) -> Sequence[Any]:
        """The cells of the first row, which stays to be read; empty cells if there is none."""
        for lines, cells in self._chunks:
            if len(lines):
                self._chunks = chain([(lines, cells)], self._chunks)
                return list(cells[0])
        return [""] * len(self.header)

    def blocks(self) -> Iterator["Block"]:
        """The rows, a block at a time."""
        yield from (Block(self, lines, cells) for lines, cells in self._chunks if len(lines))
        if found := self.numerals.ambiguous():
            raise self.error(
                f"{found[0]!r} may be a fraction or have a thousands separator; "
                "save the numbers with one kind of decimal mark and without thousands separators",
                found[1],
            )

    def __iter__(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        for block in self.blocks():
            columns = [block.texts(name) for name in self._wanted]
            yield from zip(block.lines.tolist(), zip(*columns, strict=True), strict=True)


@dataclass(frozen=True)
class Block:
    """Some rows of a table."""

    table: Table
    lines: Ints
    cells: Cells

    def error(self, cause: str, row: int) -> InputError:
        """An error about one row of this block."""
        return self.table.error(cause, int(self.lines[row]))

    def texts(self, name: str, *, filled: bool = False) -> list[str]:
        """A column as text; with `filled`, no cell may be empty."""
        if name not in self.table.columns:
            return [""] * len(self.lines)
        cells = self.cells[:, self.table.columns[name]].tolist()
        texts = cells if self.table.separator else list(map(as_text, cells))
        if filled and "" in texts:
            raise self.error(f"the {name} is empty", texts.index(""))
        return texts

    def nodes(self, name: str, index: Mapping[str, int]) -> Ints:
        """A column of node ids, as indices."""
        ids = self.texts(name, filled=True)
        nodes = np.fromiter(map(index.get, ids, repeat(-1)), np.int32, len(ids))
        for row in np.flatnonzero(nodes < 0).tolist():
            try:
                nodes[row] = find_node(ids[row], index)
            except InputError as error:
                raise self.error(str(error), row) from None
        return nodes

    def numbers(self, columns: Sequence[int] | Ints) -> Floats:
        """The columns at these positions, as a matrix of finite numbers."""
        cells = self.cells[:, columns].ravel()
        values = np.zeros(len(cells))
        todo = np.flatnonzero(cells != "0")
        if (plain := self._plain_numbers(cells[todo])) is not None:
            values[todo] = plain
        else:
            lines = self.lines[todo // len(columns)].tolist()
            values[todo] = list(map(self.table.numerals.read, cells[todo], lines))
        if len(bad := out_of_range(values)):
            row, column = divmod(int(bad[0]), len(columns))
            name, text = self.table.header[columns[column]], as_text(cells[bad[0]])
            if not text:
                raise self.error(f"column {name!r} is empty or NaN; write a number, 0 for none", row)
            wanted = "a number" if np.isnan(values[bad[0]]) else f"at most {LARGEST:g} in size"
            raise self.error(f"column {name!r} must be {wanted}, got {text!r:.60}", row)
        return values.reshape(len(self.lines), len(columns))

    def _plain_numbers(self, cells: Cells) -> Floats | None:
        """The fast path, for numbers as Python writes them."""
        try:
            values = cells.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            return None
        return None if self.table.separator and self.table.numerals.learns_from(cells) else values

    def weights(self, name: str) -> Floats:
        """An optional column of numbers; ones if the table lacks it."""
        column = self.table.columns.get(name)
        return np.ones(len(self.lines)) if column is None else self.numbers([column])[:, 0]
