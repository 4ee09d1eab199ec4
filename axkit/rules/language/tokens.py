"""The words, names and numbers of a rule file: writing them, and reading a line of them."""

import json
import re
from datetime import datetime, timedelta

from axkit.arrays import LARGEST
from axkit.data.encoding import DATE, EPOCH, Column
from axkit.errors import InputError

_TOKEN = re.compile(
    r"""(?P<name>"(?:[^"\\]|\\.)*")
      | (?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<word>[^\W\d]\w*)
      | (?P<comment>\#.*)
      | (?P<symbol>>=|<=|!=|\S)""",
    re.VERBOSE,
)


def numeral(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def literal(value: float, *, date: bool) -> str:
    """A threshold as a number, or as the date that is so many days from 1970."""
    return Column("a date", DATE).literal(value) if date else numeral(value)


class Tokens:
    """One line of a rule file, read from left to right. Words match in any letter case."""

    def __init__(self, text: str) -> None:
        found = [(str(match.lastgroup), match.group()) for match in _TOKEN.finditer(text)]
        self._ahead = [token for token in reversed(found) if token[0] != "comment"]

    def __bool__(self) -> bool:
        return bool(self._ahead)

    def extend(self, following: "Tokens") -> None:
        """Continue with another line."""
        self._ahead[:0] = following._ahead

    def at(self, kind: str) -> bool:
        """Whether a "name", "number", "date", "word" or "symbol" comes next."""
        return bool(self._ahead) and self._ahead[-1][0] == kind

    def then(self, *choices: str) -> bool:
        """Whether one of these words comes after the next token."""
        return len(self._ahead) > 1 and self._ahead[-2][1].lower() in choices

    def take(self, *choices: str) -> str | None:
        """Read the next word or symbol if it is one of these."""
        if self._ahead and self._ahead[-1][1].lower() in choices:
            return self._ahead.pop()[1].lower()
        return None

    def expect(self, *choices: str) -> str:
        """Read one of these words or symbols."""
        if (taken := self.take(*choices)) is None:
            raise self.unexpected(" or ".join(map(repr, choices)))
        return taken

    def word(self, what: str) -> str:
        """Read any word, as it is written."""
        return self._read("word", what)

    def name(self, what: str) -> str:
        """Read a name in double quotes."""
        text = self._read("name", f"{what} in straight double quotes")
        try:
            return str(json.loads(text, strict=False))
        except ValueError:
            raise InputError(f"bad escape in {text!r:.60}; write a backslash twice") from None

    def number(self, what: str = "a number") -> float:
        """Read a number, with its sign if it has one."""
        value = float((self.take("+", "-") or "") + self._read("number", what))
        if not abs(value) <= LARGEST:
            raise InputError(f"numbers must be at most {LARGEST:g} in size")
        return value

    def threshold(self) -> float:
        """Read a number, or a date as the days since 1970."""
        if not self.at("date"):
            return self.number("a threshold")
        text = self._read("date", "a date")
        try:
            return (datetime.fromisoformat(text) - EPOCH) / timedelta(days=1)
        except ValueError:
            raise InputError(f"{text} is no date; write year-month-day") from None

    def whole(self, what: str, most: int) -> int:
        """Read a whole number from 0 to `most`."""
        if not (value := self.number(what)).is_integer() or not 0 <= value <= most:
            raise InputError(f"{what} must be a whole number from 0 to {most:,}, got {numeral(value)}")
        return int(value)

    def end(self, what: str = "the end of the line") -> None:
        """Check that nothing is left."""
        if self._ahead:
            raise self.unexpected(what)

    def unexpected(self, expected: str) -> InputError:
        """The error for finding something else here."""
        text = self._ahead[-1][1] if self._ahead else ""
        found = {"": "the end of the line", '"': "a quote that is never closed"}.get(text, f"{text!r:.60}")
        return InputError(f"expected {expected}, found {found}")

    def _read(self, kind: str, what: str) -> str:
        if not self.at(kind):
            raise self.unexpected(what)
        return self._ahead.pop()[1]
