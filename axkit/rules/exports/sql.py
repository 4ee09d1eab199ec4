"""One SQL query that propagates the features and runs the rules, in SQLite 3.38+ and DuckDB."""

from collections.abc import Sequence

from axkit.errors import InputError
from axkit.rules.exports.runnable import check_runnable
from axkit.rules.files.writing import preamble
from axkit.rules.language import rounding
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Condition
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count, Near, Own, WeightedSum
from axkit.rules.language.scorecard import Scorecard
from axkit.text import quoted

Steps = dict[str, str]  # common table expressions, by name with columns

_USAGE = """
Reads three tables and returns (id, class, rule) for each node, with NULLs where no rule fires:
  nodes(id)
  edges(source, target, weight)    weight 1 if there is none; {edges}
  features(node, feature, value)   one row for each value that is not 0; feature is text
Repeats of an edge add up where edges have weights.
Input that breaks the contract stops the query with a "JSON path error" that names the cause."""


def _text(name: str) -> str:
    if "\0" in name:
        raise InputError(f"SQL cannot carry the NUL character in the name {name!r}")
    if not name.isprintable():  # JSON has the only escapes that both engines read
        return f"({_text(quoted(name))} ->> '$')"
    return "'" + name.replace("'", "''") + "'"


def _number(value: float) -> str:
    """A literal that every engine reads as a double, and not as an integer or a decimal."""
    text = repr(float(value))
    return text if "e" in text else text + "e0"


def _values(rows: list[str]) -> str:
    return "VALUES\n    " + ",\n    ".join(f"({row})" for row in rows)


def _decimals(keys: str, column: str, table: str) -> str:
    """A query for the keys and a column, which it reads as `rounding.as_decimals` does."""

    def single(value: str) -> str:  # the nearest float32, by Veltkamp's splitting
        return f"{value} * 536870913e0 - ({value} * 536870913e0 - {value})"

    def scale(digits: int) -> str:
        return f"POWER(10, {digits} - e)"

    shorter = (f"ROUND(x * {scale(digits)}) / {scale(digits)}" for digits in rounding.SINGLE_DIGITS)
    low, high = map(_number, rounding.SINGLE_RANGE)
    shifted = f"x * {scale(rounding.EXACT_DIGITS)}"
    return (
        f"SELECT {keys}, CASE  -- a float32 stands for the decimal that it prints as\n"
        f"    WHEN e IS NULL OR {shifted} = ROUND({shifted}) THEN x\n"
        + "".join(f"    WHEN {single(short)} = x THEN {short}\n" for short in shorter)
        + "    ELSE x END\n"
        f"  FROM (SELECT *, CASE WHEN (x <> ROUND(x) OR ABS(x) > {_number(rounding.WHOLE_UP_TO)})\n"
        f"      AND ABS(x) > {low} AND ABS(x) < {high} AND {single('x')} = x\n"
        "      THEN FLOOR(LOG10(ABS(x))) + 1 END AS e\n"
        f"    FROM (SELECT {keys}, CAST({column} AS DOUBLE) AS x FROM {table}) AS doubles) AS sized"
    )


def _inputs(header: Header) -> Steps:
    """The tables as the rules read them, and how they break the contract."""
    exists = "EXISTS (SELECT 1 FROM {})".format
    weighted, real = exists("edges WHERE weight <> 1"), exists("features WHERE value NOT IN (0, 1)")
    checks = {
        "weights and feature values must not be NULL": exists("edges WHERE weight IS NULL")
        + f" OR {exists('features WHERE value IS NULL')}"
    }
    if header.weighted:
        checks["the rules are for weighted edges, but these have no weights"] = (
            f"{exists('edges')} AND NOT {exists('links WHERE weight <> 1')}"
        )
    elif header.weighted is not None:
        checks["the rules are for unweighted edges, but these have weights"] = weighted
    if not header.directed:
        checks["the rules are for undirected edges, but an edge has two weights"] = exists(
            "links a JOIN links b ON a.source = b.target AND a.target = b.source\n"
            "    WHERE ABS(a.weight - b.weight) > 1e-9 * ABS(a.weight)"
        )
    totals = "(SELECT SUM(value) AS total FROM cells GROUP BY node) AS sums"
    beyond_one = f"({exists('cells WHERE value < 0')} OR {exists(f'{totals} WHERE total > 1.02')})"
    if header.features == "boolean":
        checks["the rules are for features of 0 or 1, but these have other values"] = real
    if header.features in ("real", "unnormalized"):
        checks["the rules are for real-valued features, but these are all 0 or 1"] = (
            f"NOT {real} AND {exists('cells')}"
        )
    if header.features == "unnormalized":
        checks["the rules are for real-valued features, but these are row-normalised"] = (
            f"NOT {beyond_one}\n"
            f"    AND (SELECT AVG(CASE WHEN total >= 0.98 THEN 1 ELSE 0 END) FROM {totals}) > 0.5"
        )
    if header.features == "normalized":
        checks["the rules are for row-normalised features: divide each row by its sum"] = beyond_one
    merged = "SUM(weight)" if header.weighted else f"CASE WHEN {weighted} THEN SUM(weight) ELSE 1e0 END"
    return {
        "cells(node, feature, value)": _decimals("node, feature", "value", "features WHERE value <> 0"),
        "listed(source, target, weight)": _decimals("source, target", "weight", "edges"),
        "links(source, target, weight)": f"SELECT source, target, {merged} FROM listed GROUP BY 1, 2",
        "breaches(cause)": "\n  UNION ALL ".join(
            f"SELECT {_text(cause)}\n    WHERE {test}" for cause, test in checks.items()
        ),
    }


