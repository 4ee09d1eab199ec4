"""Numbers as people write them in tables: 0.5, 0,5, 1 234,5, TRUE."""

import math
import re
from collections.abc import Iterable

_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_OTHER_MARK = {".": ",", ",": "."}
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234: a fraction, or a thousand and more
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")


class Numerals:
    """Reads the numbers of one table, and learns from them which mark is its decimal one."""

    def __init__(self, usual_mark: str = ".") -> None:
        self.usual_mark = usual_mark
        self._proved: set[str] = set()
        self._doubtful: dict[str, tuple[str, int]] = {}

    def read(self, cell: object, line: int) -> float:
        """The value of a cell; NaN if it holds no number."""
        if isinstance(cell, str):
            if cell.lower() in _TRUTH:
                return _TRUTH[cell.lower()]
            cell = self._plain(cell.replace("\N{MINUS SIGN}", "-"), line)
        try:
            return float(cell)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            return math.nan

    def learns_from(self, texts: Iterable[str]) -> bool:
        """Whether these numbers, which Python can parse, must still go through `read` for their points."""
        return "." not in self._proved and "." in "".join(texts)

    def _plain(self, text: str, line: int) -> str:
        if _EITHER_WAY.fullmatch(text):
            self._doubtful.setdefault(text[-4], (text, line))
            return text.replace(",", ".")
        if grouped := _GROUPED.fullmatch(text):
            if grouped[2] in _OTHER_MARK:
                self._proved.add(_OTHER_MARK[grouped[2]])
            text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
        if "," in text:
            self._proved.add(",")
        elif "." in text:
            self._proved.add(".")
        return text.replace(",", ".")

    def ambiguous(self) -> tuple[str, int] | None:
        """A number, and its line, that was read as a fraction although the table does not settle it."""
        marks = self._proved or {self.usual_mark}
        return next((found for mark, found in self._doubtful.items() if marks != {mark}), None)
