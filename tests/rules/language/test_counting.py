import runpy

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.rules.language import counting, walks
from axkit.rules.language.counting import Wanted, counts
from axsolve.network.propagation import Propagation
from tests.support.rule_cases import rules_from


def with_hubs(seed, count=150):
    """Sparse edges, and hubs that reach a few of the nodes or nearly all. Every other graph is directed."""
    rng = np.random.default_rng(seed)
    edges = rng.random((count, count)) < rng.choice([0.2, 1, 2]) / count
    for share in rng.choice([0.1, 0.4, 1], rng.integers(3)):
        hub = rng.integers(count)
        edges[hub], edges[:, hub] = rng.random((2, count)) < share
    features = rng.random((count, 4)) < [0, 0.03, 0.3, 0.9]
    return axkit.Graph(edges if seed % 2 else edges | edges.T, features, feature_names=list("abcd"))


def naive(links, marked, hops, within):
    distance = shortest_path(links.toarray() != 0, unweighted=True)
    return np.sum((distance <= hops if within else distance == hops) & marked, axis=1)


@pytest.mark.parametrize("seed", range(24))
def test_counts_are_exact_until_they_are_enough(monkeypatch, seed):
    rng, graph = np.random.default_rng(seed), with_hubs(seed)
    for name, values in {"MOST_WALKS": (0, 30), "SPARE": (0, 16), "LISTING_COST": (0, 1e9)}.items():
        monkeypatch.setattr(counting, name, rng.choice(values))
    monkeypatch.setattr(walks, "CHUNK_WORK", 3_000)
    links = propagation_matrix(graph, Propagation(loops=rng.choice(["add", "none"])))
    targets = rng.integers(graph.n_nodes, size=rng.choice([40, 300]))
    wanted = [
        Wanted(marked, within, rng.choice([1, 2, 5, 70, np.inf]))
        for marked in graph.features.toarray().T != 0
        for within in (False, True)
    ]
    for hops in (0, 1, 2, 3, rng.integers(4, 12)):
        for one, found in zip(wanted, counts(links, targets, hops, wanted).T, strict=True):
            full = naive(links, one.marked, hops, one.within)[targets]
            assert np.all((found == full) | (np.isinf(found) & (full >= one.enough)))


@pytest.mark.parametrize("place", ["within 2 hops", "within 3 hops", "at hop 2", "at hop 3", "at hop 4"])
def test_no_leaf_of_a_star_has_its_neighbourhood_listed(monkeypatch, place):
    count, listed, listing = 2_500, [], counting.nodes_by_distance
    monkeypatch.setattr(counting, "nodes_by_distance", lambda *a: listed.extend(a[1]) or listing(*a))
    monkeypatch.setattr(counting, "LISTING_COST", 0)  # whatever is counted in full is then listed
    edges = np.zeros((count, count), bool)
    edges[0, 1:] = edges[1:, 0] = True
    graph = axkit.Graph(edges, np.arange(count)[:, None] % 2, feature_names=["a"])
    rules = rules_from(f'R1 "yes" if count("a" {place}) >= 3\nR2 "no" otherwise').classifier
    reasons = rules.reasons(rules.evaluator(graph))
    fires = place not in ("at hop 3", "at hop 4")
    expected = f'count("a" {place}) >= 3 (is 3 or more)' if fires else "no earlier rule fires"
    assert set(reasons[1:]) == {expected}
    assert set(listed) <= {0}


@pytest.mark.parametrize("seed", range(4))
def test_the_python_module_counts_in_batches(seed, tmp_path):
    graph = with_hubs(seed, 60)
    rules_from('R1 "yes" otherwise').export(tmp_path / "r.py")
    module = runpy.run_path(tmp_path / "r.py")["_counts"].__globals__
    module["_BITS"], links, marked = 7, propagation_matrix(graph), graph.features.toarray()[:, 2] != 0
    features = {node: {"c": 1} if has else {} for node, has in enumerate(marked)}
    matrix = {node: dict.fromkeys(links[[node]].indices.tolist(), 1) for node in features}
    for hops in range(5):
        for nearest in (0, hops):
            found = module["_counts"](("c", nearest, hops), features, matrix)
            assert list(found.values()) == naive(links, marked, hops, not nearest).tolist()
