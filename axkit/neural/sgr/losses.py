"""SGR's losses over a batch of K graphs, and its two estimators of mutual information."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus


class Critic(nn.Module):
    """``f(u, v) = softplus(Linear(ReLU(Linear([u; v]))))``, with the first layer in its two halves."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.output = nn.Linear(width, 1)

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        """K x K scores, with ``f(u_j, v_i)`` in row i and column j."""
        hidden = (self.first(u)[None] + self.second(v)[:, None]).relu_()
        return softplus(self.output(hidden)).squeeze(2)


def nce(scores: Tensor) -> Tensor:
    """The InfoNCE lower bound from a critic's scores; never above log K."""
    return (scores.diagonal() - scores.logsumexp(dim=1)).mean() + math.log(len(scores))


def club(scores: Tensor) -> Tensor:
    """The CLUB estimate; never below `nce`, and an upper bound only for a critic near its optimum."""
    return scores.diagonal().mean() - scores.mean()


def swapped_logits(head: nn.Linear, rationales: Tensor, environments: Tensor) -> Tensor:
    """K x (K - 1) x classes: the logits of each rationale in the environment of every other graph."""
    count = len(rationales)
    steps = torch.arange(count, device=rationales.device)
    others = (steps[:, None] + steps[1:]) % count
    shifts = (environments @ head.weight.T).index_select(0, others.flatten())
    return head(rationales)[:, None] + shifts.view(count, count - 1, head.out_features)


def difference(logits: Tensor, swapped: Tensor) -> Tensor:
    """L_diff: the mean plus the variance, over environments, of how far the probabilities move."""
    distances = (logits.softmax(1)[:, None] - swapped.softmax(2)).square().sum(2)
    return (distances.mean(1) + distances.var(1, correction=0)).mean()


def sparsity(mean_masks: Tensor, alpha: float) -> Tensor:
    """L_sp: how far each graph's mean score is from alpha."""
    return (mean_masks - alpha).abs().mean()
