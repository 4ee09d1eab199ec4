"""A model or rules made on one set of tables, and used on another."""

import numpy as np
import pandas
import pytest

import axkit
from axkit import InputError

CHOICES = {"source": "payer", "target": "payee", "weight": "amount", "directed": True, "repeats": "sum"}


def tables(seed, columns=slice(None), **changes):
    random, count = np.random.default_rng(seed), 80
    nodes = pandas.DataFrame({"age": random.integers(18, 80, count), "plan": random.choice([*"abc"], count)})
    nodes["label"] = np.where((nodes.age > 45) & (nodes.plan != "a"), "bad", "good")
    ends = random.integers(count, size=(2, 150))
    edges = pandas.DataFrame({"payer": ends[0], "payee": ends[1], "amount": random.random(150)})
    edges["fee"] = random.random(150)
    return axkit.Graph.from_pandas(nodes.iloc[:, columns], edges, **CHOICES | changes)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder, graph = tmp_path_factory.mktemp("stored"), tables(0)
    (model := axkit.train(graph)).save(folder / "model.npz")
    axkit.extract_rules(model, graph).save(folder / "rules.dnf")
    return axkit.load_model(folder / "model.npz"), axkit.load_rules(folder / "rules.dnf")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"source": "payee", "target": "payer"}, "edges that run from 'payer'"),
        ({"repeats": "count"}, "repeats = 'sum', but these with 'count'"),
        ({"weight": "fee"}, "from column 'amount', but these are from column 'fee'"),
        ({"directed": False}, "read as undirected"),
    ],
)
def test_edges_that_are_described_otherwise_are_refused(stored, changes, cause):
    for each in stored:
        assert len(each.predict(tables(1))) == 80
        with pytest.raises(InputError, match=cause):
            each.predict(tables(1, **changes))


def test_counterexamples_replay_on_reordered_columns(stored):
    model, graph = stored[0], tables(1, slice(None, None, -1))
    assert graph.feature_names != model.feature_names
    for node in range(12):
        change = axkit.why_not(model, graph, node)
        assert model.predict(graph.replace(features=change.counterexample))[node] == change.becomes


def test_gaps_are_called_gaps(stored):
    nodes = pandas.DataFrame({"age": [None] * 3, "plan": ["a", None, "b"]})
    edges = pandas.DataFrame({"payer": [0], "payee": [1], "amount": [0.5]})
    with pytest.warns(axkit.errors.InputWarning) as told:
        stored[0].predict(axkit.Graph.from_pandas(nodes, edges, **CHOICES))
    text = "\n".join(str(each.message) for each in told)
    assert "'age' is missing in 3 rows" in text and "'plan' is missing in 1 row" in text
    assert "skipped" not in text and "did not meet" not in text


@pytest.mark.parametrize("directed", [-1, 2])
def test_directed_is_yes_or_no(directed):
    with pytest.raises(InputError, match="directed must be"):
        tables(0, directed=directed)
