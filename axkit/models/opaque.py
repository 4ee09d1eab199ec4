"""A model that axkit can run, but not read."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self
from uuid import uuid4

import numpy as np
from scipy import sparse

from axkit.arrays import Bools, Floats, Ints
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


class OpaqueGraphModel(OpaqueModel):
    """Any function of whole graphs, on the one collection that came with it.

    Its function is `run_parts`, less the first argument. `logits` are those of the whole graphs.
    """

    noun, reads_edge_features = "graph", True

    def __init__(self, run: Any, collection: Any, logits: Floats, noise: float, **options: Any) -> None:
        self.atom_codes = collection.atoms and collection.atoms.book
        super().__init__(run, collection.n_features, logits.shape[1], 0, noise, domain="nodes", **options)
        self._run, self._known = run, (collection.fingerprint, logits)

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        digest, logits = self._known
        if bound.fingerprint != digest:
            raise InputError("a module that is not frozen runs only on the data that came with it")
        return logits, logits.argmax(axis=1)

    def run_parts(self, bound: Any, graph: int, nodes: Bools, entries: Bools) -> Floats:
        return self._run(graph, nodes, entries)
