import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Count, Kept, Near, Own
from tests.support.rule_cases import path_graph, random_graph, rules_from


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("axkit.data.propagation.BLOCK_VALUES", 40)
    monkeypatch.setattr("axkit.rules.language.walks.CHUNK_WORK", 40)


@pytest.mark.parametrize("seed", range(12))
def test_values_match_dense_arithmetic(seed):
    rng = np.random.default_rng(seed)
    graph = random_graph(seed, list("abc"), directed=seed % 2, real=True)
    header = Header(
        kind="grounded", class_names=(), directed=True, hop_weights=tuple(rng.normal(size=1 + seed % 6))
    )
    targets = rng.choice(30, rng.integers(0, 30))
    matrix, features = propagation_matrix(graph, header.propagation).toarray(), graph.features.toarray()
    spread = sum(weight * np.linalg.matrix_power(matrix, k) for k, weight in enumerate(header.hop_weights))
    distance = shortest_path(matrix != 0, unweighted=True)
    expected = {
        Near((("a", 1), ("c", -2))): spread @ features @ [1, 0, -2],
        Near((("b", 1),)): spread @ features[:, 1],
        Own((("b", 1),)): features[:, 1],
        Count("a", 2): np.sum((distance == 2) * (features[:, 0] != 0), axis=1),
        Count("b", 3, within=True): np.sum((distance <= 3) * (features[:, 1] != 0), axis=1),
    }
    for quantity, values in Evaluator(header, graph, targets).values(expected).items():
        np.testing.assert_allclose(values, expected[quantity][targets], atol=1e-12)


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_kept_says_what_the_pairs_of_the_explanation_say(papers, model, domain):
    header = Header(kind="axsgc", class_names=model.class_names, domain=domain)
    quantities = [Kept(name, hop) for name in papers.feature_names for hop in range(4)]
    values = Evaluator(header, papers, None, model).values(quantities)
    distance = shortest_path(papers.adjacency, unweighted=True)
    for e in axkit.explain(model, papers, domain=domain):
        held = {Kept(papers.feature_names[j], int(distance[e.target, u])) for u, j in e.pairs}
        assert {quantity for quantity in quantities if values[quantity][e.target]} == held


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_kept_by_feature_says_what_the_explanation_says(papers, model, domain):
    header = Header(kind="axsgc", class_names=model.class_names, domain=f"{domain}, by feature")
    quantities, targets = list(map(Kept, papers.feature_names)), [5, 3, 5, 0, 17]
    values = np.column_stack(list(Evaluator(header, papers, targets, model).values(quantities).values()))
    found = axkit.explain(model, papers, targets, domain=domain, by="feature")
    assert [np.flatnonzero(row).tolist() for row in values] == [found[t].features.tolist() for t in targets]
    assert values.any()


def test_a_value_that_equals_the_threshold_but_for_rounding_reaches_it():
    graph = path_graph(features=[[0.1, 0.2], [0.3, 0], [0.7, -0.4], [0, 0]])
    for operator, holds in {">=": True, "<=": True, ">": False, "<": False}.items():
        rules = rules_from(f'R1 "yes" if own("x" + "y") {operator} 0.3')
        assert (rules.predict(graph)[:3] == 0).tolist() == [holds] * 3


def test_the_order_of_a_sum_does_not_matter_but_its_function_does():
    assert Near((("a", 1), ("b", -1))) == Near((("b", -1), ("a", 1))) != Own((("b", -1), ("a", 1)))
