import pytest

import axkit
from tests.support.rule_cases import SAMPLES, path_graph, rules_from
from tests.support.rule_engines import ENGINES, in_axkit


def wide(count):
    return rules_from("\n".join(f'R{at} "yes" if own({at + 1} * "x") > 3' for at in range(count)))


def long(count):
    return rules_from('R1 "yes" if ' + " and ".join(f'own("x") > {-at}' for at in range(count)))


def far(count, weight=0):
    return rules_from('R1 "yes" if near("x") > 0.1', header=f"hop_weights: {f'{weight}, ' * count}1")


@pytest.mark.parametrize(
    ("make", "count", "dialect", "roomier", "message"),
    [
        (wide, 1662, "postgresql", "sqlite", "1,662 different quantities.*PostgreSQL can have 1,661"),
        (wide, 1662, None, "duckdb", "SQLite, DuckDB and PostgreSQL can have 1,661"),
        (long, 901, "sqlite", "postgresql", "901 conditions in one rule"),
        (far, 60, "mysql", None, "nested queries"),
        (far, 1000, "duckdb", "postgres", "nested queries"),
        (lambda count: far(count, 1), 200, "SQLite", "duckdb", "references to one table"),
    ],
)
def test_rules_past_an_engines_limit_are_refused(make, count, dialect, roomier, message, tmp_path):
    rules = make(count)
    with pytest.raises(axkit.InputError, match=message):
        rules.export(tmp_path / "r.sql", dialect=dialect)
    assert not list(tmp_path.iterdir())
    rules.export(tmp_path / "r.sql", dialect=roomier)


def test_the_longest_rule_that_is_allowed_runs(tmp_path):
    rules, graph = long(900), path_graph()
    assert ENGINES["SQLite"](rules, graph, tmp_path) == in_axkit(rules, graph)


def test_the_command_takes_a_dialect_for_sql_alone(cli, tmp_path):
    def export(name, dialect):
        return cli("export", SAMPLES / "scorecard-v1.dnf", "-o", tmp_path / name, "--dialect", dialect)

    assert export("r.sql", "bigquery")[0] == 0
    assert "AS FLOAT64" in (tmp_path / "r.sql").read_text()
    assert "expected one of sqlite" in export("r.sql", "oracle")[2]
    assert "only a .sql file" in export("r.py", "mysql")[2]