def _matrix(header: Header) -> Steps:
    """The steps that end in S as the table ``matrix(receiver, sender, weight)``."""
    rule = header.propagation
    given = f"SELECT {'source, target' if rule.reverse else 'target, source'}, weight FROM links"
    if not header.directed:
        given = "SELECT source, target, MAX(weight) FROM (SELECT * FROM links\n"
        given += "  UNION ALL SELECT target, source, weight FROM links) AS ways GROUP BY 1, 2"
    looped = "SELECT * FROM arcs" + " WHERE receiver <> sender" * (rule.loops == "replace")
    if rule.loops != "none":
        looped += f"\n  UNION ALL SELECT id, id, {_number(rule.loop_weight)} FROM nodes"
        looped += " WHERE id NOT IN (SELECT sender FROM arcs WHERE receiver = sender)" * (
            rule.loops == "fill"
        )
    steps = {"arcs(receiver, sender, weight)": given, "looped(receiver, sender, weight)": looped}
    if not rule.normalize:
        return steps | {"matrix(receiver, sender, weight)": "SELECT * FROM looped WHERE weight <> 0"}
    return steps | {
        "degrees(node, degree)": "SELECT receiver, SUM(weight) FROM looped GROUP BY receiver",
        "matrix(receiver, sender, weight)": "SELECT receiver, sender, weight / SQRT(r.degree * s.degree)\n"
        "  FROM looped JOIN degrees r ON r.node = receiver JOIN degrees s ON s.node = sender\n"
        "  WHERE weight <> 0 AND r.degree * s.degree > 0",
    }


def _sums(
    header: Header, name: str, hop_weights: Sequence[float], sums: dict[WeightedSum, int]
) -> tuple[Steps, list[str]]:
    """The steps for near() or own(), and queries for their shares of the values."""
    terms = [
        f"{at}, {_text(feature)}, {_number(weight)}"
        for one, at in sums.items()
        for feature, weight in one.terms
    ]
    if not terms:
        return {}, []
    value = "1" if header.features == "binarized" else "f.value"
    own = f"SELECT f.node, t.quantity, t.weight * {value} AS value\n"
    own += f"    FROM cells f JOIN {name}_terms t ON t.feature = f.feature"
    for one, at in sums.items():
        own += f"\n    UNION ALL SELECT id, {at}, {_number(one.constant)} FROM nodes" * bool(one.centres)
    steps = {
        f"{name}_terms(quantity, feature, weight)": _values(terms),
        f"{name}0(node, quantity, value, size)": "SELECT node, quantity, SUM(value), SUM(ABS(value))\n"
        f"  FROM ({own}) AS parts GROUP BY 1, 2",
    }
    for hop in range(1, len(hop_weights)):
        steps[f"{name}{hop}(node, quantity, value, size)"] = (
            "SELECT m.receiver, h.quantity, SUM(m.weight * h.value), SUM(ABS(m.weight) * h.size)\n"
            f"  FROM {name}{hop - 1} h JOIN matrix m ON m.sender = h.node GROUP BY 1, 2"
        )
    return steps, [
        f"SELECT node, quantity, {_number(weight)} * value, {_number(abs(weight))} * size FROM {name}{hop}"
        for hop, weight in enumerate(hop_weights)
        if weight
    ]


def _counts(counts: dict[Count, int]) -> tuple[Steps, list[str]]:
    """The steps for count(), and a query for its values."""
    if not counts:
        return {}, []
    rows = [
        f"{index}, {_text(count.feature)}, {count.distances[0]}, {count.hop}"
        for count, index in counts.items()
    ]
    steps = {
        "counted(quantity, feature, nearest, farthest)": _values(rows),
        "reach0(node, other, distance)": "SELECT DISTINCT node, node, 0 FROM features\n"
        "  WHERE value <> 0 AND feature IN (SELECT feature FROM counted)",
    }
    farthest = max(count.hop for count in counts)
    for hop in range(1, farthest + 1):
        steps[f"reach{hop}(node, other, distance)"] = (
            f"SELECT node, other, MIN(distance) FROM (SELECT * FROM reach{hop - 1} UNION ALL\n"
            f"  SELECT m.receiver, r.other, {hop} FROM reach{hop - 1} r\n"
            "  JOIN matrix m ON m.sender = r.node) AS ways GROUP BY 1, 2"
        )
    return steps, [
        f"SELECT r.node, c.quantity, 1, 0 FROM reach{farthest} r\n"
        "  JOIN features f ON f.node = r.other AND f.value <> 0\n"
        "  JOIN counted c ON c.feature = f.feature AND r.distance BETWEEN c.nearest AND c.farthest"
    ]


