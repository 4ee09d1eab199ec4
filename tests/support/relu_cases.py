"""Small models with one ReLU layer."""

import numpy as np

import axkit
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel


def random_relu(random, n_features=3, units=4, hops=None, ties=False):
    """Hop weights have both signs. With `ties`, small integers make margins meet exactly."""

    def draw(*shape):
        return random.integers(-2, 3, shape) if ties else random.normal(size=shape)

    def layer(inputs, outputs, hops):
        return checked_layer(draw(inputs, outputs), draw(hops + 1), draw(hops + 1, outputs) / 4)

    first, second = hops or random.integers(0, 3, 2)
    return ReluModel(layer(n_features, units, first), layer(units, random.integers(2, 4), second))


def mlp(first, bias, second, second_bias=None):
    """A model that ignores the edges."""
    biases = None if second_bias is None else [second_bias]
    return ReluModel(checked_layer(first, [1], [bias]), checked_layer(second, [1], biases))


def lone_node(features):
    return axkit.Graph(np.zeros((1, 1)), [features])
