from itertools import combinations

import numpy as np
import pytest

import axkit
from axkit.models.relu import ReluModel
from axsolve.network.layer import Layer
from tests.support.oracle import Oracle, as_set, domain_and_ends, random_graph, random_model


@pytest.mark.parametrize("name", ["present", "boolean", "around", "per pair"])
def test_no_smaller_set_suffices(name):
    for seed in range(8):
        random = np.random.default_rng(seed)
        graph, model = random_graph(random, 3, 3), random_model(random, ties=seed % 2)
        domain, ends = domain_and_ends(name, graph, random)
        found, oracle = (
            axkit.explain(model, graph, [0], domain=domain, minimum=True)[0],
            Oracle(model, graph, 0),
        )
        pairs = list(np.ndindex(3, 3))
        if found.size < 0:
            assert oracle.naive(pairs, ends) <= 0
            continue
        assert found.minimal and found.lower_bound == found.size == len(found.pairs)
        assert oracle.naive(as_set(found.pairs), ends) > 0
        if found.size:
            assert all(oracle.naive(fewer, ends) <= 0 for fewer in combinations(pairs, found.size - 1))


@pytest.mark.parametrize("seed", range(3))
def test_smallest_sets_with_a_relu(seed):
    random = np.random.default_rng(seed)
    layers = (Layer(random.normal(size=(3, 3)), np.ones(2), random.normal(size=(2, 3))) for _ in range(2))
    model, graph = ReluModel(*layers), random_graph(random, 3, 3)
    pairs = np.argwhere(graph.features.toarray()).tolist()
    for found in axkit.explain(model, graph, minimum=True, time_limit=30):
        assert found.size == found.lower_bound and axkit.verify(model, graph, found.target, found).minimal
        for fewer in combinations(pairs, found.size - 1) if found.size else ():
            assert axkit.verify(model, graph, found.target, fewer).sufficient is False
