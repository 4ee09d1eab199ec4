import json
import runpy
from collections import defaultdict
from importlib import resources

import jsonschema
import numpy as np
import pandas
import pytest

import axkit
from axkit.rules import exports
from tests.support.databases import LOADERS
from tests.support.export_cases import ON_TABLES, rules_on, write_tables
from tests.support.rule_engines import in_axkit

pytestmark = pytest.mark.filterwarnings("ignore::axkit.errors.InputWarning")
SQLITE, POSTGRES = "SQLite, as text", "PostgreSQL, as text"


def exported(rules, folder):
    rules.export(folder / "r.sql")
    rules.export(folder / "r.py")
    return (folder / "r.sql").read_text(encoding="utf-8"), runpy.run_path(folder / "r.py")


def check_values(rules, files, loader):
    """Every quantity at every node, in SQL and in Python."""
    folder = files[0].parent
    graph = axkit.load_graph(folder)
    expected = np.array([*rules.classifier.evaluator(graph).values(rules.classifier.quantities).values()]).T
    query, module = exported(rules, folder)
    query = query.partition("\nSELECT n.id")[0] + " SELECT * FROM _quantities CROSS JOIN _breach"
    rows = {node: values for node, *values in LOADERS[loader](query, files)}
    assert {row.pop() for row in rows.values()} == {None}
    np.testing.assert_allclose([rows[id_] for id_ in graph.ids], expected, rtol=1e-12)
    features, edges = module["_read_folder"](folder)
    weights = module["_weights"](edges)
    around = module["_matrix"](features, weights), module["_sides"](features, weights)
    columns = [module["_values"](*quantity, features, *around) for quantity in module["QUANTITIES"]]
    np.testing.assert_allclose([[own[id_] for own in columns] for id_ in graph.ids], expected, rtol=1e-12)


@pytest.mark.parametrize("loader", LOADERS)
def test_new_tables_give_what_axkit_gives_however_they_are_loaded(loader, tmp_path):
    write_tables(tmp_path / "old")
    rules, files = rules_on(tmp_path / "old"), write_tables(tmp_path / "new", seed=1)
    check_values(rules, files, loader)
    query, module = exported(rules, tmp_path)
    expected = in_axkit(rules, axkit.load_graph(tmp_path / "new"))
    assert len(set(expected.values())) > 3
    assert sorted(LOADERS[loader](query, files)) == sorted((id_, *own) for id_, own in expected.items())
    assert module["predict"](*module["_read_folder"](tmp_path / "new")) == expected


@pytest.mark.parametrize(
    ("edges", "both_ways"),
    [
        ('directed = true\nrepeats = "mean"\nunknown = "skip"', False),
        ('directed = true\nweight = ""', False),
        ('directed = false\nrepeats = "sum"', False),
        ('directed = false\nrepeats = "sum"', True),
        ('directed = false\nrepeats = "max"', False),
        ('directed = false\nrepeats = "min"', True),
        ('directed = false\nrepeats = "count"', False),
        ('directed = false\nweight = ""', False),
        ('directed = false\nweight = ""\nrepeats = "sum"', False),
    ],
)
def test_repeated_and_undirected_edges(edges, both_ways, tmp_path):
    files = write_tables(tmp_path / "data", edges=edges, both_ways=both_ways)
    check_values(rules_on(tmp_path / "data"), files, SQLITE)


def test_an_undirected_edge_listed_both_ways_counts_once_without_a_rule_for_repeats(tmp_path):
    files = write_tables(tmp_path / "data", edges="directed = false")
    files[1].write_text("from,to,order\nA1,A2,5\nA2,A1,5\nA1,A3,2\nA1,A3,1\n")
    check_values(rules_on(tmp_path / "data"), files, SQLITE)


@pytest.mark.parametrize(
    ("date", "loader"),
    [
        ("%d/%m/%Y", "DuckDB, read_csv"),
        ("%-m/%-d/%y %-I:%M %p", POSTGRES),
        ("%-d %b %Y", SQLITE),
        ("%B %-d, %Y %H:%M:%S", SQLITE),
        ("%Y-%m-%dT%H:%M:%S-03:30", SQLITE),
        ("%Y-%m-%d %H:%M+0100", SQLITE),
        ("%Y-%m-%dT%H:%M:%SZ", "PostgreSQL, typed"),
    ],
)
def test_dates_as_people_write_them(date, loader, tmp_path):
    files = write_tables(tmp_path / "data", date=date)
    check_values(rules_on(tmp_path / "data", ['own("opened")']), files, loader)