def _settled() -> str:
    """A query that adds up the shares, as `rounding.settled` does."""
    low, high = map(_number, rounding.SUM_RANGE)
    return (
        "SELECT node, quantity, COALESCE(ROUND(value * scale) / scale, value)  -- without rounding errors\n"
        "  FROM (SELECT node, quantity, SUM(value) AS value,\n"
        f"    CASE WHEN SUM(size) > {low} AND SUM(size) < {high}\n"
        f"      THEN POWER(10, {rounding.SUM_DIGITS - 1} - FLOOR(LOG10(SUM(size)))) END AS scale\n"
        "    FROM shares GROUP BY 1, 2) AS sums"
    )


def _scores(rules: Scorecard) -> list[str]:
    return [f"(q{rules.quantities[card.points]} + {_number(card.base)})" for card in rules]


def _compared(rules: Classifier) -> str:
    """The table that the tests read. For a scorecard it has the least lead, less what rounding may take."""
    if not isinstance(rules, Scorecard):
        return "quantities"
    size = " + ".join(f"ABS{score}" for score in _scores(rules))
    most = _number(rounding.MOST_TOLERANCE)
    return (
        f"(SELECT *, {_number(rules.lead)} - CASE WHEN slack < {most} THEN slack ELSE {most} END AS enough\n"
        f"    FROM (SELECT *, {_number(rounding.TIE)} * ({size}) AS slack FROM quantities) AS s) AS scored"
    )


def _tests(rules: Classifier) -> list[str]:
    """For each rule, when it fires."""
    if isinstance(rules, Scorecard):
        scores = _scores(rules)
        return [
            "\n     AND ".join(f"{own} - {other} >= enough" for j, other in enumerate(scores) if j != i)
            for i, own in enumerate(scores)
        ]

    def test(condition: Condition) -> str:
        operator = ">=" if condition.above else "<"
        return f"q{rules.quantities[condition.quantity]} {operator} {_number(condition.cut)}"

    return [" AND ".join(map(test, rule.conditions)) or "1 = 1" for rule in rules]


def source(rules: Classifier) -> str:
    check_runnable(rules, "SQL")
    header, index = rules.header, rules.quantities
    parts = [
        _sums(header, "near", header.hop_weights, {q: i for q, i in index.items() if isinstance(q, Near)}),
        _sums(header, "own", [1], {q: i for q, i in index.items() if isinstance(q, Own)}),
        _counts({q: i for q, i in index.items() if isinstance(q, Count)}),
    ]
    columns = "".join(
        f",\n    SUM(CASE quantity WHEN {i} THEN value ELSE 0 END) AS q{i}" for i in index.values()
    )
    cases = "".join(f"\n    WHEN {test} THEN {place}" for place, test in enumerate(_tests(rules)))
    names = [f"{place}, {_text(rule.class_name)}, {_text(rule.id)}" for place, rule in enumerate(rules)]
    steps = _inputs(header) | _matrix(header)
    shares = ["SELECT id, -1, 0e0, 0e0 FROM nodes"]  # so that every node gets a row
    for own_steps, own_shares in parts:
        steps |= own_steps
        shares += own_shares
    steps |= {
        "shares(node, quantity, value, size)": "\n  UNION ALL ".join(shares),
        "settled(node, quantity, value)": _settled(),
        "quantities": f"SELECT node{columns}\n  FROM settled GROUP BY node",
        "decided(node, place)": f"SELECT node, CASE{cases}\n  END FROM {_compared(rules)}",
        "outcomes(place, class, rule)": _values(names),
    }
    edges = "one row for each edge" if header.directed else "each edge once, or once in each direction"
    lines = preamble(rules, "--") + [
        f"-- {line}".rstrip() for line in _USAGE.format(edges=edges).splitlines()
    ]
    lines += ["WITH", ",\n".join(f"{name} AS MATERIALIZED (\n  {query})" for name, query in steps.items())]
    lines += ["SELECT node AS id, class, rule FROM decided LEFT JOIN outcomes USING (place)"]
    lines += ["WHERE (SELECT COUNT(json_extract('{}', '$: ' || cause)) + COUNT(*) FROM breaches) = 0;"]
    return "\n".join(lines) + "\n"
