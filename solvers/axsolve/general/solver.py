"""The problems of every node of any network."""

from typing import Any, Literal

import numpy as np
from scipy import sparse

from axsolve.general.decider import Decider
from axsolve.general.fields import NO_BUDGET, FeatureLinks, field_of, local_links, new_state
from axsolve.general.links import Links, links_of
from axsolve.general.problem import GeneralProblem
from axsolve.general.program import ATTENTION, DEGREE, MEAN, SOURCE, compiled
from axsolve.general.state import NONE
from axsolve.network.edges import numbered_edges
from axsolve.network.inputs import Inputs, Intervals, LimitError
from axsolve.network.network import Network
from axsolve.numerics.exact import FLOOR, Floats, Ints

_PAIR_COST = 100  # the numbers that two states keep for a pair, as `Inputs.listed` counts them


class GeneralSolver:
    """``logits = network(adjacency, X)``, as a real-valued function. A near tie is undecided.

    Parameters
    ----------
    kind : "pairs" range over the `inputs`, or only take their ends if `binary`; "rows" scale a node's
        features by 0 to 1; "edges" and "nodes" are deleted, at most `budget` of them
    """

    def __init__(
        self,
        network: Network,
        adjacency: sparse.csr_array,
        inputs: Inputs,
        kind: Literal["pairs", "rows", "edges", "nodes"],
        required: float,
        *,
        binary: bool = False,
        budget: int | None = None,
    ) -> None:
        self.kind, self.inputs, deleted = kind, inputs, kind if kind in ("edges", "nodes") else None
        self.program = program = compiled(network, structural=bool(deleted))
        self._refuse_negatives(adjacency, (ATTENTION, MEAN, DEGREE) if deleted else (ATTENTION,))
        self.logits, self._links = self._wired(network, adjacency, deleted)
        self.predictions = self.logits.argmax(axis=1)
        self._named = (
            numbered_edges(adjacency)[0] if kind == "edges" else np.arange(adjacency.shape[0])[:, None]
        )
        self._weights = np.column_stack([program.weights, np.abs(program.weights).max(axis=1) + FLOOR])
        self._settings: dict[str, Any] = {
            "required": required,
            "binary": binary or bool(deleted),
            "budget": NO_BUDGET if budget is None else min(budget, NO_BUDGET),
            "depth": int(np.diff(inputs.matrix.indptr).max(initial=0)),
        }

    def _wired(
        self, network: Network, adjacency: sparse.csr_array, deleted: str | None
    ) -> tuple[Floats, list[Links]]:
        """The logits of every node, and the links under each convention."""
        links = [links_of(adjacency, convention, deleted) for convention in self.program.conventions]
        return network.forward(adjacency, self.inputs.matrix), links

    def _refuse_negatives(self, adjacency: sparse.csr_array, dividing: tuple[int, ...]) -> None:
        """A divisor that could reach 0 has no bound."""
        program, inputs = self.program, self.inputs
        used = program.steps["links"][np.isin(program.steps["kind"], dividing)]
        if adjacency.data.min(initial=0) < 0 and any(
            program.conventions[each].weights == "counts" for each in used
        ):
            raise LimitError("it divides by sums of edge weights, and some of those are negative")
        if program.normalized and min(part.min(initial=0) for part in (*inputs.stored, *inputs.zeros)) < 0:
            raise LimitError("it divides each row of features by its sum, and some may be negative")

    def _entering(self, nodes: Ints) -> tuple[FeatureLinks, Ints]:
        """What enters at these nodes, and what each link would be called as a variable."""
        if self.kind == "pairs":
            slots, features, intervals = self.inputs.listed(nodes, _PAIR_COST)
            links = FeatureLinks(slots, self._weights, features, np.ones(len(slots)), intervals)
            return links, np.column_stack([nodes[slots], features])
        rows = self.inputs.matrix[nodes]
        slots, weights = np.flatnonzero(np.diff(rows.indptr)), np.ascontiguousarray(rows @ self._weights)
        weights[:, -1] = abs(rows) @ self._weights[:, -1]
        masses = rows.sum(axis=1)[slots] if self.program.normalized else np.ones(len(slots))
        gates = Intervals.gates(len(slots)) if self.kind == "rows" else None
        return FeatureLinks(slots, weights, slots, masses, gates), nodes[slots, None]

    def _deletable(self, variables: Any, target: int) -> Ints:
        """Number the links' variables in place, the nearest first. Returns what each is called."""
        if self.kind == "nodes":
            variables[variables == target] = NONE
        used = np.flatnonzero(variables != NONE)
        numbers, firsts, slots = np.unique(variables[used], return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        variables[used] = np.argsort(order)[slots]
        return self._named[numbers[order]]

    def problem(self, target: int) -> tuple[GeneralProblem, Ints]:
        """One target's problem, and a row for each variable: a pair, a node or an edge."""
        steps, field = self.program.steps, field_of(self.program, self._links, target)
        entering, rows = self._entering(
            field.nodes[: field.ends[steps["reach"][steps["kind"] == SOURCE].max()]]
        )
        links, lengths = local_links(self._links, field, entering)
        if (intervals := entering.intervals) is None:
            rows = self._deletable(links["variable"], target)
            intervals = Intervals.gates(len(rows))
        known = self.program, field, links, lengths, entering.weights, intervals
        box, point = (
            new_state(*known, prediction=self.predictions[target], **self._settings) for _ in range(2)
        )
        return GeneralProblem(Decider(box, point, intervals), self.logits[target]), rows
