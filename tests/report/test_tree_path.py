from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.data.collection import GraphCollection
from axkit.report.tree_path import tree_path

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def model():
    return axkit.load_model(SAMPLES / "tif-v1.npz")


def test_the_picture_runs_from_nodes_to_the_proved_leaf_clusters(model):
    data = axkit.load_graph(SAMPLES / "molecules")
    explanation = next(each for each in axkit.explain(model, data) if each.size > 0)
    whole, middle, leaf = tree_path(model, data, explanation.target).axes
    path = model.paths(data)[explanation.target]
    assert f"branch {path.branches[0]}" in middle.get_title()
    _, clusters, rings = leaf.collections
    assert np.array_equal(rings.get_offsets(), clusters.get_offsets()[explanation.items])
    assert np.array_equal(whole.collections[1].get_facecolor(), clusters.get_facecolor()[path.clusters()])


@pytest.mark.parametrize("size", [0, 1, 2, 700])
def test_any_size_is_drawn(model, size):
    edges, types = sparse.csr_array(np.eye(size, k=1)), np.eye(model.n_features)[np.zeros(size, int)]
    figure = tree_path(model, GraphCollection.from_graphs([(edges + edges.T, types)]), 0)
    figure.draw_without_rendering()
    assert f"Input: {size} node" in figure.axes[0].get_title()
    assert np.isfinite(figure.axes[-1].collections[1].get_offsets().filled(np.nan)).all()
