"""The frozen GPR-GNN (Chien et al., ICLR 2021): a linear or ReLU model that can still be adapted."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from axkit.arrays import Floats, frozen_floats
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.models.linear import LinearModel, checked_layer
from axkit.models.relu import ReluModel
from axsolve.network.layer import Layer

NORM_EPSILON = 1e-5
_PREFIX = "source."


class Parts(NamedTuple):
    """``logits = sum_k hop_weights[k] S^k H classifier``, where H is ``BatchNorm(X weights + bias)``.

    The ReLU variant rectifies H.
    """

    weights: Floats
    bias: Floats
    mean: Floats
    variance: Floats
    scale: Floats
    shift: Floats
    hop_weights: Floats
    classifier: Floats

    def encoder(self) -> Layer:
        """The first layer with BatchNorm folded in."""
        gain = self.scale / np.sqrt(self.variance + NORM_EPSILON)
        return checked_layer(self.weights * gain, [1], [gain * (self.bias - self.mean) + self.shift])


class GPR(Model):
    """Beside the folded layers, which alone decide the logits, it keeps the network as it was trained."""

    title = "GPR-GNN"
    source: Parts
    relu: bool

    @classmethod
    def fold(cls, parts: Parts, source: Parts, **options: Any) -> Self:
        """The model that computes `parts`, and from whose `source` every adaptation starts."""
        first = parts.encoder()
        if cls.relu:
            folded: Model = ReluModel(first, checked_layer(parts.classifier, parts.hop_weights))
        else:  # the bias is propagated too, so it differs from node to node
            weights, bias = (
                np.einsum("fu,uc->fc", array, parts.classifier) for array in (first.weights, first.hop_biases)
            )
            folded = LinearModel(weights, parts.hop_weights, np.outer(parts.hop_weights, bias))
        return cls.from_arrays(folded.arrays() | _prefixed(source), **options)

    @property
    def hop_weights(self) -> Floats:
        return self.arrays()["output_" * self.relu + "hop_weights"]

    def arrays(self) -> dict[str, Any]:
        return super().arrays() | _prefixed(self.source)  # type: ignore[safe-super]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        folded = {name: array for name, array in arrays.items() if not name.startswith(_PREFIX)}
        model = super().from_arrays(folded, **options)
        model.source = Parts(*(frozen_floats(arrays[_PREFIX + name], name) for name in Parts._fields))
        units = model.source.bias.size
        shapes = [(model.n_features, units), *[(units,)] * 5, (model.hops + 1,), (units, model.n_classes)]
        if [part.shape for part in model.source] != shapes or np.any(model.source.variance < 0):
            raise InputError("the source network does not fit the model")
        return model


class AffineGPR(GPR, LinearModel):
    kind = "gpr"
    relu = False


class ReluGPR(GPR, ReluModel):
    kind = "gpr-relu"
    relu = True


def _prefixed(source: Parts) -> dict[str, Floats]:
    return {_PREFIX + name: array for name, array in source._asdict().items()}
