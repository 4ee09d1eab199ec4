"""The engines that a query can be written for, and their limits."""

import re
from collections import Counter
from dataclasses import dataclass
from math import inf

from axkit.errors import InputError
from axkit.rules.exports.sql.spelling import UNION, Steps
from axkit.rules.language.classifier import Classifier
from axkit.rules.language.scorecard import Scorecard

_HINT = "no rows; the planner now expects many"
_SPARE_COLUMNS = 3  # beside the quantities: the node, and two for a scorecard
_SPARE_DEPTH = 100  # for the steps around a rule, which SQLite counts too


@dataclass(frozen=True)
class Dialect:
    """An engine, with the limits of its default build or settings."""

    name: str
    translation: str | None = None  # sqlglot's name for it; None if it runs the query as it is
    #: What stops a query and quotes the cause. SQL has no standard way: a bad path does, or else a bad cast.
    failure: str = "LENGTH(json('{}') ->> ('$: ' || MIN(cause))) + CAST(MIN(cause) AS INTEGER)"
    hinted: bool = False  # whether its planner needs the help of `planned`
    columns: float = inf  # of one SELECT
    depth: float = inf  # of one expression
    nesting: float = inf  # of SELECTs, through the steps that they name
    unions: float = inf  # SELECTs in one UNION
    references: float = inf  # to one table, through the steps
    length: float = inf  # in bytes

    def planned(self, steps: Steps) -> Steps:
        """The steps, such that no join takes quadratic time.

        SQLite and PostgreSQL take a grouped or filtered step for a few rows, and join those in nested loops.
        """
        found = re.findall(r"(?:FROM (_\w+)(?: \w)?\s+(?:LEFT )?)?JOIN (_\w+)", "\n".join(steps.values()))
        joined = {name for pair in found for name in pair} - {"_nodes", "_median", "_lopsided"}
        hinted = dict(steps)
        for heading, query in steps.items():
            if self.hinted and heading.partition("(")[0] in joined and not query.startswith("VALUES"):
                nulls = ", ".join(["NULL"] * (heading.count(",") + 1))
                hinted[heading] += f"{UNION}SELECT {nulls} FROM _nodes WHERE node <> node /* {_HINT} */"
        return hinted

    def check(self, rules: Classifier, steps: Steps) -> None:
        """Refuse rules whose query the engine would refuse."""
        chained = len(rules) if isinstance(rules, Scorecard) else max(rule.size for rule in rules)
        unions = max(query.count(UNION) + 1 for query in steps.values())
        self._within(len(rules.quantities), self.columns - _SPARE_COLUMNS, "different quantities")
        self._within(chained, self.depth - _SPARE_DEPTH, "conditions in one rule, or cards")
        nesting, references = _expanded(steps)
        self._within(nesting, self.nesting, "nested queries, one for each hop among them")
        self._within(references, self.references, "references to one table, which grow with the hops")
        self._within(unions, self.unions, "columns to read, or hops to add up")

    def _within(self, needed: int, most: float, what: str) -> None:
        if needed > most:
            raise InputError(
                f"the rules need {needed:,} {what}, and a query for {self.name} can have {most:,}; "
                "make them smaller, choose another dialect, or export them as .py"
            )

    def written(self, comment: str, query: str) -> str:
        """The file for this engine."""
        if self.translation:
            from axkit.rules.exports.sql.translation import translated  # sqlglot is slow to load

            comment, query = translated(comment, query, self.translation)
        whole = f"{comment}\n{query};\n"
        self._within(len(whole.encode()), self.length, "bytes")
        return whole


def _expanded(steps: Steps) -> tuple[int, int]:
    """With each step in place of its name: how deep SELECTs nest, and how often one table is named."""
    levels, tables = Counter[str](), dict[str, Counter[str]]()
    for heading, query in steps.items():
        name, others = heading.partition("(")[0], re.findall(r'(?:FROM|JOIN) (\w+|"[^"]*")', query)
        levels[name] = 1 + min(query.count("(SELECT"), 2) + max(map(levels.__getitem__, others), default=0)
        tables[name] = sum((tables.get(other, Counter([other])) for other in others), Counter())
    named = tables["_nodes"] + tables["_decided"] + tables["_breach"]
    return 2 + max(levels.values()), max(named.values())


#: docs/sql.md has the source of each limit. The default has the tightest of its three engines.
DEFAULT = Dialect(
    "SQLite, DuckDB and PostgreSQL",
    hinted=True,
    columns=1664,
    depth=1000,
    nesting=600,
    unions=500,
    references=65_534,
)
DIALECTS = {
    "sqlite": Dialect("SQLite", hinted=True, columns=2000, depth=1000, unions=500, references=65_534),
    "duckdb": Dialect("DuckDB", depth=1000, nesting=600),
    "postgresql": Dialect("PostgreSQL", hinted=True, columns=1664),
    "mysql": Dialect("MySQL", "mysql", "LENGTH(UUID_TO_BIN(MIN(cause)))", columns=1017, nesting=63),
    "spark": Dialect("Spark", "spark", "RAISE_ERROR(MIN(cause))"),
    "bigquery": Dialect("BigQuery", "bigquery", "ERROR(MIN(cause))", columns=10_000, length=1_024_000),
    "snowflake": Dialect("Snowflake", "snowflake", "CAST(MIN(cause) AS INTEGER)"),
}


def named(name: str | None) -> Dialect:
    """The dialect of this name, in any case."""
    if name is None:
        return DEFAULT
    key = str(name).lower()
    if (found := DIALECTS.get("postgresql" if key == "postgres" else key)) is None:
        raise InputError(f"unknown dialect {name!r}; expected one of {', '.join(DIALECTS)}")
    return found
