import numpy as np
import pytest
import torch
from scipy import sparse

from axkit.neural.training.loop import seeded
from axkit.neural.training.matrices import DenseMatrix, SparseMatrix

CPU = torch.device("cpu")


@pytest.mark.parametrize("form", [SparseMatrix, DenseMatrix])
def test_products_and_their_gradients_share_one_dropout_mask(form):
    given = sparse.csr_array(np.triu(np.random.default_rng(0).normal(size=(60, 50))))
    identity = torch.eye(50, dtype=torch.float64, requires_grad=True)
    matrix = form(given, identity)
    assert np.array_equal(matrix.times(identity).detach(), given.toarray())
    with seeded(0, CPU):
        dropped, upstream = matrix.times(identity, 0.75), torch.rand(60, 50, dtype=torch.float64)
        dropped.backward(upstream)
        assert not torch.equal(dropped, matrix.times(identity, 0.75))
    assert torch.allclose(identity.grad, dropped.T @ upstream)
    factors = dropped.detach().numpy()[given.nonzero()] / given.data
    assert set(factors) == {0, 4} and factors.mean() == pytest.approx(1, abs=0.15)
