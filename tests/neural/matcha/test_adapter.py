import numpy as np
import pytest
import torch

import axkit
from axkit.data.generators.csbm import csbm_graph
from axkit.neural.matcha.adapter import entropy, pic_loss, templates
from axkit.neural.matcha.fitting import GPRNetwork
from axkit.neural.training.loop import descend, seeded

CPU = torch.device("cpu")


def draw(homophily, seed):
    return csbm_graph(8, homophily, n_nodes=600, n_features=20, signal=0.25, seed=seed)


@pytest.fixture(scope="module")
def target():
    return draw(0.15, 1)


def test_pic_loss_is_the_share_of_variance_within_classes():
    with seeded(0, CPU):
        points = torch.randn(30, 4, dtype=torch.float64, requires_grad=True)
        soft = (3 * torch.randn(30, 3, dtype=torch.float64)).softmax(1)
    centroids = soft.T @ points / soft.sum(0)[:, None]
    within = (soft * (points[:, None] - centroids).square().sum(2)).sum()
    between = soft.sum(0) @ (centroids - points.mean(0)).square().sum(1)
    expected, loss = within / (within + between), pic_loss(points, soft)
    assert torch.isclose(loss, expected) and torch.isclose(pic_loss(-7 * points, soft), expected)
    assert torch.allclose(*(torch.autograd.grad(each, points)[0] for each in (loss, expected)))


@pytest.mark.parametrize(
    ("points", "soft"),
    [
        ([[1.0], [2.0]], [[0.5, 0.5], [0.5, 0.5]]),  # no information
        ([[1.0], [2.0]], [[1.0, 0.0], [1.0, 0.0]]),  # an empty class
        ([[1.0], [1.0]], [[1.0, 0.0], [0.0, 1.0]]),  # no variance
    ],
)
def test_degenerate_cases_have_loss_one_and_no_gradient(points, soft):
    points = torch.tensor(points, requires_grad=True)
    loss = pic_loss(points, torch.tensor(soft))
    assert loss == 1 and not torch.autograd.grad(loss, points)[0].any()


def test_templates_average_the_directions_of_the_surest_members():
    points = torch.tensor([[3.0, 0.0], [8.0, 6.0], [1.1, 1.0], [0.0, 5.0]])
    expected = torch.tensor([[1.8, 0], [0.6, 1]]) / torch.tensor([3.6**0.5, 1])
    assert torch.allclose(templates(points, torch.eye(2), most=2), expected)


@pytest.mark.parametrize("relu", [False, True])
def test_tent_is_entropy_descent_on_torchs_batch_norm(target, relu):
    with seeded(0, CPU):
        network = GPRNetwork(20, 2, 8, 3, relu, 0.0)
        network.hop_weights.data.uniform_(-2, 2)
    frozen = axkit.adapt(network.frozen(), target, base="tent", steps=0, device="cpu")
    inputs, optimiser = network.inputs(target), torch.optim.SGD(network.norm.parameters(), 0.1)
    for _ in range(10):
        descend(entropy(network(inputs)).mean(), optimiser)
    assert np.abs(network(inputs).detach().numpy() - frozen.logits(target)).max() < 1e-5
