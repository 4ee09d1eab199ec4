"""The frozen GPR-GNN (Chien et al., ICLR 2021): a linear or ReLU model that can still be adapted."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from axkit.arrays import Floats, frozen_floats
from axkit.errors import InputError
from axkit.models.layered import LayeredModel, checked_layer
from axkit.models.linear import LinearModel
from axkit.models.relu import ReluModel
from axkit.models.scaling import Scaling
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


class GPR(LayeredModel):
    """Beside the folded layers, which alone decide the logits, it keeps the network as it was trained."""

    title = "GPR-GNN"
    source: Parts
    relu: bool

    @classmethod
    def fold(cls, parts: Parts, source: Parts, **options: Any) -> Self:
        """The model that computes `parts`, and from whose `source` every adaptation starts."""
        first = parts.encoder()
        if cls.relu:
            layers = [first, checked_layer(parts.classifier, parts.hop_weights)]
        else:  # the bias is propagated too, so it differs from node to node
            weights, bias = (
                np.einsum("fu,uc->fc", array, parts.classifier) for array in (first.weights, first.hop_biases)
            )
            layers = [Layer(weights, parts.hop_weights, np.outer(parts.hop_weights, bias))]
        return cls.from_layers(layers, **options)._keeping(source)

    @property
    def hop_weights(self) -> Floats:
        return self.layers[-1].hop_weights

    def arrays(self) -> dict[str, Any]:
        return super().arrays() | {_PREFIX + name: array for name, array in self.source._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        return (
            super().from_arrays(arrays, **options)._keeping(arrays[_PREFIX + name] for name in Parts._fields)
        )

    def _keeping(self, source: Iterable[Any]) -> Self:
        self.source = Parts(*map(frozen_floats, source, Parts._fields))
        units = self.source.bias.size
        shapes = [(self.n_features, units), *[(units,)] * 5, (self.hops + 1,), (units, self.n_classes)]
        if [part.shape for part in self.source] != shapes or np.any(self.source.variance < 0):
            raise InputError("the source network does not fit the model")
        return self

    def absorbing(self, scaling: Scaling) -> Self:
        weights, shift = scaling.affine(self.source.weights)
        parts = self.source._replace(weights=weights, bias=self.source.bias + shift)
        return self.fold(parts, parts, **self.options())

    def figures(self, graph: Any = None, target: int | None = None) -> dict[str, Any]:
        from axkit.drawing.pictures import hop_weight_bars  # needs Matplotlib

        figures, facts = super().figures(graph, target), self.notes.get("adaptation")
        if facts and target is None:
            weights = {f"{when} adaptation": facts[f"hop_weights_{when}"] for when in ("before", "after")}
            figures["Hop weights"] = hop_weight_bars(weights)
        return figures


class AffineGPR(GPR, LinearModel):
    kind = "gpr"
    relu = False


class ReluGPR(GPR, ReluModel):
    kind = "gpr-relu"
    relu = True
