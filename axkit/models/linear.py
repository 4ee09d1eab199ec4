"""The frozen linear model: ``logits = sum_k S^k (gamma_k X W + 1 beta_k)``."""

from typing import Any

from axkit.arrays import Floats
from axkit.models.layered import LayeredModel
from axsolve.network.layer import Layer


class LinearModel(LayeredModel):
    """SGC, SSGC, a linear map followed by APPNP, and the affine GPR-GNN are all of this form.

    Parameters
    ----------
    weights : features x classes
    hop_weights : gamma_0 to gamma_K, of any sign
    hop_biases : (K + 1) x classes. Row k is propagated k times, so row 0 is an ordinary bias.
    options : see `Model`
    """

    kind, prefixes = "linear", ("",)

    def __init__(self, weights: Any, hop_weights: Any, hop_biases: Any = None, **options: Any) -> None:
        super().__init__([Layer(weights, hop_weights, hop_biases)], **options)

    @property
    def layer(self) -> Layer:
        return self.layers[0]

    @property
    def weights(self) -> Floats:
        return self.layer.weights
