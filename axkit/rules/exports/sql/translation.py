"""The query in another dialect, by sqlglot, with repairs where that alone would change its meaning."""

import json
import re
from functools import reduce

import sqlglot
from sqlglot import exp

from axkit.errors import InputError


def _portable(node: exp.Expression) -> exp.Expression:
    """Without what only the first three engines read."""
    if isinstance(node, exp.JSONExtractScalar):  # `spelling.text`; these dialects have escapes of their own
        return exp.Literal.string(json.loads(next(node.this.find_all(exp.Literal)).name)[0])
    if isinstance(node, exp.CTE):
        node.set("materialized", None)
        if values := node.find(exp.Values):
            names = node.alias_column_names
            table = exp.values([tuple(row.expressions) for row in values.expressions], "v", names)
            node.set("this", exp.select(*names).from_(table, copy=False))
    return node


def _mysql(node: exp.Expression) -> exp.Expression:
    if isinstance(node, exp.Cast) and node.is_type("text"):  # text is compared without case or accents
        return exp.Collate(this=node.copy(), expression=exp.var("utf8mb4_bin"))
    if isinstance(node, exp.Trim) and node.expression:  # TRIM takes a prefix, and not a set of characters
        pattern = exp.Literal.string(f"^[{re.escape(node.expression.name)}]+")
        return exp.RegexpReplace(this=node.this, expression=pattern, replacement=exp.Literal.string(""))
    return node


def _spark(node: exp.Expression) -> exp.Expression:
    if node.is_string and "${" in node.name:  # Spark fills in ${name}, even within strings
        parts = map(exp.Literal.string, re.split(r"(?<=\$)(?=\{)", node.name))
        return exp.paren(reduce(lambda a, b: exp.DPipe(this=a, expression=b), parts))  # type: ignore[arg-type,return-value]
    if isinstance(node, exp.Identifier) and "${" in node.name:
        raise InputError(f"Spark would fill in a variable in the name {node.name!r}; rename it")
    return node


def _snowflake(node: exp.Expression) -> exp.Expression:
    if isinstance(node, exp.Identifier) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", node.name):
        return exp.to_identifier(node.name.upper(), quoted=node.quoted)  # as Snowflake stores such a name
    if isinstance(node, exp.Literal) and node.is_number and "e" in node.name:  # else it is fixed-point
        return exp.cast(exp.Literal.string(node.name), "double")
    return node


_REPAIRS = {"mysql": _mysql, "spark": _spark, "snowflake": _snowflake}


def translated(comment: str, query: str, dialect: str) -> tuple[str, str]:
    """The opening comment and the query."""
    tree = sqlglot.parse_one(query, read="duckdb")
    for repair in filter(None, [_portable, _REPAIRS.get(dialect)]):
        for node in reversed(list(tree.walk())):  # the innermost first
            if (repaired := repair(node)) is not node:  # type: ignore[arg-type]
                node.replace(repaired)
    written = tree.sql(dialect, pretty=True, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    return comment.replace("${", "$\\u007b") if dialect == "spark" else comment, written
