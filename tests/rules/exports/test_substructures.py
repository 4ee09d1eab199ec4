import json
import runpy

import numpy as np
import pandas
import pytest
import sqlglot

import axkit
from axkit.rules.language.substructures import Subtree, colourings
from axkit.rules.language.tokens import Tokens
from tests.support import databases
from tests.support.molecule_cases import TYPES, tables_of
from tests.support.rule_engines import in_axkit

RUNS = [databases.frames_in_sqlite, databases.frames_in_duckdb, databases.frames_in_postgres]


def tangles(directed):
    """Small graphs with rings, loops, lone nodes and nodes without a type. One is empty."""
    random, graphs = np.random.default_rng(0), [(np.zeros((0, 0)), np.zeros((0, 4)))]
    for size in random.integers(1, 7, 150):
        edges = random.random((size, size)) < 0.25
        types = np.eye(5)[random.choice(5, size, p=[0.5, 0.1, 0.1, 0.15, 0.15])][:, :4]
        graphs.append((edges if directed else edges | edges.T, types))
    return axkit.GraphCollection.from_graphs(graphs, feature_names=TYPES, type_names=TYPES)


def written(folder, subtrees, directed=False):
    """A rule for each substructure. Some graphs get none."""
    lines = ["axkit rules 2", "kind: grounded", 'classes: "a", "it\'s"', "targets: graphs"]
    lines += ["edges: directed"] * directed
    lines += [f'R{at} "a" if nodes({one}) >= {1 + at % 2}' for at, one in enumerate(subtrees)]
    lines += ['Last "it\'s" if nodes(C) < 2 and nodes(*) >= 1']
    (folder / "rules.dnf").write_text("\n".join(lines))
    return axkit.load_rules(folder / "rules.dnf")


def in_python(rules, data, folder):
    rules.export(folder / "exported.py")
    predict, tables = runpy.run_path(folder / "exported.py")["predict"], tables_of(data)
    nodes, edges = (tables[name].to_numpy(object, na_value=None) for name in ("nodes", "edges"))
    return {
        id_: predict(dict(nodes[nodes[:, 0] == id_, 1:].tolist()), edges[edges[:, 0] == id_, 1:].tolist())
        for id_ in data.ids
    }


def in_sql(run, rules, tables, folder):
    rules.export(folder / "rules.sql")
    return {id_: (name, rule) for id_, name, rule in run((folder / "rules.sql").read_text(), tables)}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("run", [None, *RUNS])
def test_every_graph_gets_the_rule_that_axkit_gives(run, directed, tmp_path):
    data = tangles(directed)
    _, (shallow, _), (deep, _) = colourings(data, 2)
    listed = ["C(C, C, ...)", "*(C, ...)", 'C("odd \\"type\\"", *, ...)', "N(9 O)", "C(O())", "O()"]
    rules = written(
        tmp_path, [*deep[:40:2], *shallow[:30:3], *map(Subtree.parse, map(Tokens, listed))], directed
    )
    expected = in_axkit(rules, data)
    assert len(set(expected.values())) > 12
    assert (
        in_sql(run, rules, tables_of(data), tmp_path) if run else in_python(rules, data, tmp_path)
    ) == expected


@pytest.mark.parametrize("run", RUNS[:2])
@pytest.mark.parametrize(
    ("table", "row", "cause"),
    [
        ("nodes", ["1", 0, "C"], "listed twice"),
        ("nodes", ["lost", 0, "C"], "graph that is not listed"),
        ("nodes", ["1", 99, "7"], "number for its type"),
        ("edges", ["1", 0, 99], "not listed in its graph"),
    ],
)
def test_broken_tables_stop_the_query(run, table, row, cause, tmp_path):
    tables = tables_of(tangles(False))
    tables[table] = pandas.concat([tables[table], pandas.DataFrame([row], columns=tables[table].columns)])
    with pytest.raises(Exception, match=cause):
        in_sql(run, written(tmp_path, ["N"]), tables, tmp_path)


def test_the_module_refuses_codes_for_types_and_unknown_nodes(tmp_path):
    written(tmp_path, ["N(O, ...)"]).export(tmp_path / "exported.py")
    predict = runpy.run_path(tmp_path / "exported.py")["predict"]
    assert predict(["O", "N"], [(0, 1)]) == ("a", "R0")
    with pytest.raises(ValueError, match="by their names"):
        predict([2, 1], [(0, 1)])
    with pytest.raises(ValueError, match="not listed"):
        predict(["O", "N"], [(1, 2)])


def test_other_dialects_and_json(tmp_path):
    rules = written(tmp_path, ["N(O, ...)", "C(O(C))"])
    for dialect in ("mysql", "spark", "bigquery", "snowflake"):
        rules.export(tmp_path / "rules.sql", dialect=dialect)
        query = sqlglot.parse_one((tmp_path / "rules.sql").read_text(), read=dialect)
        assert [name.lower() for name in query.named_selects] == ["id", "class", "rule"]
    rules.export(tmp_path / "rules.json")
    assert json.loads((tmp_path / "rules.json").read_text())["quantities"][0]["subtree"]["open"]
