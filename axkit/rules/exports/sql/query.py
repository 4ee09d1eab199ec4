"""The whole query: it reads the tables, checks them, computes the quantities and runs the rules."""

from axkit.errors import placed
from axkit.rules.exports.runnable import check_runnable
from axkit.rules.exports.sql import graphs, long_layout, own_tables, quantities
from axkit.rules.exports.sql.dialects import Dialect, named
from axkit.rules.exports.sql.spelling import Checks, Steps, exists, number, rows, text
from axkit.rules.files.writing import preamble, rule_line
from axkit.rules.language import rounding
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.conditions import Condition
from axkit.rules.language.header import Header
from axkit.rules.language.scorecard import Scorecard


def _edge_checks(header: Header) -> Checks:
    checks, weighted = Checks(), exists("_links WHERE weight <> 1")
    if header.weighted:
        checks["the rules are for weighted edges, but these have no weights"] = (
            f"{exists('_links')} AND NOT {weighted}"
        )
    elif header.weighted is not None:
        checks["the rules are for unweighted edges, but these have weights"] = weighted
    if not header.directed:
        checks["the rules are for undirected edges, but an edge has two weights"] = exists(
            "_links a JOIN _links b ON a.source = b.target AND a.target = b.source\n"
            "    WHERE ABS(a.weight - b.weight) > 1e-9 * ABS(a.weight)"
        )
    return checks


def _scores(rules: Scorecard) -> list[str]:
    return [f"(q{rules.quantities[card.points]} + {number(card.base)})" for card in rules]


def _compared(rules: Classifier) -> str:
    """The table that the tests read. For a scorecard it has the least lead, less what rounding may take."""
    if not isinstance(rules, Scorecard):
        return "_quantities"
    size = " + ".join(f"ABS{score}" for score in _scores(rules))
    most = number(rounding.MOST_TOLERANCE)
    return (
        f"(SELECT *, {number(rules.lead)} - CASE WHEN slack < {most} THEN slack ELSE {most} END AS enough\n"
        f"    FROM (SELECT *, {number(rounding.TIE)} * ({size}) AS slack FROM _quantities) AS s) AS scored"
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
        return f"q{rules.quantities[condition.quantity]} {operator} {number(condition.cut)}"

    return [" AND ".join(map(test, rule.conditions)) or "1 = 1" for rule in rules]


def _reading(rules: Classifier) -> tuple[Steps, Checks, Steps]:
    """The steps that read the tables, the checks on them, and the steps that compute the quantities."""
    if rules.header.noun == "graph":
        return *graphs.inputs(rules), graphs.values(rules)
    steps, checks = own_tables.inputs(rules) if rules.header.encoding else long_layout.inputs(rules.header)
    return steps, checks | _edge_checks(rules.header), quantities.values(rules)


def _steps(rules: Classifier) -> Steps:
    steps, checks, values = _reading(rules)
    causes = "".join(f"\n    WHEN {test}\n      THEN {text(cause)}" for cause, test in checks.items())
    cases = "".join(f"\n    WHEN {test} THEN {place}" for place, test in enumerate(_tests(rules)))
    steps |= {"_breach(cause)": f"SELECT CASE{causes}\n  END"} | values
    return steps | {
        "_decided(node, place)": f"SELECT node, CASE{cases}\n  END FROM {_compared(rules)}",
        "_outcomes(place, class, rule)": rows(
            (at, rule.class_name, rule.id) for at, rule in enumerate(rules)
        ),
    }


def _about(rules: Classifier, dialect: Dialect) -> list[str]:
    """The opening comment."""
    lines = [] if isinstance(rules, Scorecard) else ["", *map(rule_line, rules)]
    lines += [
        "",
        f"For {dialect.name}. Returns (id, class, rule) for each {rules.header.noun}, "
        "with NULLs where no rule fires.",
    ]
    if rules.header.noun == "graph":
        lines += graphs.usage(rules)
    else:
        lines += own_tables.usage(rules) if rules.header.encoding else long_layout.usage(rules.header)
    lines += ["Input that breaks the contract stops the query with an error whose text names the cause."]
    return preamble(rules, "--") + [f"-- {part}".rstrip() for line in lines for part in line.split("\n")]


def source(rules: Classifier, dialect_name: str | None = None) -> str:
    dialect = named(dialect_name)
    check_runnable(rules, "SQL")
    with placed(rules.source):
        steps = dialect.planned(_steps(rules))
        dialect.check(rules, steps)
        query = (
            "WITH\n"
            + ",\n".join(f"{name} AS MATERIALIZED (\n  {query})" for name, query in steps.items())
            + "\nSELECT n.id, o.class, o.rule\n"
            "FROM _nodes n LEFT JOIN _decided d ON d.node = n.node\n"
            "  LEFT JOIN _outcomes o ON o.place = d.place\n"
            f"WHERE (SELECT CASE WHEN COUNT(cause) = 0 THEN 0 ELSE {dialect.failure} END FROM _breach) = 0"
        )
        return dialect.written("\n".join(_about(rules, dialect)), query)
