"""What a tensor inside a module is, as a function of the features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from axkit.arrays import Floats
from axsolve.network.layer import Layer


class Unsupported(Exception):
    """A step that no frozen model can take. The message says why."""


@dataclass(frozen=True, eq=False)
class Formula:
    """``head(sum_k S^k (hop_weights[k] * H @ weights + hop_biases[k]))``.

    H is the features, or ``relu(hidden(features))`` once there is a hidden layer.
    """

    weights: Floats | None  # None is the identity, which would be large
    hop_weights: Floats
    hop_biases: Floats
    hidden: Layer | None = None
    head: str | None = None  # softmax, log_softmax or sigmoid

    @classmethod
    def identity(cls, width: int, hidden: Layer | None = None) -> Self:
        return cls(None, np.ones(1), np.zeros((1, width)), hidden)

    @property
    def width(self) -> int:
        return self.hop_biases.shape[1]

    @property
    def layer(self) -> Layer:
        weights = np.eye(self.width) if self.weights is None else self.weights
        return Layer(weights, self.hop_weights, self.hop_biases)

    def mapped(self, matrix: Floats) -> Self:
        """Multiplied on the right by a matrix."""
        weights = matrix if self.weights is None else self.weights @ matrix
        return replace(self, weights=weights, hop_biases=self.hop_biases @ matrix)

    def scaled(self, factors: Floats) -> Self:
        """Multiplied by one factor, or by one per column."""
        if factors.size == 1:
            hop_weights = self.hop_weights * factors.item()
            return replace(self, hop_weights=hop_weights, hop_biases=self.hop_biases * factors)
        return replace(self, weights=self.layer.weights * factors, hop_biases=self.hop_biases * factors)

    def shifted(self, bias: Floats) -> Self:
        """With a row added at every node."""
        return replace(self, hop_biases=np.vstack([self.hop_biases[0] + bias, self.hop_biases[1:]]))

    def propagated(self, polynomial: Floats) -> Self:
        """Multiplied on the left by ``sum_k polynomial[k] S^k``. The biases so far travel too."""
        return replace(
            self,
            hop_weights=np.convolve(self.hop_weights, polynomial),
            hop_biases=np.apply_along_axis(np.convolve, 0, self.hop_biases, polynomial),
        )

    def rectified(self) -> Self:
        if self.hidden is not None:
            raise Unsupported("it is a second ReLU, and proofs cover one")
        return self.identity(self.width, self.layer)
