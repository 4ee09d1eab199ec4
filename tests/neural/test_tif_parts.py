"""TIF's stacks, losses and metrics against their dense definitions."""

from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.data.generators.communities import graph_five
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.tif import losses, metrics
from axkit.neural.tif.stacks import CoarseStack, InputStack
from axsolve.network.propagation import Propagation

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(params=["input", "coarse"])
def stacked(request):
    """A stack, its graphs' dense adjacencies, and an assignment."""
    torch.manual_seed(0)
    sizes = [5, 0, 70, 1, 32] if request.param == "input" else [6, 6, 6]
    dense = [3 * torch.rand(n, n).double() * (torch.rand(n, n) < 0.4) for n in sizes]
    assignment = (2 * torch.randn(sum(sizes), 3)).double().softmax(1)
    if request.param == "coarse":
        return CoarseStack(torch.stack(dense)), dense, assignment
    data = GraphCollection.from_graphs((edges.numpy(), np.ones((len(edges), 1))) for edges in dense)
    return InputStack(Batch(Batches(data, Propagation(), assignment), data.targets())), dense, assignment


def test_coarsening_is_the_dense_product(stacked):
    stack, dense, assignment = stacked
    parts = assignment.split(stack.sizes.tolist())
    expected = torch.stack([own.T @ edges @ own for own, edges in zip(parts, dense, strict=True)])
    assert torch.allclose(stack.pool(assignment, stack.neighbours(assignment)), expected)


def test_the_link_loss_estimates_the_mean_over_all_pairs(stacked):
    stack, dense, assignment = stacked
    total = 0
    for own, edges in zip(assignment.split(stack.sizes.tolist()), dense, strict=True):
        if len(edges) > 1:
            pairs = ~torch.eye(len(edges), dtype=torch.bool)
            scaled = edges.clamp(max=1) if isinstance(stack, InputStack) else edges / edges[pairs].max()
            total += binary_cross_entropy((own @ own.T)[pairs], scaled[pairs]).item()
    assert losses.link(stack, assignment, 3000).item() == pytest.approx(total / len(dense), rel=0.02)


def test_branches_are_pushed_apart_up_to_a_margin_and_no_further():
    def pooled(gap):
        return 7 * torch.tensor([[1.0, 0], [1, gap], [1, -gap]]).view(1, 3, 1, 2)

    assert [losses.diversity(pooled(gap)).item() for gap in (0, 0.025, 0.05, 9)] == pytest.approx(
        [1, 0.25, 0, 0], abs=1e-6
    )
    assert losses.similarity(pooled(0.2)).item() == pytest.approx(0.4)


def test_balance_rewards_even_use_of_each_router_and_not_doubt():
    sure, together = torch.eye(2), torch.tensor([0, 0])
    assert losses.imbalance(sure, together).item() == pytest.approx(-np.log(2))
    assert losses.imbalance(torch.full((2, 2), 0.5), together).item() == pytest.approx(-np.log(2))
    assert losses.imbalance(sure[[0, 0]], together).item() == pytest.approx(0)
    assert losses.imbalance(sure, torch.tensor([0, 2])).item() == pytest.approx(0)


def test_sharpness_rewards_neither_doubt_nor_one_cluster_for_all():
    stack = CoarseStack(torch.ones(1, 2, 2))
    assignments = torch.eye(2), torch.eye(2)[[0, 0]], torch.full((2, 2), 0.5)
    assert [losses.vagueness(stack, each).item() for each in assignments] == pytest.approx([-np.log(2), 0, 0])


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
    assert metrics.path_consistency(model, data, noise=0, runs=2) == 1
    assert 1 / 6 <= metrics.path_consistency(model, data, noise=5, runs=6) < 1


@pytest.mark.parametrize(("taken", "expected"), [([0, 0], 0), ([0, 1], 0.5), ([0, 1, 2, 3], 1)])
def test_path_importance(taken, expected):
    paths = [SimpleNamespace(branches=divmod(leaf, 2)) for leaf in taken]
    model = SimpleNamespace(paths=lambda data: paths, branches=2, clusters=(4, 2))
    assert metrics.path_importance(model, None) == pytest.approx(expected)
