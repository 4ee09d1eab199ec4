"""The two shapes of network that have solvers of their own: one `Layer`, or two with a ReLU between them."""

from functools import reduce

import numpy as np

from axsolve.network.layer import Layer
from axsolve.network.network import Network
from axsolve.network.operations import (
    Activation,
    Add,
    Affine,
    Filter,
    Input,
    Operation,
    activation,
    affine,
    filtered,
)
from axsolve.network.propagation import Propagation
from axsolve.numerics.exact import Floats

Layers = tuple[tuple[Layer, ...], Propagation]


def layered(layers: tuple[Layer, ...], propagation: Propagation) -> Network:
    """The network of these layers, with a ReLU between each two."""

    def applied(source: Operation, layer: Layer) -> Operation:
        source = source if isinstance(source, Input) else activation(source, "relu")
        return filtered(affine(source, layer.weights), layer.hop_weights, propagation, layer.hop_biases)

    start: Operation = Input((), len(layers[0].weights))
    return Network(reduce(applied, layers, start))


def layers_of(network: Network) -> Layers | None:
    """The inverse of `layered`, for one or two layers. It does no arithmetic, so the function is the same."""
    match network.operations:
        case (_, Affine() as a, Filter() as f):
            pairs = [(a, f)]
        case (_, Affine() as a, Filter() as f, Activation(curve="relu"), Affine() as b, Filter() as g):
            pairs = [(a, f), (b, g)]
        case _:
            return None
    if network.input.normalized or any(
        each.bias.any() or own.propagation != f.propagation for each, own in pairs
    ):
        return None
    return tuple(Layer(each.weights, own.hop_weights, own.hop_biases) for each, own in pairs), f.propagation


def folded(network: Network) -> Layers | None:
    """A chain of linear steps and at most one ReLU as layers. This rounds, so it is for freezing only."""
    if any(len(operation.sources) > 1 for operation in network.operations):
        return None
    layers: list[Layer] = []
    propagations = {each.propagation for each in network.operations if isinstance(each, Filter) and each.hops}
    weights: Floats | None = None  # the identity, which would be large
    hop_weights, biases = np.ones(1), np.zeros((1, network.input.width))

    def layer() -> Layer:
        return Layer(np.eye(biases.shape[1]) if weights is None else weights, hop_weights, biases)

    for step in network.operations[1:]:
        match step:
            case Affine():
                weights = step.weights if weights is None else weights @ step.weights
                biases = biases @ step.weights
                biases[0] += step.bias
            case Add(factors=factors):
                if factors.size == 1:
                    hop_weights = hop_weights * factors.item()
                else:
                    weights = layer().weights * factors[0]
                biases = biases * factors[0]
                biases[0] += step.bias
            case Filter():  # the biases so far travel too
                hop_weights = np.convolve(hop_weights, step.hop_weights)
                biases = np.apply_along_axis(np.convolve, 0, biases, step.hop_weights)
                if step.hop_biases.any():  # adding 0 would turn -0 into 0, and so change a fingerprint
                    biases[: step.hops + 1] += step.hop_biases
            case Activation(curve="relu") if not layers:
                layers.append(layer())
                weights, hop_weights, biases = None, np.ones(1), np.zeros((1, step.width))
            case _:
                return None
    if len(propagations) > 1 or network.input.normalized:
        return None
    return (*layers, layer()), next(iter(propagations), Propagation())
