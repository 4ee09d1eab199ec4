"""Names, numbers and common phrases, spelt so that SQLite, DuckDB and PostgreSQL read them alike."""

from collections.abc import Iterable

from axkit.errors import InputError
from axkit.rules.language import rounding
from axkit.text import quoted

#: Common table expressions, by name with columns. Names start with "_", so that none hides a user's table.
Steps = dict[str, str]
Checks = dict[str, str]  # why the input may be refused, and the test for it
UNION = "\n  UNION ALL "


def _carried(name: str) -> str:
    if "\0" in name:
        raise InputError(f"SQL cannot carry the NUL character in the name {name!r}")
    return name


def text(name: str) -> str:
    """A string. JSON has the only escapes that the three engines share."""
    if not _carried(name).isprintable():
        return f"(json({text(f'[{quoted(name)}]')}) ->> 0)"
    return "'" + name.replace("'", "''") + "'"


def identifier(name: str) -> str:
    """A user's table or column. Qualify a column, or SQLite takes one that is absent for a string."""
    return '"' + _carried(name).replace('"', '""') + '"'


def number(value: float) -> str:
    """A literal that no engine reads as an integer."""
    spelt = repr(float(value))
    return spelt if "e" in spelt else spelt + "e0"


def double(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def rows(cells: Iterable[Iterable[str | float]]) -> str:
    """A table of constants."""

    def literal(cell: str | float) -> str:
        return text(cell) if isinstance(cell, str) else str(cell) if isinstance(cell, int) else number(cell)

    return "VALUES\n    " + ",\n    ".join(f"({', '.join(map(literal, row))})" for row in cells)


def exists(found: str) -> str:
    """Whether a table has rows. Not every engine takes EXISTS outside WHERE."""
    return f"(SELECT COUNT(*) FROM {found}) > 0"


def is_numeral(cell: str) -> str:
    """Whether text is a plain number. Some engines cast any text without complaint."""
    rest = f"LOWER(LTRIM(LTRIM({cell}, '+-'), '0123456789.'))"
    return (
        f"({cell} NOT LIKE '%.%.%' AND ({rest} = ''\n"
        f"      OR LTRIM(LTRIM({rest}, 'e+-'), '0123456789') = '' AND LOWER({cell}) LIKE '%_e_%'))"
    )


def decimals(keys: str, column: str, table: str) -> str:
    """A query for the keys and a column, which it reads as `rounding.as_decimals` does."""

    def single(value: str) -> str:  # the nearest float32, by Veltkamp's splitting
        return f"{value} * 536870913e0 - ({value} * 536870913e0 - {value})"

    def scale(digits: int) -> str:
        return f"POWER(10, {digits} - e)"

    shorter = (f"ROUND(x * {scale(digits)}) / {scale(digits)}" for digits in rounding.SINGLE_DIGITS)
    low, high = map(number, rounding.SINGLE_RANGE)
    shifted = f"x * {scale(rounding.EXACT_DIGITS)}"
    return (
        f"SELECT {keys}, CASE  -- a float32 stands for the decimal that it prints as\n"
        f"    WHEN e IS NULL OR {shifted} = ROUND({shifted}) THEN x\n"
        + "".join(f"    WHEN {single(short)} = x THEN {short}\n" for short in shorter)
        + "    ELSE x END\n"
        f"  FROM (SELECT {keys}, x, CASE WHEN (x <> ROUND(x) OR ABS(x) > {number(rounding.WHOLE_UP_TO)})\n"
        f"      AND ABS(x) > {low} AND ABS(x) < {high} AND {single('x')} = x\n"
        "      THEN FLOOR(LOG10(ABS(x))) + 1 END AS e\n"
        f"    FROM (SELECT {keys}, {double(column)} AS x FROM {table}) AS doubles) AS sized"
    )
