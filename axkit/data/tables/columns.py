"""The columns of a table of nodes as they came, read as numbers, categories or dates on demand."""

import re
from collections.abc import Mapping
from unicodedata import normalize

import numpy as np

from axkit.arrays import Floats
from axkit.data.encoding import CATEGORY, DATE, MOST_CATEGORIES, NUMBER, Categories
from axkit.data.tables import dates
from axkit.data.tables.cells import Table, distinct, is_numeric, positions
from axkit.data.tables.numerals import TRUTH, Numerals, without_unit
from axkit.errors import guess, some

#: What stands for a missing number or date, in any case. Among categories, only an empty cell is missing.
MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", ".", "\\n"))
_CODE = re.compile(r"0\d+")  # such as a postcode
_SAMPLE = 2000  # different values, from which a column's kind is told


class Columns:
    """What an `Encoding` reads. `date_formats` starts as given, and gains the formats that are found."""

    def __init__(self, table: Table, date_formats: Mapping[str, str] | None = None) -> None:
        self.table = table
        self.date_formats = {self.named(name): format_ for name, format_ in (date_formats or {}).items()}

    def position(self, name: str) -> int:
        """Where the table has a column. Its case matters only if two names differ in nothing else."""
        header = self.table.header
        if (at := header.index(name) if name in header else positions(header, [name]).get(name)) is None:
            raise self.table.error(
                f"no column {name!r}{guess(name, header) or f'; the header has {some(header, 8)}'}"
            )
        return at

    def named(self, name: str) -> str:
        """A column's name as the header spells it."""
        return self.table.header[self.position(name)]

    def kind(self, name: str) -> str:
        """What most of a column's values are. So a slip among numbers is refused, and makes no category."""
        cells = self.table.cells[at := self.position(name)]
        if name in self.date_formats or is_numeric(cells):
            return DATE if name in self.date_formats else NUMBER
        texts = self.table.text(at).unique()[:_SAMPLE].to_pylist()
        texts = without_unit([text for text in texts if text.lower() not in MISSING])
        if 2 * sum(bool(dates.DATE_LIKE.fullmatch(text)) for text in texts) > len(texts):
            return DATE
        numbers = [
            text for text in texts if text.lower() not in TRUTH and not np.isnan(Numerals().read(text, 0))
        ]
        return (
            NUMBER if 2 * len(numbers) > len(texts) and not any(map(_CODE.fullmatch, numbers)) else CATEGORY
        )

    def is_free_text(self, name: str) -> bool:
        """Whether a column of text has too many different values to be categories."""
        names, codes = self.categories(name)
        filled = np.bincount(codes)[[bool(text) for text in names]]
        once = np.sum(filled == 1)
        common = np.sort(filled)[-MOST_CATEGORIES:].sum()
        return bool(len(filled) >= 10 and 2 * max(once, filled.sum() - common) > filled.sum())

    def categories(self, name: str) -> Categories:
        """A column as text, without spaces around it and with one encoding of each accent."""
        texts, codes = distinct(self.table.text(self.position(name)))
        place: dict[str, int] = {}
        merged = [place.setdefault(normalize("NFC", text.strip()), len(place)) for text in texts]
        return Categories(list(place), np.array(merged, np.int32)[codes])

    def numbers(self, name: str, kind: str = NUMBER) -> Floats:
        """A column of numbers, or of dates as days since 1970; NaN where missing."""
        table, at = self.table, self.position(name)
        advice = f'; if it is no {kind}, list it under "categories" or "ignore"'
        if kind == DATE:
            return self._days(table.header[at], advice)
        values = table.parsed(at)
        if (gaps := np.isnan(values)).any() and not is_numeric(table.cells[at]):
            gaps = table.mapped(at, lambda text: text.strip().lower() in MISSING) > 0
        table.check_numbers(at, np.where(gaps, 0, values), advice)
        return values

    def _days(self, name: str, advice: str) -> Floats:
        names, codes = self.categories(name)
        filled = [code for code, text in enumerate(names) if text.lower() not in MISSING]
        texts, values = [names[code] for code in filled], np.full(len(names), np.nan)

        def refuse(place: int, cause: str) -> Exception:
            return self.table.error(
                f"{texts[place]!r:.60} in column {name!r} {cause}", int(np.argmax(codes == filled[place]))
            )

        if format_ := self.date_formats.get(name):
            values[filled] = read = [dates.days(text, format_) for text in texts]
            if np.isnan(read).any():
                raise refuse(int(np.isnan(read).argmax()), f"is not a date of the format {format_!r}")
            return values[codes]
        (format_, read), *others = dates.readings(texts).items()
        if len(read) < len(texts):
            raise refuse(len(read), f"is not a date like the others{advice}")
        for other, otherwise in others:
            choices = " or ".join(f'dates = {{"{name}" = "{choice}"}}' for choice in (format_, other))
            cause = f"may have the day or the month first; say which under [nodes] in axkit.toml: {choices}"
            raise refuse(int(np.not_equal(read, otherwise).argmax()), cause)
        self.date_formats[name], values[filled] = format_, read
        return values[codes]
