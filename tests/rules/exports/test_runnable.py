import numpy as np
import pytest

import axkit
from tests.support.export_cases import awkward_sets
from tests.support.rule_cases import random_graph, rules_from
from tests.support.rule_engines import ENGINES, in_axkit

HEADERS = [
    "",
    "edges: directed\npropagation: loops fill, loop_weight 2\nhop_weights: 0.5, -1, 0, 2",
    "edges: directed\npropagation: loops none, reverse\nhop_weights: 0, 1",
    "features: binarized\npropagation: loops replace, unnormalized\nhop_weights: 0, 0.5",
    "hop_weights: 1",
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(len(HEADERS)))
def test_engines_agree_on_every_node_even_at_ties(engine, seed, tmp_path):
    graph = random_graph(seed, count=60, directed="directed" in HEADERS[seed], real=seed > 0)
    for rules in awkward_sets(seed, HEADERS[seed]):
        assert ENGINES[engine](rules, graph, tmp_path) == in_axkit(rules, graph)


@pytest.mark.parametrize("engine", ENGINES)
def test_engines_run_rules_with_no_condition(engine, tmp_path):
    rules, graph = rules_from('R1 "no" otherwise'), random_graph(0)
    assert set(ENGINES[engine](rules, graph, tmp_path).values()) == {("no", "R1")}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("header", "weight", "features", "message"),
    [
        ("weights: required", 1, [[1, 0], [0, 1]], "for weighted edges"),
        ("weights: none", 2, [[1, 0], [0, 1]], "for unweighted edges"),
        ("features: boolean", 1, [[2, 0], [0, 1]], "have other values"),
        ("features: real", 1, [[1, 0], [0, 1]], "all 0 or 1"),
        ("features: normalized", 1, [[1, 1], [0, 1]], "for row-normalised"),
        ("features: unnormalized", 1, [[0.5, 0.5], [0, 1]], "are row-normalised"),
    ],
)
def test_engines_check_the_contract(engine, header, weight, features, message, tmp_path):
    rules = rules_from('R1 "no" otherwise', header=header)
    with pytest.raises(Exception, match=message):
        ENGINES[engine](rules, axkit.Graph(weight * np.eye(2)[::-1], features), tmp_path)
    fitting = {"boolean": np.eye(2), "normalized": np.full((2, 2), 0.5)}.get(
        rules.header.features, 3 * np.eye(2)
    )
    assert len(ENGINES[engine](rules, axkit.Graph((3 - weight) * np.eye(2)[::-1], fitting), tmp_path)) == 2
