import numpy as np
import pytest
from scipy import sparse

import axkit


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_a_rare_class_is_not_lost(kind, monkeypatch):
    monkeypatch.setattr(f"axkit.rules.learners.{kind}.MOST_FITTED", 300)
    graph = axkit.Graph(sparse.csr_array((5000, 5000)), np.random.default_rng(0).normal(size=(5000, 8)))
    model = axkit.SGC(np.outer(np.linspace(0.5, 1.5, 8), [0, 1]), [7.5, 0])
    rare = model.predict(graph) == 1
    found = axkit.extract_rules(model, graph, kind, max_rules=8).predict(graph) == 1
    assert rare.mean() < 0.01
    assert found[rare].mean() > 0.6
    assert found.mean() < 0.04
