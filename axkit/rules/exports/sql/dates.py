"""Dates as days since 1970. The engines share no date function, so this works on text."""

import re
from collections.abc import Mapping

from axkit.errors import InputError
from axkit.rules.exports.sql.spelling import UNION, Steps, double, is_numeral, text

_MONTHS = "january february march april may june july august september october november december"
_TWO_DIGITS = "LENGTH(LTRIM(SUBSTR(rest, 1, 2), '0123456789')) = 0 AND LENGTH(rest) > 1"
_PLACES = {"Y": 1, "y": 1, "m": 6, "b": 6, "B": 6, "d": 9, "H": 12, "I": 12, "p": 12, "M": 15, "S": 18}


def _looked_up(key: str, values: Mapping[str, str | int]) -> str:
    return f"CASE LOWER({key})" + "".join(f" WHEN {k!r} THEN {v!r}" for k, v in values.items()) + " END"


def _field(directive: str) -> tuple[str, str]:
    """What a directive of strptime makes of the start of `rest`, in ISO's digits, and how much it takes."""
    if directive == "Y":
        return "SUBSTR(rest, 1, 4)", "4"
    if directive == "y":
        return "CASE WHEN SUBSTR(rest, 1, 2) < '69' THEN '20' ELSE '19' END || SUBSTR(rest, 1, 2)", "2"
    if directive in "bB":
        start, months = "SUBSTR(rest, 1, 3)", _MONTHS.split()
        month = _looked_up(start, {name[:3]: f"{at:02}" for at, name in enumerate(months, 1)})
        return month, "3" if directive == "b" else _looked_up(start, {name[:3]: len(name) for name in months})
    if directive == "p":
        hours = {f"{hour % 12 or 12:02}{'ap'[hour // 12]}m": f"{hour:02}" for hour in range(24)}
        return _looked_up("SUBSTR(iso, 12, 2) || SUBSTR(rest, 1, 2)", hours), "2"
    return (
        f"CASE WHEN {_TWO_DIGITS} THEN SUBSTR(rest, 1, 2) ELSE '0' || SUBSTR(rest, 1, 1) END",
        f"CASE WHEN {_TWO_DIGITS} THEN 2 ELSE 1 END",
    )


def _as_iso(prefix: str, cells: str, format_: str) -> tuple[Steps, str]:
    """Steps that read a field each, and a query for the cells in ISO 8601. A DATE column is that already."""
    first, *pieces = re.split(r"%(.)", format_)
    if first or not pieces or not set(pieces[::2]) <= set(_PLACES):
        return {}, f"SELECT node, name, cell FROM {cells}"
    if format_.startswith("%Y-%d"):
        raise InputError(f"SQL cannot tell dates of the format {format_!r} from those of a DATE column")
    columns = "(node, name, cell, iso, rest)"
    steps = {f"{prefix}0{columns}": f"SELECT node, name, cell AS c, '1900-01-01 00:00:00', cell FROM {cells}"}
    for at, (directive, after) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
        (digits, width), place = _field(directive), _PLACES[directive]
        steps[f"{prefix}{at + 1}{columns}"] = (
            f"SELECT node, name, cell, SUBSTR(iso, 1, {place - 1}) || {digits}\n"
            f"    || SUBSTR(iso, {place + (4 if place == 1 else 2)}),\n"
            f"    CASE WHEN SUBSTR(rest, 1 + {width}, {len(after)}) = {text(after)}\n"
            f"      THEN SUBSTR(rest, {1 + len(after)} + {width}) END\n  FROM {prefix}{at}"
        )
    last = f"{prefix}{len(steps) - 1}"
    return steps, f"SELECT node, name, COALESCE(CASE WHEN rest = '' THEN iso END, cell) FROM {last}"


def days(formats: Mapping[str, str], filled: str) -> Steps:
    """The steps that end in _days, which leaves out what is no date. A format of "" is ISO 8601.

    `filled` is a table of (node, name, cell), with a WHERE clause.
    """
    steps, queries = Steps(), []
    for at, (name, format_) in enumerate(formats.items()):
        own, query = _as_iso(f"_date{at}_", f"{filled} AND name = {text(name)}", format_)
        steps |= own
        queries.append(query)
    zones = "".join(
        f"\n    WHEN iso LIKE '%:%+{shape}' OR iso LIKE '%:%-{shape}' THEN {len(shape) + 1}"
        for shape in ("__:__", "____", "__")
    )
    fields = {"y": (1, 4), "m": (6, 2), "d": (9, 2), "hh": (12, 2), "mi": (15, 2)}
    parts = {name: f"SUBSTR(clock, {start}, {size})" for name, (start, size) in fields.items()}
    parts |= {"ss": "SUBSTR(clock, 18)", "zh": "SUBSTR(shift, 2, 2)", "zm": "SUBSTR(shift, 4, 2)"}
    valid = (
        "(clock LIKE '____-__-__' OR clock LIKE '____-__-_____:__' OR clock LIKE '____-__-_____:__:__%')\n"
        f"    AND {parts['m']} BETWEEN '01' AND '12' AND {parts['d']} BETWEEN '01' AND '31'\n"
        f"    AND {is_numeral('digits')}"
    )
    numbers = ",\n    ".join(double(f"'0' || {part}") for part in parts.values())
    return steps | {
        "_iso(node, name, iso)": UNION.join(queries),
        "_zoned(node, name, iso, cut)": "SELECT node, name, iso, LENGTH(iso) - CASE WHEN iso LIKE '%Z' THEN 1"
        f"{zones} ELSE 0 END FROM _iso",
        "_clocks(node, name, clock, shift)": "SELECT node, name, TRIM(SUBSTR(iso, 1, cut)), "
        "REPLACE(SUBSTR(iso, cut + 1), ':', '') FROM _zoned",
        f"_fields(node, name, east, {', '.join(parts)})": "SELECT node, name, "
        f"CASE WHEN shift LIKE '-%' THEN -1 ELSE 1 END,\n    {numbers}\n"
        f"  FROM (SELECT node, name, clock, shift, {' || '.join(list(parts.values())[:6])} AS digits\n"
        f"    FROM _clocks) AS c\n  WHERE {valid}",
        "_days(node, name, value)": "SELECT node, name, (86400 * (365 * yr + FLOOR(yr / 4) - FLOOR(yr / 100) "
        "+ FLOOR(yr / 400)\n    + FLOOR((153 * mo + 2) / 5) + d - 719469) + secs) / 86400\n"
        "  FROM (SELECT node, name, d, 3600 * (hh - east * zh) + 60 * (mi - east * zm) + ss AS secs,\n"
        "    CASE WHEN m < 3 THEN y - 1 ELSE y END AS yr, CASE WHEN m < 3 THEN m + 9 ELSE m - 3 END AS mo\n"
        "    FROM _fields) AS from_march",
    }
