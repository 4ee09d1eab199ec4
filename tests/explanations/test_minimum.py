from itertools import combinations

import numpy as np
import pytest

import axkit
from axkit.models.relu import ReluModel
from axkit.problems.posing import pose
from axkit.problems.solvers import linear
from axsolve.linear.covering.cheapest import cheapest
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


@pytest.mark.parametrize("name", ["boolean", "around", "per feature"])
def test_cuts_bracket_the_optimum_without_a_search(name, monkeypatch):
    monkeypatch.setattr(linear, "_SEARCHED_PAIRS", 0)
    gaps = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        graph, model = (
            random_graph(random, 6, 8, real=name != "boolean"),
            random_model(random, 8, seed % 3 == 0),
        )
        domain = domain_and_ends(name, graph, random)[0]
        found = axkit.explain(model, graph, domain=domain, minimum=True)
        assert np.all(found.sizes <= axkit.explain(model, graph, domain=domain).sizes)
        assert all(each.sufficient and each.minimal for each in axkit.verify_all(model, graph, found))
        for each in found:
            if best := cheapest(pose(model, graph, domain).problem(each.target)[0]):
                assert each.lower_bound <= best.fixed.sum() <= each.size == len(each.pairs)
                gaps.append(each.size - each.lower_bound)
    assert np.mean(gaps) < 0.3


def test_boolean_explanations_stay_compact_and_follow_the_columns(tmp_path):
    random = np.random.default_rng(0)
    names = [f"f{j}" for j in range(300)]
    graph = random_graph(random, 12, 300).replace(
        features=random.random((12, 300)) < 0.05, feature_names=names
    )
    model = axkit.SGC(random.normal(size=(300, 4)), hops=2).replace(feature_names=names)
    turned = graph.replace(features=graph.features[:, ::-1], feature_names=names[::-1])
    found = axkit.explain(model, turned, domain="boolean", minimum=True)
    assert sum(len(part.listed) for _, part in found.parts()) < found.sizes.sum() / 10
    assert np.all(found.sizes - found.lower_bounds <= 2)
    found.save(tmp_path / "e.npz")
    loaded = axkit.load_explanations(tmp_path / "e.npz", model=model, graph=graph)
    assert (loaded.method, loaded.lower_bounds.tolist()) == ("minimum-1", found.lower_bounds.tolist())
    assert all(each.sufficient and each.minimal for each in axkit.verify_all(model, graph, loaded))


def test_models_with_a_relu_are_refused():
    layer = Layer(np.eye(3), np.ones(2), np.zeros((2, 3)))
    model, graph = ReluModel(layer, layer), random_graph(np.random.default_rng(0))
    with pytest.raises(axkit.InputError, match="smallest explanations need a linear model"):
        axkit.explain(model, graph, minimum=True)
    with pytest.raises(axkit.InputError, match="certificates need a linear model"):
        axkit.certify(model, graph)
