import pickle

import numpy as np
import pytest
from scipy import sparse

from axsolve.network.aggregation import Aggregate
from axsolve.network.operations import Affine
from axsolve.network.rewriting import weights_first
from tests.support.networks import random_adjacency, random_network


@pytest.mark.parametrize("seed", range(20))
def test_the_function_stays_and_no_matrix_follows_a_sum(seed):
    random = np.random.default_rng(seed)
    network, data = (
        random_network(random, 3),
        (random_adjacency(random, 6, 12), sparse.csr_array(random.normal(size=(6, 3)))),
    )
    rewritten = pickle.loads(pickle.dumps(weights_first(network)))
    assert rewritten.forward(*data) == pytest.approx(network.forward(*data), rel=1e-8, abs=1e-8)
    mapped = [each.sources[0] for each in rewritten.operations if isinstance(each, Affine)]
    assert not any(isinstance(each, Aggregate) and each.reduce != "max" for each in mapped)