@pytest.mark.parametrize("loader", [SQLITE, POSTGRES, "DuckDB, read_csv"])
@pytest.mark.parametrize(
    ("table", "row", "message"),
    [
        (0, "Z,5O,CY,2020-01-01,2020-01-01,no,7,0", "Age|5O"),
        (0, "Z,1-2,CY,2020-01-01,2020-01-01,no,7,0", "Age|1-2"),
        (0, "Z,50,CY,2020-13-01,2020-01-01,no,7,0", "opened"),
        (0, "A1,500,CY,2020-01-01,2020-01-01,no,7,0", "listed twice"),
        (0, ",50,CY,2020-01-01,2020-01-01,no,7,0", "no id"),
        (1, "A1,Z,1", "unknown node"),
        (1, "A1,A2,much", "order|much"),
    ],
)
def test_tables_that_axkit_refuses_stop_the_exports(table, row, message, loader, tmp_path):
    files = write_tables(tmp_path / "data")
    query, module = exported(rules_on(tmp_path / "data", ['own("opened")']), tmp_path)
    files[table].write_text(f"{files[table].read_text()}{row}\n")
    with pytest.raises(Exception, match=f"^.*({message})"):
        LOADERS[loader](query, files)
    with pytest.raises(ValueError, match=message):
        module["_read_folder"](tmp_path / "data")


def test_an_absent_column_is_not_taken_for_text(tmp_path):
    files = write_tables(tmp_path / "data")
    query, _ = exported(rules_on(tmp_path / "data"), tmp_path)
    files[0].write_text(files[0].read_text().replace("vip", "other"))
    with pytest.raises(Exception, match=r"no such column: t\.vip"):
        LOADERS[SQLITE](query, files)


def test_an_undirected_edge_among_directed_ones_stops_the_exports(tmp_path):
    files = write_tables(tmp_path / "data")
    files[1].write_text("from,to,order,Type\nA1,A2,5,Directed\n")
    rules = rules_on(tmp_path / "data")
    check_values(rules, files, SQLITE)
    query, module = exported(rules, tmp_path)
    files[1].write_text("from,to,order,Type\nA1,A2,5,Directed\nA1,A3,5,Undirected\n")
    with pytest.raises(Exception, match="marked as undirected"):
        LOADERS[SQLITE](query, files)
    with pytest.raises(ValueError, match="marked as undirected"):
        module["_read_folder"](tmp_path / "data")


def test_sqlite_joins_no_two_large_steps_in_a_nested_loop(tmp_path):
    files = write_tables(tmp_path / "data", edges='directed = false\nrepeats = "sum"')
    query, _ = exported(rules_on(tmp_path / "data"), tmp_path)
    scans = defaultdict(set)
    for _, parent, _, step in LOADERS[SQLITE](f"EXPLAIN QUERY PLAN {query}", files):
        scans[parent] |= {step.split()[1]} if step.startswith("SCAN") else set()
    with_constants = [{"f", "w"}, {"c", "w"}, {"t", "c"}, {"n", "f"}, {"n", "o"}]
    for names in scans.values():
        assert len(names - {"_constants", "_median", "_lopsided"}) < 2 or names in with_constants


def test_rules_on_tables_go_into_every_other_format(tmp_path):
    write_tables(tmp_path / "data")
    rules = rules_on(tmp_path / "data")
    for suffix in ("json", "csv", "tex", "sympy"):
        rules.export(tmp_path / f"r.{suffix}")
    document = json.loads((tmp_path / "r.json").read_text())
    jsonschema.validate(document, json.loads((resources.files(exports) / "rules.schema.json").read_text()))
    assert document["contract"]["tables"]["source"] == "from"
    assert r"it's \symbol{92}\symbol{92} é" in (tmp_path / "r.tex").read_text(encoding="utf-8")
    assert set(rules.to_frame()["quantity"]) == set(ON_TABLES)
    symbols = {str(one) for one in runpy.run_path(tmp_path / "r.sympy")["FORMULAS"]["yes"].free_symbols}
    assert symbols >= {one for one in ON_TABLES if not one.startswith("near")}


@pytest.mark.parametrize("quantity", ['own("vip" = "yes")', 'own("vip")'])
@pytest.mark.parametrize("words", [("TRUE", "FALSE"), ("true", "false"), ("1", "0")])
def test_a_boolean_column_means_the_same_however_it_is_saved(words, quantity, tmp_path):
    def resave(yes, no):
        table.assign(vip=np.where(table.vip == "yes", yes, no)).to_csv(files[0], index=False)

    files = write_tables(tmp_path / "data")
    table = pandas.read_csv(files[0], dtype=str, keep_default_na=False)
    if "yes" not in quantity:  # as a number
        resave("1", "0")
    rules = rules_on(tmp_path / "data", [quantity])
    before = rules.header.admit(axkit.load_graph(tmp_path / "data")).features
    resave(*words)
    assert not (rules.header.admit(axkit.load_graph(tmp_path / "data")).features != before).nnz
    for loader in (SQLITE, "DuckDB, read_csv"):
        check_values(rules, files, loader)
