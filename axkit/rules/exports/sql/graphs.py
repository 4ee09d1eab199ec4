"""Rules for whole graphs: reading the tables graphs, nodes and edges, and counting substructures."""

from typing import Any

from axkit.rules.exports.sql.spelling import UNION, Checks, Steps, exists, is_numeral, rows
from axkit.rules.exports.substructures import flattened, names_types
from axkit.rules.language.classifier import Classifier

_ANY_DEGREE = -1


def usage(rules: Classifier) -> list[str]:
    edges = "one row for each edge" if rules.header.directed else "each edge once, or once in each direction"
    return [
        "Reads three tables:",
        "  graphs(id)",
        "  nodes(graph, id, type)         ids need only differ within a graph; type is a name, or NULL",
        f"  edges(graph, source, target)   {edges}",
    ]


def inputs(rules: Classifier) -> tuple[Steps, Checks]:
    """The steps that end in _nodes, which are what is classified, _members and _links."""
    ends = ["t.target AS node, t.source AS other", "t.source AS node, t.target AS other"]
    sides = UNION.join(f"SELECT t.graph, {each} FROM edges t" for each in ends[: 2 - rules.header.directed])
    steps = {
        "_nodes(node, id)": "SELECT DISTINCT t.id AS node, t.id FROM graphs t",
        "_links(graph, node, other)": f"SELECT DISTINCT graph, node, other FROM ({sides}) AS sides\n"
        "  WHERE node <> other",
        "_degrees(graph, node, degree)": "SELECT graph, node, COUNT(*) FROM _links GROUP BY 1, 2",
        "_members(graph, node, type, degree)": "SELECT t.graph, t.id, COALESCE(CAST(t.type AS TEXT), ''), "
        "COALESCE(d.degree, 0)\n  FROM nodes t LEFT JOIN _degrees d ON d.graph = t.graph AND d.node = t.id",
    }
    checks = {
        "a node is listed twice in one graph": exists(
            "(SELECT graph FROM _members GROUP BY graph, node HAVING COUNT(*) > 1) AS twice"
        ),
        "a node belongs to a graph that is not listed": exists(
            "_members m LEFT JOIN _nodes g ON g.node = m.graph WHERE g.node IS NULL"
        ),
        "an edge names a node that is not listed in its graph": exists(
            "edges t LEFT JOIN _members a ON a.graph = t.graph AND a.node = t.source\n"
            "    LEFT JOIN _members b ON b.graph = t.graph AND b.node = t.target\n"
            "    WHERE a.node IS NULL OR b.node IS NULL"
        ),
    }
    if names_types(rules):
        checks["the rules know types by their names, but a node has a number for its type"] = exists(
            f"_members WHERE type <> '' AND {is_numeral('type')}"
        )
    return steps, checks


def values(rules: Classifier) -> Steps:
    """The steps that end in _quantities, which has a column for each: q0, q1, ..."""
    patterns = flattened(rules)
    if not patterns:
        return {"_quantities": "SELECT node FROM _nodes"}
    number = {subtree: at for at, subtree in enumerate(patterns)}
    steps = {
        "_patterns(pattern, depth, type, degree, branches)": rows(
            (number[one], one.depth, type_ or "", _ANY_DEGREE if degree is None else degree, len(branches))
            for one, (type_, degree, branches) in patterns.items()
        )
    }
    if needs := [(number[one], *need) for one, each in patterns.items() for need in each.branches.items()]:
        steps["_needs(pattern, branch, copies)"] = rows(needs)
    fitting = f"FROM _members m JOIN _patterns p ON p.type = m.type AND p.degree IN ({_ANY_DEGREE}, m.degree)"
    steps["_roots0(graph, node, pattern)"] = (
        f"SELECT m.graph, m.node, p.pattern\n  {fitting} WHERE p.branches = 0"
    )
    deepest = max((one.depth for one, pattern in patterns.items() if pattern.branches), default=0)
    for depth in range(1, deepest + 1):
        steps[f"_around{depth}(graph, node, branch, copies)"] = (
            "SELECT l.graph, l.node, r.pattern, COUNT(*)\n"
            f"  FROM _links l JOIN _roots{depth - 1} r ON r.graph = l.graph AND r.node = l.other\n"
            "  GROUP BY 1, 2, 3"
        )
        steps[f"_roots{depth}(graph, node, pattern)"] = (
            "SELECT graph, node, pattern FROM (  -- a node of the right type and degree, with every branch\n"
            f"    SELECT m.graph, m.node, p.pattern, 1 AS fits, p.branches AS lacking\n    {fitting}\n"
            f"    WHERE p.depth = {depth}{UNION}SELECT a.graph, a.node, n.pattern, 0, -1\n"
            f"    FROM _around{depth} a JOIN _needs n ON n.branch = a.branch AND n.copies <= a.copies\n"
            "  ) AS parts GROUP BY 1, 2, 3 HAVING SUM(fits) > 0 AND SUM(lacking) = 0"
        )
    quantities: Any = rules.quantities
    columns = "".join(
        f",\n    SUM(CASE pattern WHEN {number[quantity.subtree]} THEN 1 ELSE 0 END) AS q{at}"
        for quantity, at in quantities.items()
    )
    found = [f"SELECT graph, node, pattern FROM _roots{depth}" for depth in range(deepest + 1)]
    distinct = "\n    UNION ".join(found)  # a node without neighbours is found at two depths
    return steps | {
        "_quantities": f"SELECT node{columns}\n  FROM (SELECT node, -1 AS pattern FROM _nodes{UNION}"
        f"SELECT graph, pattern FROM ({distinct}) AS found) AS counted\n  GROUP BY node"
    }
