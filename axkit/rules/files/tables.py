"""The header lines that say where the SQL and Python exports find a user's own tables."""

from collections.abc import Iterator
from typing import Any

from axkit.data.description import Description
from axkit.rules.language.tokens import Tokens
from axkit.text import quoted

#: Each line's key, the field that its first name sets, and the fields that may follow.
LINES = {
    "node_table": ("nodes_file", ("id", "dates")),
    "edge_table": ("edges_file", ("source", "target", "weight", "direction", "repeats", "unknown")),
}
TABLE_FIELDS = [field for file, fields in LINES.values() for field in (file, *fields)]


def table_lines(tables: Description) -> Iterator[str]:
    """Such as ``node_table: "accounts.csv", id "account_id", dates "opened" "%d/%m/%Y"``."""
    for key, (file, fields) in LINES.items():
        parts = [quoted(getattr(tables, file))]
        for field in fields:
            if field == "dates":
                parts += [f"dates {quoted(name)} {quoted(form)}" for name, form in tables.dates.items()]
            elif value := getattr(tables, field):
                parts.append(f"{field} {quoted(value)}")
        yield f"{key}: {', '.join(parts)}"


def read_table_line(key: str, tokens: Tokens) -> dict[str, Any]:
    """The fields of a `Description` that one line sets."""
    file, fields = LINES[key]
    found: dict[str, Any] = {file: tokens.name("a file")}
    while tokens.take(","):
        field, name = tokens.expect(*fields), tokens.name("a name")
        found[field] = found.get(field, {}) | {name: tokens.name("a format")} if field == "dates" else name
    return found
