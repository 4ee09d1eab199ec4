import subprocess
import sys
from fractions import Fraction

import numpy as np

from axsolve.network.relu_layers import ReluLayers
from tests.axsolve.cases import random_layer, random_sparse


def test_the_error_bound_holds():
    random = np.random.default_rng(0)
    known = random_sparse(random, 8, 8), random_sparse(random, 8, 5)
    layers = ReluLayers(random_layer(random, 5, 4), random_layer(random, 4, 3))
    logits, error, exact = layers.forward(*known), layers.error(*known), layers.exact(*known)
    for node, column in np.ndindex(logits.shape):
        assert abs(exact(node)[column].fraction() - Fraction(logits[node, column])) < error[node] < 1e-9


def test_predicting_needs_no_numba():
    code = "import sys, axsolve.network.relu_layers, axsolve.problem; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
