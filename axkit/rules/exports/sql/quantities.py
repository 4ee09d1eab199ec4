"""From _nodes, _cells and _links to the value of each quantity at each node.

Each kind of quantity gives its steps, and queries for shares (node, quantity, value, size) that add up.
"""

from collections.abc import Iterable
from typing import Any

from axkit.rules.exports.sql.spelling import UNION, Steps, double, number, rows
from axkit.rules.language import rounding
from axkit.rules.language.aggregates import Aggregate, Mean, Tally
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count, Near, Own, WeightedSum

Part = tuple[Steps, list[str]]
_SHARE = "(node, quantity, value, size)"


def _among(numbers: Iterable[int]) -> str:
    return f"quantity IN ({', '.join(map(str, numbers))})"


def _arcs(header: Header) -> Steps:
    """Every edge in each direction that it runs."""
    given = "SELECT source, target, weight FROM _links"
    if not header.directed:
        given = (
            f"SELECT source, target, MAX(weight) FROM ({given}\n"
            "  UNION ALL SELECT target, source, weight FROM _links) AS ways GROUP BY source, target"
        )
    return {"_arcs(source, target, weight)": given}


def _matrix(header: Header) -> Steps:
    """The steps that end in S as the table _matrix."""
    rule, columns = header.propagation, "(receiver, sender, weight)"
    looped = f"SELECT {'source, target' if rule.reverse else 'target, source'}, weight FROM _arcs"
    looped += " WHERE source <> target" * (rule.loops == "replace")
    if rule.loops != "none":
        looped += f"{UNION}SELECT node, node, {number(rule.loop_weight)} FROM _nodes"
    if rule.loops == "fill":
        looped += "\n  LEFT JOIN _arcs ON source = node AND target = node WHERE source IS NULL"
    steps = _arcs(header) | {f"_looped{columns}": looped}
    if not rule.normalize:
        return steps | {f"_matrix{columns}": "SELECT receiver, sender, weight FROM _looped WHERE weight <> 0"}
    return steps | {
        "_degrees(node, degree)": "SELECT receiver, SUM(weight) FROM _looped GROUP BY receiver",
        f"_matrix{columns}": "SELECT receiver, sender, weight / SQRT(r.degree * s.degree)\n"
        "  FROM _looped JOIN _degrees r ON r.node = receiver JOIN _degrees s ON s.node = sender\n"
        "  WHERE weight <> 0 AND r.degree * s.degree > 0",
    }


def _at_every_node(header: Header, sums: dict[WeightedSum, int]) -> Part:
    """The steps that end in _own, as `WeightedSum.at_every_node`, and the shares of own()."""
    value = double("1") if header.features == "binarized" else "c.value"
    steps, parts = Steps(), ["SELECT node, -1, 0e0 FROM _nodes WHERE 1 = 0"]
    if terms := [(at, name, float(weight)) for one, at in sums.items() for name, weight in one.terms]:
        steps["_terms(quantity, feature, weight)"] = rows(terms)
        parts += [
            f"SELECT node, quantity, weight * {value} FROM _cells c JOIN _terms t ON t.feature = c.feature"
        ]
    if constants := [(at, one.constant) for one, at in sums.items() if one.constant]:
        steps["_constants(quantity, value)"] = rows(constants)
        parts += [f"SELECT node, quantity, {double('value')} FROM _nodes CROSS JOIN _constants"]
    if facts := list(enumerate((at, *fact) for one, at in sums.items() for fact in one.facts)):
        steps |= {
            "_facts(fact, quantity, weight, cut, above)": rows(
                (i, at, float(weight), fact.cut, int(fact.above)) for i, (at, fact, weight) in facts
            ),
            "_tested(fact, feature)": rows((i, name) for i, (_, fact, _) in facts for name in fact.features),
            "_found(node, fact, value)": f"SELECT node, fact, SUM({value})\n"
            "  FROM _cells c JOIN _tested t ON t.feature = c.feature GROUP BY node, fact",
        }
        parts += [
            f"SELECT n.node, quantity, {double('weight')} FROM _nodes n CROSS JOIN _facts f\n"
            "    LEFT JOIN _found v ON v.node = n.node AND v.fact = f.fact\n"
            "    WHERE CASE WHEN COALESCE(v.value, 0) >= cut THEN 1 ELSE 0 END = above"
        ]
    steps["_parts(node, quantity, value)"] = UNION.join(parts[1:] or parts)
    steps[f"_own{_SHARE}"] = "SELECT node, quantity, SUM(value), SUM(ABS(value)) FROM _parts GROUP BY 1, 2"
    own = [at for one, at in sums.items() if isinstance(one, Own)]
    return steps, [f"SELECT node, quantity, value, size FROM _own WHERE {_among(own)}"] * bool(own)


