import copy

import numba
import numpy as np
import pytest

import axkit
from axkit import InputError
from tests.support.oracle import random_graph, random_model


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    graph = random_graph(random, 40, 6).replace(feature_names="abcdef")
    return random_model(random, 6).replace(feature_names="abcdef"), graph


def pairs_of(explanations, names=None):
    return [{(u, names[j] if names else j) for u, j in each.pairs.tolist()} for each in explanations]


def test_ties_empty_rows_and_empty_explanations_are_ordinary():
    graph = axkit.Graph(np.zeros((3, 3)), [[0, 0], [1, 1], [1, 0]])
    assert axkit.explain(axkit.SGC(np.eye(2)), graph).sizes.tolist() == [-1, -1, 1]
    biased = axkit.explain(axkit.SGC(np.eye(2), [5, 0]), graph)
    assert biased.sizes.tolist() == [0, 0, 0]
    assert biased[1].pairs.shape == (0, 2)
    assert "Kept: 0 of 2" in str(biased[1])
    assert len(axkit.explain(axkit.SGC(np.eye(2)), graph, [])) == 0
    assert len(axkit.explain(axkit.SGC(np.eye(2)), axkit.Graph(np.zeros((0, 0)), np.zeros((0, 2))))) == 0


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_threads_node_choice_and_column_order_change_nothing(case, domain):
    model, graph = case
    expected = pairs_of(axkit.explain(model, graph, domain=domain), graph.feature_names)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert pairs_of(axkit.explain(model, graph, [7, 2, 7], domain=domain), "abcdef") == [
            expected[7],
            expected[2],
        ]
    finally:
        numba.set_num_threads(threads)
    moved = graph.replace(features=graph.features[:, [2, 0, 1, 5, 3, 4]], feature_names="cabfde")
    assert pairs_of(axkit.explain(model, moved, domain=domain), "cabfde") == expected
    assert all(axkit.verify_all(model, moved, axkit.explain(model, graph, domain=domain)))
    refuted = axkit.verify(model, moved, int(np.argmax(list(map(len, expected)))), [], domain=domain)
    assert model.predict(moved.replace(features=refuted.counterexample))[refuted.target] != refuted.prediction


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"node": 40}, "unknown node 40"),
        ({"node": -1}, "unknown node -1"),
        ({"pairs": [(0, 6)]}, "unknown feature 6"),
        ({"pairs": [(-1, 0)]}, "unknown node -1"),
        ({"pairs": [(0.5, 1)]}, "k x 2 integers"),
        ({"pairs": [1, 2]}, "k x 2 integers"),
        ({"margin": -1}, "margin must be"),
        ({"margin": np.nan}, "margin must be"),
        ({"domain": "bool"}, "unknown domain 'bool'"),
        ({"domain": "box:0:0.5"}, "outside its box"),
        ({"domain": "box:0.5:1"}, "outside its box"),
        ({"domain": axkit.Box([0, 0], 1)}, "a box needs a number, 6 numbers"),
    ],
)
def test_bad_questions_are_refused(case, arguments, message):
    with pytest.raises(InputError, match=message):
        axkit.verify(*case, **{"node": 0, "pairs": []} | arguments)


def test_a_graph_cannot_change_under_a_proof(case):
    _, graph = case
    with pytest.raises(ValueError, match="read-only"):
        graph.features.data = graph.features.data * 2
    with pytest.raises(ValueError, match="read-only"):
        copy.deepcopy(graph).features.data[0] = 2
    assert (graph.features.copy() * 2).max() == 2
