"""A linear head over fixed embeddings: ``logits = bias + sum_i gate_i * terms[i]``, every gate at 1."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering, Posed
from axsolve.linear.problem import LinearProblem
from axsolve.network.layer import Layer
from axsolve.problem import Intervals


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
    """A model explained at head scope. A subclass supplies the encoder, as `gates`."""

    scope = "head"
    gate_noun: str  # what its gates are called on screen, in the plural
    held_fixed: str  # what a proof takes as given, such as "Embeddings and attention"

    @abstractmethod
    def gates(self, bound: Any) -> Gates:
        """Run the encoder on data that `bind` returned."""

    def item_names(self, graph: Any, target: int) -> Any:
        """The name of each of a target's items, by its number."""
        return graph.ids

    def item_captions(self, graph: Any, target: int) -> Any:
        """The same for a screen, where a name may say more than in a file."""
        return self.item_names(graph, target)

    def input_nodes(self, graph: Any, target: int, items: Ints) -> Ints:
        """The nodes that these items stand for; in a collection, numbered within the target's graph."""
        return items

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        return self.gates(bound).classify()

    def _lower(self, graph: Any, domain: Domain, margin: float) -> Lowering:
        if domain != "present":
            raise InputError(
                f"at head scope the variables are gates, whose only domain is present; got {domain}"
            )
        return HeadLowering(self, graph, domain, margin)


class HeadLowering(Lowering):
    model: HeadModel
    method = "greedy-1"
    arity = 1
    zeroing = "turn off"

    def __init__(self, model: HeadModel, graph: Any, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        self.noun = model.gate_noun
        self.gates = model.gates(self.bound)
        self.logits, self.predictions = self.gates.classify()

    def _own(self, target: int) -> tuple[Ints, Floats]:
        run = slice(self.gates.ends[target], self.gates.ends[target + 1])
        return self.gates.items[run], self.gates.terms[run]

    def problem(self, target: int) -> Posed:
        items, terms = self._own(target)
        gates = Intervals.gates(len(items))
        system = LinearProblem.of_logits(terms, self.gates.bias, gates, self.predictions[target], self.margin)
        return Posed(system, items[:, None])

    def counterexample(self, variables: Ints, witness: Floats) -> Floats:
        """A value for each of the target's gates, in the encoder's order."""
        return witness

    def outcome(self, target: int, changed: Floats) -> tuple[Floats, int]:
        items, terms = self._own(target)
        gated = Gates(np.array([0, len(items)]), items, terms * changed[:, None], self.gates.bias)
        logits, classes = gated.classify()
        return logits[0], int(classes[0])

    def guarantee(self) -> str:
        return f"however far the other {self.noun} are turned down in the final sum. {self.exclusions()}"

    def exclusions(self) -> str:
        return self.held()

    def held(self) -> str:
        return (
            f"{self.model.held_fixed} stay fixed: this says nothing about deleting or changing input nodes."
        )

    def item_names(self, target: int) -> Any:
        return self.model.item_names(self.graph, target)

    def item_captions(self, target: int) -> Any:
        return self.model.item_captions(self.graph, target)
