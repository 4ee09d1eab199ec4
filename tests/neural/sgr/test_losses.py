import math

import numpy as np
import pytest
import torch

from axkit.neural.sgr import losses


def test_losses_follow_their_formulas():
    torch.manual_seed(0)
    head, critic, (u, v) = torch.nn.Linear(5, 3), losses.Critic(5), torch.randn(2, 4, 5)
    moves = torch.tensor(
        [
            [
                (head(u[i]).softmax(0) - head(u[i] + v[j]).softmax(0)).square().sum().item()
                for j in range(4)
                if j != i
            ]
            for i in range(4)
        ]
    )
    found = losses.difference(head(u), losses.swapped_logits(head, u, v))
    assert found.item() == pytest.approx(np.mean(moves.numpy().mean(1) + moves.numpy().var(1)), rel=1e-4)
    f = np.array([[critic(u[j : j + 1], v[i : i + 1]).item() for j in range(4)] for i in range(4)])
    nce, club = losses.nce(critic(u, v)).item(), losses.club(critic(u, v)).item()
    assert nce == pytest.approx(np.mean(f.diagonal() - np.log(np.exp(f).mean(1))), abs=1e-5)
    assert club == pytest.approx(f.diagonal().mean() - f.mean(), abs=1e-5)
    assert nce <= min(club, math.log(4))
