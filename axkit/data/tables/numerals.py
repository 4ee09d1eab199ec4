"""Numbers as people write them in tables: 0.5, 0,5, 1 234,5, $0.50, TRUE."""

import math
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from axkit.arrays import Floats

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_OTHER_MARK = {".": ",", ",": "."}
_NUMERAL = re.compile(r"\s*[+-]?[\d_' \u00a0\u202f\u2019]*([.,]\d{3})*[.,]?\d*([eE][+-]?\d+)?\s*")
_UNIT = re.compile(r"\s*([$€£¥₹%])\s*")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234: a fraction, or a thousand and more
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")


def without_unit(texts: list[str]) -> list[str]:
    """A column's cells without their currency or percent sign, if all its numbers but 0 have the same one."""
    signs = (tuple(_UNIT.findall(text)) for text in texts if re.search("[1-9]", text))
    first = next(signs, ())
    same = len(first) == 1 and all(other == first for other in signs)
    return [_UNIT.sub("", text) for text in texts] if same else texts


class Numerals:
    """Reads the numbers of one table, and learns from them which mark is its decimal one."""

    def __init__(self, usual_mark: str = ".") -> None:
        self.usual_mark = usual_mark
        self._proved: set[str] = set()
        self._doubtful: dict[str, tuple[str, int]] = {}

    def read_column(self, texts: Any) -> Floats:
        """The values of an Arrow column of text; NaN where a cell holds no number."""
        try:
            values = np.asarray(texts.cast(pa.float64())).copy()
        except pa.ArrowInvalid:
            different = pc.unique(texts)
            rows = np.asarray(pc.index_in(different, texts)).tolist()
            read = np.array(list(map(self.read, without_unit(different.to_pylist()), rows)), float)
            return read[np.asarray(pc.index_in(texts, different))]
        if pc.any(points := pc.match_substring(texts, ".")).as_py():
            doubtful = pc.match_substring_regex(texts, f"^{_EITHER_WAY.pattern}$")
            for telling in (doubtful, pc.and_not(points, doubtful)):  # one of each kind says it all
                if (row := pc.index(telling, True).as_py()) >= 0:
                    self.read(texts[row].as_py(), row)
        return values

    def read(self, text: str, row: int) -> float:
        """The value of a cell; NaN if it holds no number."""
        if text.lower() in TRUTH:
            return TRUTH[text.lower()]
        plain = text.replace("\N{MINUS SIGN}", "-")
        try:
            return float(self._plain(plain, row) if _NUMERAL.fullmatch(plain) else plain)
        except ValueError:
            return math.nan

    def _plain(self, text: str, row: int) -> str:
        if _EITHER_WAY.fullmatch(text):
            self._doubtful.setdefault(text[-4], (text, row))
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
        """A number, and its row, that was read as a fraction although the table does not settle it."""
        marks = self._proved or {self.usual_mark}
        return next((found for mark, found in self._doubtful.items() if marks != {mark}), None)
