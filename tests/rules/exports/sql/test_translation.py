import pytest
import sqlglot
from sqlglot import exp

import axkit
from axkit.text import quoted
from tests.support.databases import LOADERS
from tests.support.export_cases import rules_on, write_tables
from tests.support.rule_cases import AWKWARD, rules_from
from tests.support.rule_engines import in_axkit

OTHERS = ["mysql", "spark", "bigquery", "snowflake"]


@pytest.mark.filterwarnings("ignore::axkit.errors.InputWarning")
@pytest.mark.parametrize("dialect", OTHERS)
def test_a_translation_parses_and_still_runs_when_translated_back(dialect, tmp_path):
    files = write_tables(tmp_path / "data")
    rules = rules_on(tmp_path / "data")
    rules.export(tmp_path / "r.sql", dialect=dialect)
    query = (tmp_path / "r.sql").read_text(encoding="utf-8")
    assert "MATERIALIZED" not in query
    tree = sqlglot.parse_one(query, read=dialect)
    tree.set("where", None)  # which raises errors in the engine's own way
    for collated in list(tree.find_all(exp.Collate)):
        collated.replace(collated.this)
    rows = LOADERS["DuckDB, read_csv"](tree.sql("duckdb", comments=False), files)
    assert {id_: tuple(rest) for id_, *rest in rows} == in_axkit(rules, axkit.load_graph(tmp_path / "data"))


@pytest.mark.parametrize("dialect", OTHERS)
def test_names_stay_text(dialect, tmp_path):
    names = [*AWKWARD, "ends in \\", "*/ `x` /*"]
    body = "\n".join(f'R{at} {quoted(name)} if own("a") > {at}' for at, name in enumerate(names))
    rules_from(body, classes=names).export(tmp_path / "r.sql", dialect=dialect)
    tree = sqlglot.parse_one((tmp_path / "r.sql").read_text(encoding="utf-8"), read=dialect)
    assert {literal.name for literal in tree.find_all(exp.Literal)} >= set(names)


def test_spark_finds_no_variable_to_fill_in(tmp_path):
    rules_from('R1 "yes" if own("${env:HOME}") > 0').export(tmp_path / "r.sql", dialect="spark")
    assert "${" not in (tmp_path / "r.sql").read_text()
