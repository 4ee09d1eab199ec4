"""The frozen model with one ReLU layer: ``logits = output(S, relu(hidden(S, X)))``."""

from typing import Any

from axkit.models.layered import LayeredModel
from axsolve.network.layer import Layer


class ReluModel(LayeredModel):
    """The 2-layer GCN, an MLP followed by APPNP, GPR-GNN and two stacked SGConv are all of this form.

    Parameters
    ----------
    hidden : features x units, from `checked_layer`. A GCN has hop weights [0, 1]; an MLP has [1].
    output : units x classes, likewise
    options : see `Model`
    """

    kind, title, prefixes = "relu", "ReLU network", ("hidden_", "output_")

    def __init__(self, hidden: Layer, output: Layer, **options: Any) -> None:
        super().__init__([hidden, output], **options)

    @property
    def hidden(self) -> Layer:
        return self.layers[0]

    @property
    def output(self) -> Layer:
        return self.layers[1]