def _near(header: Header, sums: dict[Near, int]) -> Part:
    steps = _matrix(header) if len(header.hop_weights) > 1 else {}
    steps[f"_near0{_SHARE}"] = f"SELECT node, quantity, value, size FROM _own WHERE {_among(sums.values())}"
    for hop in range(1, len(header.hop_weights)):
        steps[f"_near{hop}{_SHARE}"] = (
            "SELECT m.receiver, h.quantity, SUM(m.weight * h.value), SUM(ABS(m.weight) * h.size)\n"
            f"  FROM _near{hop - 1} h JOIN _matrix m ON m.sender = h.node GROUP BY 1, 2"
        )
    return steps, [
        f"SELECT node, quantity, {number(weight)} * value, {number(abs(weight))} * size FROM _near{hop}"
        for hop, weight in enumerate(header.hop_weights)
        if weight
    ]


def _aggregates(header: Header, sums: dict[Aggregate, int]) -> Part:
    """As `Evaluator.links` and `Aggregate.evaluate`."""
    sides = {
        "senders": "SELECT target AS node, source AS other, weight FROM _arcs",
        "receivers": "SELECT source AS node, target AS other, weight FROM _arcs",
    }
    both = (
        f"SELECT node, other, SUM(weight) AS weight FROM ({UNION.join(sides.values())}) AS ways GROUP BY 1, 2"
    )
    sides["neighbours"] = both if header.directed else sides["senders"]
    steps, ways = _arcs(header), dict[tuple[type, str, bool], list[int]]()
    for one, at in sums.items():
        ways.setdefault((type(one), one.over, one.by_weight), []).append(at)
        steps[f"_{one.over}(node, other, weight, total, members)"] = (
            "SELECT node, other, weight, SUM(ABS(weight)) OVER (PARTITION BY node), "
            f"COUNT(*) OVER (PARTITION BY node)\n  FROM ({sides[one.over]}) AS side\n"
            "  WHERE node <> other AND weight <> 0"
        )
    shares = []
    for (kind, over, by_weight), numbers in ways.items():
        share = "weight" if by_weight else double("1")
        share += f" / {'total' if by_weight else 'members'}" * (kind is Mean)
        parts = "1e0, 1e0" if kind is Tally else f"{share} * value, ABS({share}) * size"
        shares.append(
            f"SELECT s.node, quantity, {parts}\n"
            f"    FROM _{over} s JOIN _own o ON o.node = s.other WHERE {_among(numbers)}"
            + " AND value <> 0"
            * (kind is Tally)
        )
    return steps, shares


def _counts(header: Header, counts: dict[Count, int]) -> Part:
    farthest, columns = max(count.hop for count in counts), "(node, other, distance)"
    steps = _matrix(header) if farthest else {}
    steps["_counted(quantity, feature, nearest, farthest)"] = rows(
        (at, count.feature, count.distances[0], count.hop) for count, at in counts.items()
    )
    steps[f"_reach0{columns}"] = (
        "SELECT DISTINCT node, node AS other, 0 FROM _cells WHERE feature IN (SELECT feature FROM _counted)"
    )
    if farthest:  # with a step that stays, each hop names the one before only once
        steps["_moves(receiver, sender, hops)"] = (
            f"SELECT receiver, sender, 1 FROM _matrix{UNION}SELECT node, node, 0 FROM _nodes"
        )
    for hop in range(1, farthest + 1):
        steps[f"_reach{hop}{columns}"] = (
            "SELECT m.receiver, r.other, MIN(r.distance + m.hops)\n"
            f"  FROM _reach{hop - 1} r JOIN _moves m ON m.sender = r.node GROUP BY 1, 2"
        )
    return steps, [
        f"SELECT r.node, c.quantity, 1e0, 0e0 FROM _reach{farthest} r JOIN _cells f ON f.node = r.other\n"
        "  JOIN _counted c ON c.feature = f.feature AND r.distance BETWEEN c.nearest AND c.farthest"
    ]


def values(rules: Classifier) -> Steps:
    """The steps that end in _quantities, which has a column for each: q0, q1, ..."""
    zero = double("0")
    steps, shares = Steps(), [f"SELECT node, -1, {zero}, {zero} FROM _nodes"]  # so that every node gets a row
    kinds: dict[type, Any] = {
        WeightedSum: _at_every_node,
        Near: _near,
        Aggregate: _aggregates,
        Count: _counts,
    }
    for kind, part in kinds.items():
        if own := {one: at for one, at in rules.quantities.items() if isinstance(one, kind)}:
            own_steps, own_shares = part(rules.header, own)
            steps |= own_steps
            shares += own_shares
    low, high = map(number, rounding.SUM_RANGE)
    columns = "".join(
        f",\n    SUM(CASE quantity WHEN {at} THEN value ELSE 0 END) AS q{at}"
        for at in rules.quantities.values()
    )
    return steps | {
        f"_shares{_SHARE}": UNION.join(shares),
        "_settled(node, quantity, value)": "SELECT node, quantity, "
        "COALESCE(ROUND(value * scale) / scale, value)  -- without rounding errors\n"
        "  FROM (SELECT node, quantity, SUM(value) AS value,\n"
        f"    CASE WHEN SUM(size) > {low} AND SUM(size) < {high}\n"
        f"      THEN POWER(10, {rounding.SUM_DIGITS - 1} - FLOOR(LOG10(SUM(size)))) END AS scale\n"
        "    FROM _shares GROUP BY 1, 2) AS sums",
        "_quantities": f"SELECT node{columns}\n  FROM _settled GROUP BY node",
    }
