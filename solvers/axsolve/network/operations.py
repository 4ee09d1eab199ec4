"""The operations of a network. Each holds its sources, and gives a row of numbers for every node."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from axsolve.network.activations import CURVES
from axsolve.network.propagation import Propagation, hop_sum
from axsolve.numerics.exact import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Operation(ABC):
    """Its other fields are arrays, a `Propagation` or JSON values. Their names are those in model files."""

    sources: tuple["Operation", ...]
    #: How many edges a message crosses in it.
    hops: ClassVar[int] = 0

    @cached_property
    def width(self) -> int:
        return self.sources[0].width

    @abstractmethod
    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Any:
        """The output in float64, from those of the sources. Only the features are sparse."""

    @abstractmethod
    def fits(self) -> bool:
        """Whether its sources and arrays agree in shape. Kernels do not check their indices."""


def dense(values: Any) -> Floats:
    return values.toarray() if sparse.issparse(values) else values


@dataclass(frozen=True, eq=False, repr=False)
class Input(Operation):
    """The features. If `normalized`, each row is divided by its sum where that is above 1."""

    n_features: int
    normalized: bool = False

    @cached_property
    def width(self) -> int:
        return self.n_features

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> sparse.csr_array:
        (features,) = inputs
        if not self.normalized:
            return features
        return sparse.diags_array(1 / np.maximum(features.sum(axis=1), 1), format="csr") @ features

    def fits(self) -> bool:
        return not self.sources and self.n_features > 0


@dataclass(frozen=True, eq=False, repr=False)
class Affine(Operation):
    """``H @ weights + bias``."""

    weights: Floats
    bias: Floats

    @cached_property
    def width(self) -> int:
        return len(self.bias)

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        return inputs[0] @ self.weights + self.bias

    def fits(self) -> bool:
        shape = (*(source.width for source in self.sources), *self.bias.shape)
        return len(self.sources) == self.bias.ndim == 1 and self.weights.shape == shape and self.width > 0


@dataclass(frozen=True, eq=False, repr=False)
class Add(Operation):
    """``sum_k factors[k] * H_k + bias``. A source has one factor, or one for each column."""

    factors: Floats
    bias: Floats

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        return (
            sum(factor * dense(each) for factor, each in zip(self.factors, inputs, strict=True)) + self.bias
        )

    def fits(self) -> bool:
        shapes = (len(self.sources), 1), (len(self.sources), self.width)
        return {(each.width,) for each in self.sources} == {self.bias.shape} and self.factors.shape in shapes


@dataclass(frozen=True, eq=False, repr=False)
class Activation(Operation):
    """One of the `CURVES`, with a value of its parameter for each column."""

    curve: str
    parameter: Floats

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        return CURVES[self.curve].value(dense(inputs[0]), self.parameter)

    def fits(self) -> bool:
        return len(self.sources) == 1 and self.curve in CURVES and self.parameter.shape == (self.width,)


@dataclass(frozen=True, eq=False, repr=False)
class Product(Operation):
    """Two sources, multiplied entry by entry."""

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        return dense(inputs[0]) * dense(inputs[1])

    def fits(self) -> bool:
        return [source.width for source in self.sources] == [self.width] * 2


@dataclass(frozen=True, eq=False, repr=False)
class Normalize(Operation):
    """Each row h divided by ``max((sum(|h|^power) + padding)^(1 / power), floor)``, for a power of 1 or 2."""

    power: int
    padding: float
    floor: float

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        rows = dense(inputs[0])
        norms = (np.sum(np.abs(rows) ** self.power, axis=1, keepdims=True) + self.padding) ** (1 / self.power)
        return rows / np.maximum(norms, self.floor)

    def fits(self) -> bool:
        guards = self.padding, self.floor
        return len(self.sources) == 1 and self.power in (1, 2) and min(guards) >= 0 and max(guards) >= 1e-100


@dataclass(frozen=True, eq=False, repr=False)
class Filter(Operation):
    """``sum_k S^k (hop_weights[k] * H + hop_biases[k])``: the filter of GCN, SGC, APPNP and the like."""

    hop_weights: Floats
    hop_biases: Floats
    propagation: Propagation

    @property
    def hops(self) -> int:  # type: ignore[override]
        return len(self.hop_weights) - 1

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        return hop_sum(
            self.propagation.matrix(adjacency), self.hop_weights, dense(inputs[0]), self.hop_biases
        )

    def fits(self) -> bool:
        shape = (*self.hop_weights.shape, self.width)
        return len(self.sources) == self.hop_weights.ndim == 1 and self.hop_biases.shape == shape


# What layers are written in. Each takes anything that NumPy can broadcast to the right shape.


def _floats(values: Any, *shape: int) -> Floats:
    return np.array(np.broadcast_to(values, shape), dtype=np.float64, order="C")


def affine(source: Operation, weights: Any, bias: Any = 0.0) -> Affine:
    return Affine((source,), _floats(weights, *np.shape(weights)), _floats(bias, np.shape(weights)[1]))


def add(sources: Sequence[Operation], factors: Any = 1.0, bias: Any = 0.0) -> Add:
    """`factors` holds a number or a row for each source."""
    rows = (
        np.reshape(factors, (len(sources), -1)) if np.ndim(factors) else np.full((len(sources), 1), factors)
    )
    return Add(tuple(sources), _floats(rows, *rows.shape), _floats(bias, sources[0].width))


def activation(source: Operation, curve: str, parameter: Any = 0.0) -> Activation:
    return Activation((source,), curve, _floats(parameter, source.width))


def filtered(source: Operation, hop_weights: Any, propagation: Propagation, hop_biases: Any = 0.0) -> Filter:
    count = len(hop_weights)
    return Filter(
        (source,), _floats(hop_weights, count), _floats(hop_biases, count, source.width), propagation
    )


def concatenate(sources: Sequence[Operation]) -> Add:
    """The sources side by side. A linear layer that follows absorbs the matrices that place them."""
    ends = np.cumsum([source.width for source in sources])
    places = (np.eye(each.width, ends[-1], end - each.width) for each, end in zip(sources, ends, strict=True))
    return add(list(map(affine, sources, places)))


def maximum(one: Operation, other: Operation) -> Add:
    return add([one, activation(add([other, one], [1, -1]), "relu")])
