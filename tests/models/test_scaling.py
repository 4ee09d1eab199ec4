"""Training must learn offsets and rare classes, or say that it learnt nothing."""

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.models.scaling import Scaling
from tests.support.learning_cases import OFFSETS, offset_graph, recalls


@pytest.mark.parametrize(("offset", "unit"), OFFSETS)
@pytest.mark.parametrize("hops", [0, 2])
def test_an_offset_changes_nothing_on_a_graph_with_edges(offset, unit, hops):
    graph, year = offset_graph(offset, unit), offset_graph(2018, 1)
    model = axkit.train(graph, hops=hops)
    assert min(recalls(model, graph)) > 0.9 and not model.caveat
    assert np.mean(model.predict(graph) == axkit.train(year, hops=hops).predict(year)) > 0.97


def test_the_documented_formula_holds_and_is_what_is_proved():
    graph = offset_graph(2018, 1)
    model = axkit.SGC.fit(graph)
    operator = propagation_matrix(graph, model.propagation)
    formula = operator @ operator @ (graph.features @ model.weights + model.shift) + model.bias
    np.testing.assert_allclose(model.logits(graph), formula, atol=1e-8)
    rebuilt = axkit.SGC(model.weights, model.bias, shift=model.shift)
    assert np.array_equal(rebuilt.logits(graph), model.logits(graph))
    assert all(axkit.verify(model, graph, each.target, each) for each in axkit.explain(model, graph, [0, 1]))


def test_only_offset_columns_are_centred():
    random = np.random.default_rng(0)
    words, amounts = random.random((100, 50)) < 0.05, 1e6 * (random.random(100) < 0.1)
    common, year = random.random(100) < 0.95, random.integers(2015, 2020, 100)
    features = sparse.csr_array(np.c_[words, common, np.ones(100), amounts, year])
    scaling = Scaling.of(features)
    assert np.flatnonzero(scaling.centres).tolist() == [53] and scaling.units[52] == 1e-6
    assert scaling.features(features).nnz <= features.nnz and not Scaling.of(features[:, :52]).is_needed
