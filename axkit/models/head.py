"""A linear head over fixed embeddings: ``logits = bias + sum_i gate_i * terms[i]``, every gate at 1.

A new family subclasses `HeadModel`, as neural/nodes/gat.py does. Write `gates` in float64, and `arrays` and
`from_arrays`; list the kind in loading.py; and add a sample to tests/samples. Overriding `figures` adds
pictures to the report.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.models.base import Model
from axsolve.network.layer import Layer


class Gates(NamedTuple):
    """What an encoder hands to the head. Proofs concern these float64 numbers."""

    ends: Ints  # target t has the gates ends[t] to ends[t + 1]
    items: Ints  # what each gate stands for: a neighbour, a node or a cluster; distinct within a target
    terms: Floats  # gates x classes: what each adds to its target's logits
    bias: Floats

    def classify(self) -> tuple[Floats, Ints]:
        """The logits and their exact argmax."""
        count = len(self.items)
        if not count:
            logits = np.tile(self.bias, (len(self.ends) - 1, 1))
            return logits, logits.argmax(axis=1)
        sums = sparse.csr_array(
            (np.ones(count), np.arange(count), self.ends), shape=(len(self.ends) - 1, count)
        )
        layer = Layer(frozen_floats(self.terms, "the embeddings"), np.ones(1), self.bias[None])
        logits, _, classes = layer.classify(sparse.eye_array(sums.shape[0], format="csr"), sums)
        return logits, classes


class HeadModel(Model):
    """A model explained at head scope. A subclass supplies the encoder, as `gates`.

    A classifier of graphs is explained at input scope in the domains nodes and edges.
    """

    gate_noun: str  # what its gates are called on screen, in the plural
    held_fixed: str  # what a proof takes as given, such as "Embeddings and attention"

    @property
    def scope(self) -> str:  # type: ignore[override]
        return "input" if self.noun == "graph" and self.domain.startswith(("nodes", "edges")) else "head"

    @abstractmethod
    def gates(self, bound: Any) -> Gates:
        """Run the encoder on data that `bind` returned."""

    def item_names(self, graph: Any, target: int) -> Any:
        """The name of each of a target's items, by its number."""
        return graph.ids

    def item_captions(self, graph: Any, target: int) -> Any:
        """The same for a screen, where a name may say more than in a file."""
        return self.item_names(graph, target)

    def claimed_nodes(self, data: Any, target: int) -> Ints | None:
        """The nodes of a graph that the model itself gives as its reason, if it gives one."""
        return None

    def input_nodes(self, graph: Any, target: int, items: Ints) -> Ints:
        """The nodes that these items stand for; in a collection, numbered within the target's graph."""
        return items

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        return self.gates(bound).classify()
