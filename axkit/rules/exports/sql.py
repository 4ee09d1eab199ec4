"""One SQL query that propagates the features and runs the rules, in SQLite 3.35+ and DuckDB."""

from collections.abc import Sequence

from axkit.errors import InputError
from axkit.files import PathLike, write_text
from axkit.rules.conditions import Condition
from axkit.rules.exports import check_runnable
from axkit.rules.header import Header
from axkit.rules.quantities import Count, Near, Own, Quantity, WeightedSum
from axkit.rules.ruleset import RuleSet
from axkit.rules.scorecard import Scorecard
from axkit.rules.writing import preamble

Steps = dict[str, str]  # common table expressions, by name with columns

_USAGE = """
Reads three tables and returns (id, class, rule) for each node, with NULLs where no rule fires:
  nodes(id)
  edges(source, target, weight)    weight 1 if there is none; {edges}
  features(node, feature, value)   one row for each value that is not 0; feature is text
A query cannot refuse its input, so it is for you to check the contract above."""


def _text(name: str) -> str:
    if "\0" in name:
        raise InputError(f"SQL cannot carry the NUL character in the name {name!r}")
    return "'" + name.replace("'", "''") + "'"


def _number(value: float) -> str:
    """A literal that every engine reads as a double, and not as an integer or a decimal."""
    text = repr(float(value))
    return text if "e" in text else text + "e0"


def _values(rows: list[str]) -> str:
    return "VALUES\n    " + ",\n    ".join(f"({row})" for row in rows)


def _matrix(header: Header) -> Steps:
    """The steps that end in S as the table ``matrix(receiver, sender, weight)``."""
    rule = header.propagation
    ends = "source, target" if rule.reverse else "target, source"
    given = f"SELECT {ends}, CAST(weight AS DOUBLE) FROM edges"
    if not header.directed:
        given = "SELECT source, target, CAST(weight AS DOUBLE) FROM edges\n  UNION "
        given += "SELECT target, source, CAST(weight AS DOUBLE) FROM edges"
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
    steps = {
        f"{name}_terms(quantity, feature, weight)": _values(terms),
        f"{name}0(node, quantity, value)": f"SELECT f.node, t.quantity, SUM(t.weight * {value})\n"
        f"  FROM features f JOIN {name}_terms t ON t.feature = f.feature WHERE f.value <> 0 GROUP BY 1, 2",
    }
    for hop in range(1, len(hop_weights)):
        steps[f"{name}{hop}(node, quantity, value)"] = (
            "SELECT m.receiver, h.quantity, SUM(m.weight * h.value)\n"
            f"  FROM {name}{hop - 1} h JOIN matrix m ON m.sender = h.node GROUP BY 1, 2"
        )
    used = [(hop, weight) for hop, weight in enumerate(hop_weights) if weight]
    return steps, [
        f"SELECT node, quantity, {_number(weight)} * value FROM {name}{hop}" for hop, weight in used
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
        f"SELECT r.node, c.quantity, 1 FROM reach{farthest} r\n"
        "  JOIN features f ON f.node = r.other AND f.value <> 0\n"
        "  JOIN counted c ON c.feature = f.feature AND r.distance BETWEEN c.nearest AND c.farthest"
    ]


def _tests(rules: RuleSet, index: dict[Quantity, int]) -> list[str]:
    """For each rule, when it fires."""
    if isinstance(rules, Scorecard):
        scores = [f"(q{index[card.points]} + {_number(card.base)})" for card in rules]
        return [
            "\n     AND ".join(
                f"{own} - {other} >= {_number(rules.cut)}" for j, other in enumerate(scores) if j != i
            )
            for i, own in enumerate(scores)
        ]

    def test(condition: Condition) -> str:
        return f"q{index[condition.quantity]} {'>=' if condition.above else '<'} {_number(condition.cut)}"

    return [" AND ".join(map(test, rule.conditions)) or "1 = 1" for rule in rules]


def write(rules: RuleSet, path: PathLike) -> None:
    check_runnable(rules, "SQL")
    header, index = rules.header, {quantity: position for position, quantity in enumerate(rules.quantities)}
    parts = [
        _sums(header, "near", header.hop_weights, {q: i for q, i in index.items() if isinstance(q, Near)}),
        _sums(header, "own", [1], {q: i for q, i in index.items() if isinstance(q, Own)}),
        _counts({q: i for q, i in index.items() if isinstance(q, Count)}),
    ]
    columns = "".join(
        f",\n    SUM(CASE quantity WHEN {i} THEN value ELSE 0 END) AS q{i}" for i in index.values()
    )
    cases = "".join(f"\n    WHEN {test} THEN {place}" for place, test in enumerate(_tests(rules, index)))
    names = [f"{place}, {_text(rule.class_name)}, {_text(rule.id)}" for place, rule in enumerate(rules)]
    steps, shares = _matrix(header), ["SELECT id, -1, 0e0 FROM nodes"]  # so that every node gets a row
    for own_steps, own_shares in parts:
        steps |= own_steps
        shares += own_shares
    steps |= {
        "shares(node, quantity, value)": "\n  UNION ALL ".join(shares),
        "quantities": f"SELECT node{columns}\n  FROM shares GROUP BY node",
        "decided(node, place)": f"SELECT node, CASE{cases}\n  END FROM quantities",
        "outcomes(place, class, rule)": _values(names),
    }
    edges = "one row for each edge" if header.directed else "each edge once, or once in each direction"
    lines = [f"-- {line}".rstrip() for line in [*preamble(rules), *_USAGE.format(edges=edges).splitlines()]]
    lines += ["WITH", ",\n".join(f"{name} AS MATERIALIZED (\n  {query})" for name, query in steps.items())]
    lines += ["SELECT node AS id, class, rule FROM decided LEFT JOIN outcomes USING (place);"]
    write_text(path, "\n".join(lines) + "\n")
