import json
import pickle
from functools import reduce

import numpy as np
import pytest
from scipy import sparse

from axsolve.network.network import Network
from axsolve.network.operations import Input, activation, add, affine, filtered
from axsolve.network.propagation import Propagation

EDGES, FEATURES = np.eye(4, k=1), np.arange(8.0).reshape(4, 2) - 3
WEIGHTS = np.array([[1, -2], [0.5, 1]])


def residual():
    hidden = activation(affine(Input((), 2), WEIGHTS, 1), "relu")
    return Network(add([filtered(hidden, [0, 0, 1], Propagation(loops="none", normalize=False)), hidden]))


def logits(network):
    return network.forward(sparse.csr_array(EDGES), sparse.csr_array(FEATURES))


def test_a_shared_source_comes_once_and_before_its_users():
    network, hidden = residual(), np.maximum(FEATURES @ WEIGHTS + 1, 0)
    assert [type(each).__name__ for each in network.operations] == [
        "Input",
        "Affine",
        "Activation",
        "Filter",
        "Add",
    ]
    assert network.hops == 2
    np.testing.assert_allclose(logits(network), EDGES.T @ EDGES.T @ hidden + hidden)


def test_it_survives_json():
    records, arrays = residual().stored()
    assert np.array_equal(
        logits(Network.restored(json.loads(json.dumps(records)), arrays)), logits(residual())
    )


def test_depth_is_no_limit():
    deep = Network(reduce(lambda x, _: add([x], bias=1), range(2000), Input((), 2)))
    assert np.array_equal(logits(pickle.loads(pickle.dumps(deep))), FEATURES + 2000)


def test_shapes_must_agree():
    with pytest.raises(ValueError, match="Affine"):
        Network(affine(Input((), 3), WEIGHTS))
