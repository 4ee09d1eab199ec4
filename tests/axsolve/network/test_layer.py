from fractions import Fraction

import numpy as np
from scipy import sparse

from axsolve.network.layer import Layer


def test_the_error_bound_holds_under_cancellation():
    for seed in range(10):
        random = np.random.default_rng(seed)
        operator = sparse.csr_array(random.normal(size=(12, 12)) * (random.random((12, 12)) < 0.4))
        inputs = sparse.csr_array(random.normal(size=(12, 5)) * 10.0 ** random.integers(-8, 8, (12, 5)))
        layer = Layer(random.normal(size=(5, 3)), random.normal(size=4), random.normal(size=(4, 3)))
        outputs, error = layer.forward(operator, inputs), layer.error(operator, inputs)
        for node, column in np.ndindex(outputs.shape):
            exact = layer.exact(operator, inputs, node)[column].fraction()
            assert abs(exact - Fraction(outputs[node, column])) < error[node]
