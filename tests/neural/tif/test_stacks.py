"""TIF's stacks, losses and metrics against their dense definitions."""

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy

from axkit.data.collection import GraphCollection
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.tif import losses
from axkit.neural.tif.stacks import CoarseStack, InputStack
from axsolve.network.propagation import Propagation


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
