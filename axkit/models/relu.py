"""The frozen model with one ReLU layer: ``logits = output(S, relu(hidden(S, X)))``."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.models.linear import checked_layer
from axsolve.network.layer import Layer
from axsolve.network.relu_layers import ReluLayers

if TYPE_CHECKING:
    from axkit.problems.domains import Domain
    from axkit.problems.lowering import Lowering

_LAYERS = ("hidden", "output")


class ReluModel(Model):
    """The 2-layer GCN, an MLP followed by APPNP, GPR-GNN and two stacked SGConv are all of this form.

    Parameters
    ----------
    hidden : features x units, from `checked_layer`. A GCN has hop weights [0, 1]; an MLP has [1].
    output : units x classes, likewise
    options : see `Model`
    """

    kind, title = "relu", "ReLU network"
    scope = "input"

    def __init__(self, hidden: Layer, output: Layer, **options: Any) -> None:
        self.hidden, self.output = checked_layer(**vars(hidden)), checked_layer(**vars(output))
        n_features, made = self.hidden.weights.shape
        taken, n_classes = self.output.weights.shape
        if made != taken or not made:
            raise InputError(f"the hidden layer has {made} units, and the output layer takes {taken}")
        self.layers = self.hidden, self.output
        self.network = ReluLayers(*self.layers)
        self.hops = self.hidden.hops + self.output.hops
        super().__init__(n_features, n_classes, **options)

    def arrays(self) -> dict[str, Any]:
        return {
            f"{layer}_{name}": array
            for layer in _LAYERS
            for name, array in vars(getattr(self, layer)).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        hidden, output = (Layer(*(arrays[f"{layer}_{f.name}"] for f in fields(Layer))) for layer in _LAYERS)
        return cls(hidden, output, **options)

    def classify(self, bound: Graph) -> tuple[Floats, Ints]:
        return self.network.classify(self.propagation.matrix(bound), bound.features)

    def _lower(self, graph: Graph, domain: "Domain", margin: float) -> "Lowering":
        from axkit.problems.relu_lowering import ReluLowering  # loads Numba, which predicting does not need

        return ReluLowering(self, graph, domain, margin)
