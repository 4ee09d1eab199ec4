"""Reading the tables nodes, edges and features, which has a row for each value."""

from axkit.rules.exports.sql.spelling import Checks, Steps, decimals, double, exists
from axkit.rules.language.header import Header


def usage(header: Header) -> list[str]:
    edges = "one row for each edge" if header.directed else "each edge once, or once in each direction"
    return [
        "Reads three tables. If yours have no weight or no value, add that column with 1 in every row.",
        "  nodes(id)",
        f"  edges(source, target, weight)    {edges}",
        "  features(node, feature, value)   one row for each value that is not 0; feature is text",
        "Repeats of an edge add up where edges have weights.",
    ]


def inputs(header: Header) -> tuple[Steps, Checks]:
    """The steps that end in _nodes, _cells and _links."""
    weighted, real = exists("edges WHERE weight <> 1"), exists("features WHERE value NOT IN (0, 1)")
    checks = {
        "weights and feature values must not be NULL": exists("edges WHERE weight IS NULL")
        + f" OR {exists('features WHERE value IS NULL')}"
    }
    totals = "(SELECT SUM(value) AS total FROM _cells GROUP BY node) AS sums"
    beyond_one = f"({exists('_cells WHERE value < 0')} OR {exists(f'{totals} WHERE total > 1.02')})"
    if header.features == "boolean":
        checks["the rules are for features of 0 or 1, but these have other values"] = real
    if header.features in ("real", "unnormalized"):
        checks["the rules are for real-valued features, but these are all 0 or 1"] = (
            f"NOT {real} AND {exists('_cells')}"
        )
    if header.features == "unnormalized":
        checks["the rules are for real-valued features, but these are row-normalised"] = (
            f"NOT {beyond_one}\n"
            f"    AND (SELECT AVG(CASE WHEN total >= 0.98 THEN 1 ELSE 0 END) FROM {totals}) > 0.5"
        )
    if header.features == "normalized":
        checks["the rules are for row-normalised features: divide each row by its sum"] = beyond_one
    merged = f"CASE WHEN {weighted} THEN SUM(weight) ELSE {double('1')} END"
    given = "(SELECT node, CAST(feature AS TEXT) AS feature, value FROM features WHERE value <> 0) AS f"
    steps = {
        "_nodes(node, id)": "SELECT DISTINCT id AS node, id FROM nodes",
        "_cells(node, feature, value)": decimals("node, feature", "value", given),
        "_listed(source, target, weight)": decimals("source, target", "weight", "edges"),
        "_links(source, target, weight)": f"SELECT source, target, "
        f"{'SUM(weight)' if header.weighted else merged}\n  FROM _listed GROUP BY source, target",
    }
    return steps, checks
