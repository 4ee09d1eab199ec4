"""The frozen linear model: ``logits = sum_k S^k (gamma_k X W + 1 beta_k)``."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axsolve.network.layer import Layer

if TYPE_CHECKING:
    from axkit.problems.domains import Domain
    from axkit.problems.lowering import Lowering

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


class LinearModel(Model):
    """SGC, SSGC, a linear map followed by APPNP, and the affine GPR-GNN are all of this form.

    Parameters
    ----------
    weights : features x classes
    hop_weights : gamma_0 to gamma_K, of any sign
    hop_biases : (K + 1) x classes. Row k is propagated k times, so row 0 is an ordinary bias.
    options : see `Model`
    """

    kind = "linear"
    scope = "input"

    def __init__(self, weights: Any, hop_weights: Any, hop_biases: Any = None, **options: Any) -> None:
        self.layer = checked_layer(weights, hop_weights, hop_biases)
        self.layers, self.weights, self.hops = (self.layer,), self.layer.weights, self.layer.hops
        super().__init__(*self.weights.shape, **options)

    def arrays(self) -> dict[str, Any]:
        return dict(vars(self.layer))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        model = cls.__new__(cls)  # subclasses differ only in their constructors
        LinearModel.__init__(model, **arrays, **options)
        return model

    def classify(self, bound: Graph) -> tuple[Floats, Ints]:
        logits, _, classes = self.layer.classify(self.propagation.matrix(bound), bound.features)
        return logits, classes

    def _lower(self, graph: Graph, domain: "Domain", margin: float) -> "Lowering":
        from axkit.problems.linear_lowering import (
            LinearLowering,  # loads Numba, which predicting does not need
        )

        return LinearLowering(self, graph, domain, margin)
