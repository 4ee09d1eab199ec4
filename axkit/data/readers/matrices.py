"""Files of numbers without a header, a row a line, as TU and OGB write them."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from axkit.arrays import LARGEST, out_of_range
from axkit.data.limits import LIMITS, check_size, checked_file
from axkit.errors import InputError
from axkit.files import naming, read_text, text_lines


def unpacked_text(path: Path) -> str:
    """The text of a file, which is compressed if its name ends in .gz."""
    if path.suffix != ".gz":
        return read_text(checked_file(path))
    try:
        with naming(path), gzip.open(path, "rt", encoding="utf-8-sig", newline="") as file:
            pieces, size = [], 0
            while size <= LIMITS["bytes"] and (piece := file.read(2**24)):
                pieces.append(piece)
                size += len(piece)
    except (EOFError, zlib.error, UnicodeDecodeError) as error:
        raise InputError(f"not a whole gzip file of UTF-8 text ({error})", path) from error
    check_size(size, "bytes", path)
    return "".join(pieces)


class Matrix:
    """The numbers in a file, separated by commas or else by spaces. Blank lines are passed over."""

    def __init__(self, path: Path, columns: int | None = None, *, whole: bool = True) -> None:
        self.path, self._text = path, unpacked_text(path)
        self._separator = "," if "," in self._text else None
        self._whole = whole
        first = next(self._rows(), (0, ""))[1]
        self._width = columns or len(first.split(self._separator))
        check_size(self._width, "columns", path)
        try:
            lines = filter(str.strip, text_lines(self._text))
            self.values: Any = self._parse(lines) if first else np.empty((0, self._width), np.int64)
        except ValueError:
            raise self._first_mistake() from None
        if len(bad := out_of_range(self.values)):
            cause = f"numbers must be finite and at most {LARGEST:g} in size, got {self.values.flat[bad[0]]}"
            raise self.error(cause, bad[0] // self._width)

    def _rows(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(text_lines(self._text), 1) if line.strip())

    def _parse(self, lines: Any) -> Any:
        values = np.loadtxt(lines, np.float64, None, self._separator, ndmin=2, quotechar='"')
        if values.shape[1] != self._width:
            raise ValueError
        if self._whole and not np.all((values == np.floor(values)) & (np.abs(values) < 2**53)):
            raise ValueError
        return values.astype(np.int64) if self._whole else values  # numpy.savetxt writes 1 as 1.0e+00

    def _first_mistake(self) -> InputError:
        """Narrow a failure down to a block of lines, and then to a line."""
        rows, step = self._rows(), 4096
        while block := list(islice(rows, step)):
            try:
                self._parse([line for _, line in block])
            except ValueError:
                if step == 1:
                    break
                rows, step = iter(block), 1
        number, line = block[0]
        noun = "whole number" if self._whole else "number"
        wanted = f"one {noun}" if self._width == 1 else f"{self._width:,} {noun}s separated by commas"
        return InputError(f"expected {wanted}, got {line.strip()!r:.60}", self.path, number)

    def error(self, cause: str, row: int) -> InputError:
        """An error about one row."""
        return InputError(cause, self.path, next(islice(self._rows(), row, None))[0])

    def expect_rows(self, count: int, each: str) -> "Matrix":
        """This matrix, if it has a row for `each` of `count` things."""
        if len(self.values) != count:
            raise InputError(
                f"expected {count:,} lines, one for each {each}, got {len(self.values):,}", self.path
            )
        return self

    def within(self, lowest: int, highest: Any, what: str) -> Any:
        """The values, if all are in this range. `highest` may be a column with a value for each row."""
        highest = np.broadcast_to(highest, self.values.shape)
        if len(bad := np.argwhere((self.values < lowest) | (self.values > highest))):
            at = tuple(bad[0])
            raise self.error(
                f"{what} must be from {lowest} to {highest[at]:,}, got {self.values[at]:,}", at[0]
            )
        return self.values
