"""TIF's stacks, losses and metrics against their dense definitions."""

from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.data.contract import Contract
from axkit.data.generators.communities import graph_five
from axkit.neural.tif import metrics

SAMPLES = Path(__file__).parents[2] / "samples"


def test_the_walk_kernel_barely_discriminates():
    ring, *others = map(
        nx.to_numpy_array, (nx.cycle_graph(12), nx.path_graph(12), nx.star_graph(11), nx.complete_graph(12))
    )
    found = [metrics.walk_similarity(ring, other) for other in others]
    assert found == pytest.approx([0.999, 0.988, 0.905], abs=1e-3)


def test_the_truth_is_consistent_and_its_control_is_not():
    data = graph_five(1)
    shares = [np.eye(20)[19 - data.truth[data.rows(graph)]] for graph in range(5)]
    assert metrics.consistency(data, shares) == pytest.approx((1, 1, 1))
    assert metrics.consistency(data, metrics.shuffled(shares))[1:] == pytest.approx((0, 0), abs=0.02)
    with pytest.raises(InputError, match="truth"):
        metrics.consistency(data.replace(truth=None), shares)


def test_the_judge_sees_mean_features_and_is_asked_for_the_true_class():
    chain = np.eye(3, k=1) + np.eye(3, k=-1), [[1.0], [3.0], [8.0]]
    data, shares = GraphCollection.from_graphs([chain] * 2, [1, -1]), [np.eye(3)[[0, 0, 1]]] * 2
    coarse = metrics.coarsened(data, shares).graph(0)
    assert coarse.adjacency.toarray().tolist() == [[2, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert coarse.features.toarray().tolist() == [[2], [8], [0]]
    judge = SimpleNamespace(logits=lambda graphs: np.log([[3, 1], [1, 1]]))
    assert metrics.explanation_accuracy(judge, data, shares) == pytest.approx(0.25)


def test_path_consistency_falls_only_under_noise():
    model, data = axkit.load_model(SAMPLES / "tif-v1.npz"), axkit.load_graph(SAMPLES / "molecules")
    model = model.replace(contract=Contract.of(data))  # as a new one has: it refuses noisy data from users
    assert metrics.path_consistency(model, data, noise=0, runs=2) == 1
    assert 1 / 6 <= metrics.path_consistency(model, data, noise=5, runs=6) < 1


@pytest.mark.parametrize(("taken", "expected"), [([0, 0], 0), ([0, 1], 0.5), ([0, 1, 2, 3], 1)])
def test_path_importance(taken, expected):
    paths = [SimpleNamespace(branches=divmod(leaf, 2)) for leaf in taken]
    model = SimpleNamespace(paths=lambda data: paths, branches=2, clusters=(4, 2))
    assert metrics.path_importance(model, None) == pytest.approx(expected)
