import numpy as np
import pytest

import axkit
from axkit.models.linear import LinearModel


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_features_of_very_different_sizes(kind, planted):
    graph, model = planted
    sizes = np.where(np.arange(24) % 3, 1e-6, 1e-2)
    scaled = LinearModel(model.weights / sizes[:, None], [0, 0, 1], model.layer.hop_biases)
    rules = axkit.extract_rules(scaled, graph.replace(features=graph.features * sizes), kind, max_rules=12)
    assert rules.held_out.fidelity > 0.8


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
@pytest.mark.parametrize(
    ("scale", "offset", "linked"),
    [
        (1e-30, 0, True),
        (1e40, 0, True),
        (1, 2018, False),
        (1, 1.7e9, False),
        (1, 2018, True),
        (1e-3, -48, True),
    ],
)
def test_neither_the_unit_nor_an_offset_matters(kind, scale, offset, linked, planted, tmp_path):
    features = np.random.default_rng(0).normal(size=(450, 2)) * scale + [offset, 0]
    graph = axkit.Graph(planted[0].adjacency if linked else np.zeros((450, 450)), features)
    weights = np.array([[1, -1], [-1, 1]]) / scale
    model = LinearModel(weights, [0, 0, 1], np.outer([0, 0, 1], -offset * weights[0]))
    axkit.extract_rules(model, graph, kind, max_rules=4).save(tmp_path / "r.dnf")
    assert np.mean(axkit.load_rules(tmp_path / "r.dnf").predict(graph) == model.predict(graph)) > 0.95
