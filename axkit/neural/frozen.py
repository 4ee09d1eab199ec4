"""What the frozen models that keep a torch encoder share."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, Self

import torch

from axkit.models.head import HeadModel
from axkit.models.scaling import Scaling
from axkit.neural.training.state import Network, state_arrays, with_state


class EncoderModel(HeadModel, Generic[Network]):
    """A head model whose arrays are the state of a network, which runs on the CPU in float64."""

    _network: Network

    def _restore(self, build: Callable[[], Network], state: Mapping[str, Any]) -> None:
        with torch.device("meta"):  # draws no random numbers
            empty = build()
        self._network = with_state(empty.double().to_empty(device="cpu"), state).requires_grad_(False)

    def arrays(self) -> dict[str, Any]:
        return state_arrays(self._network)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        return cls(arrays, **options)  # type: ignore[arg-type]

    def absorbing(self, scaling: Scaling) -> Self:
        arrays = self.arrays()  # each encoder starts with a linear layer named embedding
        for layer in [name.removesuffix("weight") for name in arrays if name.endswith("embedding.weight")]:
            weights, shift = scaling.affine(arrays[layer + "weight"].T)
            arrays[layer + "weight"], arrays[layer + "bias"] = weights.T, arrays[layer + "bias"] + shift
        return self.from_arrays(arrays, **self.options())
