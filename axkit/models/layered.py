"""The models that are explained at input scope: a network of graph layers, with names."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np

from axkit.arrays import Floats, Ints, frozen_floats, read_only
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.models.scaling import Scaling
from axsolve.network.layer import Layer
from axsolve.network.network import Network
from axsolve.network.relu_layers import ReluLayers
from axsolve.network.shapes import layered

MAX_HOPS = 100


def checked_layer(weights: Any, hop_weights: Any, hop_biases: Any = None) -> Layer:
    """A layer of read-only float64 arrays whose shapes agree."""
    weights, hop_weights = frozen_floats(weights, "weights"), frozen_floats(hop_weights, "hop weights")
    if weights.ndim != 2:
        raise InputError(f"weights must be a features x classes matrix, got shape {weights.shape}")
    if hop_weights.ndim != 1 or not 1 <= len(hop_weights) <= MAX_HOPS + 1:
        raise InputError(
            f"expected a weight for each hop from 0 to at most {MAX_HOPS}, got shape {hop_weights.shape}"
        )
    shape = len(hop_weights), weights.shape[1]
    hop_biases = frozen_floats(np.zeros(shape) if hop_biases is None else hop_biases, "biases")
    if hop_biases.shape != shape:
        raise InputError(
            f"expected {shape[0]} x {shape[1]} biases, a row per hop, got shape {hop_biases.shape}"
        )
    return Layer(weights, hop_weights, hop_biases)


class LayeredModel(Model):
    """One `Layer`, or two with a ReLU between them. A subclass names its kind and its arrays."""

    scope = "input"
    network: Network
    prefixes: ClassVar[tuple[str, ...]]  # of each layer's arrays in a model file

    def __init__(self, layers: Sequence[Layer], **options: Any) -> None:
        self.layers = tuple(checked_layer(**vars(layer)) for layer in layers)
        (n_features, made), (taken, n_classes) = self.layers[0].weights.shape, self.layers[-1].weights.shape
        if len(layers) > 1 and (made != taken or not made):
            raise InputError(f"the hidden layer has {made} units, and the output layer takes {taken}")
        super().__init__(n_features, n_classes, **options)
        self.network = layered(self.layers, self.propagation)
        self.hops = self.network.hops
        for array in self.network.stored()[1].values():
            read_only(array)

    def arrays(self) -> dict[str, Any]:
        named = zip(self.prefixes, self.layers, strict=True)
        return {prefix + name: array for prefix, layer in named for name, array in vars(layer).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        layers = [Layer(*(arrays[prefix + field.name] for field in fields(Layer))) for prefix in cls.prefixes]
        return cls.from_layers(layers, **options)

    @classmethod
    def from_layers(cls, layers: Sequence[Layer], **options: Any) -> Self:
        model = cls.__new__(cls)  # the constructors of subclasses take what suits their users
        LayeredModel.__init__(model, layers, **options)
        return model

    def classify(self, bound: Graph) -> tuple[Floats, Ints]:
        whole = ReluLayers(*self.layers) if len(self.layers) > 1 else self.layers[0]
        found = whole.classify(propagation_matrix(bound, self.propagation), bound.features)
        return found[0], found[-1]

    def absorbing(self, scaling: Scaling) -> Self:
        return self.from_layers([scaling.layer(self.layers[0]), *self.layers[1:]], **self.options())
