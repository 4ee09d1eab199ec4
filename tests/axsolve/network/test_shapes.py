import numpy as np
import pytest
from scipy import sparse

from axsolve.network.network import Network
from axsolve.network.operations import Input, activation, add, affine, filtered
from axsolve.network.propagation import Propagation
from axsolve.network.shapes import folded, layered, layers_of

USUAL, X = Propagation(), Input((), 3)


def chain(random, rectified):
    x = X
    for position in range(6):
        hops, bias = random.integers(1, 4), random.normal(size=3)
        x = [
            affine(x, random.normal(size=(3, 3)), bias),
            add([x], random.normal(size=(1, random.choice([1, 3]))), bias),
            filtered(x, random.normal(size=hops), USUAL, random.normal(size=(hops, 3))),
        ][random.integers(3)]
        x = activation(x, "relu") if position == rectified else x
    return Network(x)


@pytest.mark.parametrize("seed", range(24))
def test_folding_keeps_the_function_and_layers_of_undoes_layered(seed):
    random = np.random.default_rng(seed)
    network = chain(random, seed % 8)
    inputs = (
        sparse.csr_array(1.0 * (random.random((5, 5)) < 0.4)),
        sparse.csr_array(random.normal(size=(5, 3))),
    )
    layers, propagation = folded(network)
    rebuilt = layered(layers, propagation)
    assert len(layers) == 1 + (seed % 8 < 6)
    np.testing.assert_allclose(rebuilt.forward(*inputs), network.forward(*inputs), atol=1e-9)
    for found, layer in zip(layers_of(rebuilt)[0], layers, strict=True):
        assert all(map(np.array_equal, vars(found).values(), vars(layer).values()))


def layer(x, propagation=USUAL, bias=0.0):
    return filtered(affine(x, np.eye(3), bias), [0, 1], propagation)


@pytest.mark.parametrize(
    "output",
    [
        layer(activation(layer(X), "tanh")),
        layer(activation(layer(activation(layer(X), "relu")), "relu")),
        layer(activation(layer(X), "relu"), Propagation(reverse=True)),
        layer(Input((), 3, normalized=True)),
        add([layer(X), X]),
    ],
)
def test_other_networks_have_no_fast_shape(output):
    assert layers_of(Network(output)) is None and folded(Network(output)) is None


def test_a_bias_before_the_filter_needs_folding():
    assert layers_of(Network(layer(X, bias=1.0))) is None
