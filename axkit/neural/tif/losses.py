"""TIF's losses beside the cross-entropy, each for one level and averaged over a batch."""

import torch
from torch import Tensor
from torch.linalg import vector_norm

from axkit.neural.tif.stacks import Stack

MARGIN = 0.1  # how far apart branches should be, relative to the unperturbed coarsening
_PARTNERS = 4
_TINY = 1e-6


def link(stack: Stack, assignment: Tensor, partners: int = _PARTNERS) -> Tensor:
    """The cross-entropy of ``S S^T`` against the edges, over each graph's pairs of distinct nodes.

    All pairs would cost the square of a graph's size, so this is an unbiased estimate from a few random
    partners for each node.
    """
    sizes = stack.sizes[stack.graph_of]
    sources = torch.nonzero(sizes > 1)[:, 0].repeat(partners)
    if not len(sources):
        return assignment.new_zeros(())
    starts, sizes = (stack.sizes.cumsum(0) - stack.sizes)[stack.graph_of[sources]], sizes[sources]
    steps = 1 + torch.randint_like(sources, 2**31) % (sizes - 1)
    targets = starts + (sources - starts + steps) % sizes
    together = (assignment.index_select(0, sources) * assignment.index_select(0, targets)).sum(1)
    together, edges = together.clamp(_TINY, 1 - _TINY), stack.links(sources, targets)
    errors = -edges * together.log() - (1 - edges) * (-together).log1p()
    return (errors / sizes).sum() / (partners * len(stack.sizes))


def _relative(pooled: Tensor) -> Tensor:
    """X_0 and each X_i as vectors, in units of the length of X_0."""
    flat = pooled.flatten(2)
    return flat / vector_norm(flat[:, :1], dim=2, keepdim=True).clamp(min=_TINY)


def similarity(pooled: Tensor) -> Tensor:
    """``sum_i |X_i - X_0| / |X_0|``, which keeps each branch near the unperturbed coarsening."""
    flat = _relative(pooled)
    return vector_norm(flat[:, 1:] - flat[:, :1], dim=2).sum(1).mean()


def diversity(pooled: Tensor, margin: float = MARGIN) -> Tensor:
    """``sum_{i<j} max(0, 1 - |X_i - X_j| / (margin |X_0|))^2``, which pushes close branches apart."""
    flat = _relative(pooled)[:, 1:]
    first, second = torch.triu_indices(flat.shape[1], flat.shape[1], 1, device=flat.device)
    distances = vector_norm(flat.index_select(1, first) - flat.index_select(1, second), dim=2)
    return (1 - distances / margin).relu().square().sum(1).mean()


def imbalance(probabilities: Tensor, places: Tensor) -> Tensor:
    """Minus the entropy of each router's mean output, weighted by the share of graphs that reach it."""
    sums = probabilities.new_zeros(int(places.max()) + 1, probabilities.shape[1])
    sums = sums.index_add(0, places, probabilities)
    means = sums / sums.sum(1, keepdim=True).clamp(min=_TINY)
    return (sums * means.clamp(min=_TINY).log()).sum() / len(places)


def vagueness(stack: Stack, assignment: Tensor) -> Tensor:
    """A node's entropy over clusters less its graph's: low if each node has one and all are used."""
    counts = stack.sizes.clamp(min=1)[:, None]
    rows = torch.cat([assignment, _entropy(assignment)[:, None]], 1)
    means = rows.new_zeros(len(counts), rows.shape[1]).index_add(0, stack.graph_of, rows) / counts
    return (means[:, -1] - _entropy(means[:, :-1])).mean()


def _entropy(shares: Tensor) -> Tensor:
    return -(shares * shares.clamp(min=_TINY).log()).sum(1)
