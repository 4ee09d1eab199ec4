"""Running exported rules in the real engines. Each gives {node id: (class, rule id)}."""

import ast
import json
import subprocess
import sys
from functools import partial

import pandas

from axsolve.network.propagation import entry_rows
from tests.support import databases


def _entries(matrix, row_names, column_names):
    cells = zip(entry_rows(matrix).tolist(), matrix.indices.tolist(), matrix.data.tolist(), strict=True)
    return [(row_names[row], column_names[column], value) for row, column, value in cells]


def _tables(graph, directed):
    edges = _entries(graph.adjacency, graph.ids, graph.ids)
    return {
        "nodes": pandas.DataFrame({"id": graph.ids}),
        "edges": pandas.DataFrame(
            [e for e in edges if directed or e[0] <= e[1]], columns=["source", "target", "weight"]
        ),
        "features": pandas.DataFrame(
            _entries(graph.features, graph.ids, graph.feature_names), columns=["node", "feature", "value"]
        ),
    }


def in_database(run, rules, graph, folder, dialect=None):
    rules.export(folder / "rules.sql", dialect=dialect)
    rows = run((folder / "rules.sql").read_bytes().decode(), _tables(graph, rules.header.directed))
    return {id_: (name, rule) for id_, name, rule in rows}


def in_bare_python(rules, graph, folder):
    """Without site-packages, so that the module can import only the standard library."""
    rules.export(folder / "exported.py")
    features = {id_: {} for id_ in graph.ids}
    for node, name, value in _entries(graph.features, graph.ids, graph.feature_names):
        features[node][name] = value
    edges = _tables(graph, rules.header.directed)["edges"].to_numpy().tolist()
    script = "import exported, json, sys; print(ascii(exported.predict(*json.load(sys.stdin))))"
    command = [sys.executable, "-SEB", "-c", script]
    done = subprocess.run(
        command, cwd=folder, input=json.dumps([features, edges]), text=True, capture_output=True
    )
    assert not done.returncode, done.stderr
    return ast.literal_eval(done.stdout)


def in_axkit(rules, graph):
    outcomes = [*((rule.class_name, rule.id) for rule in rules), (None, None)]
    deciding = rules.classifier.deciding(rules.classifier.evaluator(graph))
    return {id_: outcomes[at] for id_, at in zip(graph.ids, deciding, strict=True)}


ENGINES = {
    "SQLite": partial(in_database, databases.frames_in_sqlite),
    "DuckDB": partial(in_database, databases.frames_in_duckdb),
    "PostgreSQL": partial(in_database, databases.frames_in_postgres),
    "Python": in_bare_python,
}
