"""What rules take from a model: the shape of its network, and the kind of its variables."""

from dataclasses import replace
from functools import reduce

import numpy as np

from axkit.arrays import Floats
from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.problems.domains import Domain, as_domain
from axsolve.network.layer import Layer
from axsolve.network.propagation import Propagation
from axsolve.network.shapes import layers_of


def fast_layers(model: Model) -> tuple[Layer, ...]:
    """The model's one layer, or its two with a ReLU between them. For any other model, none."""
    shape = model.network and layers_of(model.network)
    return shape[0] if shape else ()


def linear_weights(model: Model) -> Floats | None:
    """Features x classes, if the model is linear."""
    return layers[0].weights if len(layers := fast_layers(model)) == 1 else None


def names_features(model: Model, domain: str | Domain) -> bool:
    """Whether explanations are made of features, and not of gates or whole nodes."""
    return model.scope == "input" and "feature" in as_domain(domain).kind(model.scope).columns


def near_definition(model: Model, graph: Graph) -> tuple[Propagation, tuple[float, ...]]:
    """The S and the hop weights by which near() sums.

    A model of one or two layers gives its own: how it mixes distances, or would without its ReLU. Any other
    has none. Then near() is simply a degree-normalised average, taken once for each of the model's hops;
    negative edge weights, which have no such average, are left as the model takes them.
    """
    if layers := fast_layers(model):
        return model.propagation, tuple(reduce(np.convolve, [layer.hop_weights for layer in layers]).tolist())
    averages = graph.adjacency.data.min(initial=0) >= 0
    propagation = replace(model.propagation, normalize=True) if averages else model.propagation
    return propagation, (0.0,) * model.hops + (1.0,)
