"""A model that axkit can run, but not read."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self
from uuid import uuid4

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.models.base import Model

#: From an adjacency matrix, features and each node's number in the original graph, to a row of logits a node.
Function = Callable[[sparse.csr_array, sparse.csr_array, Ints], Floats]


class OpaqueModel(Model):
    """Any function of a graph. It may be given parts of the original graph, several side by side.

    Parameters
    ----------
    hops : how far messages seem to travel. It is a guess, which is tested before it is used.
    noise : how far two runs on the same input may differ by rounding, relative to the logits
    """

    kind, title, scope = "opaque", "Unfrozen model", "input"

    def __init__(
        self, function: Function, n_features: int, n_classes: int, hops: int, noise: float, **options: Any
    ) -> None:
        super().__init__(n_features, n_classes, **options)
        self.function, self.hops, self.noise = function, hops, noise

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        logits = self.function(bound.adjacency, bound.features, np.arange(bound.n_nodes))
        return logits, logits.argmax(axis=1)

    @cached_property
    def fingerprint(self) -> str:
        """Nothing shows that two such models are the same."""
        return uuid4().hex[:16]

    def arrays(self) -> dict[str, Any]:
        raise InputError("a model that is not frozen cannot be saved or changed")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        raise NotImplementedError
