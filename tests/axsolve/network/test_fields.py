import numpy as np
import pytest

from axsolve.network.fields import Walker
from tests.axsolve.cases import random_sparse


def test_a_field_is_a_row_of_the_weighted_powers():
    for seed in range(10):
        random = np.random.default_rng(seed)
        operator, hop_weights = random_sparse(random, 6, 6), random.normal(size=3)
        dense = sum(w * np.linalg.matrix_power(operator.toarray(), k) for k, w in enumerate(hop_weights))
        for target, row in enumerate(dense):
            nodes, weights = Walker.of(operator, hop_weights).field(target)
            assert nodes.tolist() == np.flatnonzero(row).tolist()
            assert weights == pytest.approx(row[nodes])
