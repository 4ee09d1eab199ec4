"""TIF's stacks, losses and metrics against their dense definitions."""

import numpy as np
import pytest
import torch

from axkit.neural.tif import losses
from axkit.neural.tif.stacks import CoarseStack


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
