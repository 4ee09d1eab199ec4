"""The problems of every node of any network."""

from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from axsolve.general.decider import Decider
from axsolve.general.fields import MAX_BOUNDS, NO_BUDGET, FeatureLinks, Wiring, field_of, new_states
from axsolve.general.links import Links, links_of
from axsolve.general.problem import GeneralProblem
from axsolve.general.program import ATTENTION, DEGREE, MEAN, SOURCE, compiled
from axsolve.general.state import NONE, SETTINGS
from axsolve.general.update import narrowed_nodes
from axsolve.network.edges import numbered_edges
from axsolve.network.inputs import Inputs, Intervals, LimitError
from axsolve.network.network import Network
from axsolve.numerics.exact import EPSILON, FLOOR, Floats, Ints

_PAIR_COST = 100  # the numbers that two states keep for a pair, as `Inputs.listed` counts them


class GeneralSolver:
    """``logits = network(adjacency, X)``, as a real-valued function. A near tie is undecided.

    Parameters
    ----------
    kind : "pairs" range over the `inputs`, or only take their ends if `binary`; "rows" scale a node's
        features by 0 to 1; "edges" and "nodes" are deleted, at most `budget` of them
    """

    _listed = 0  # how many edges or nodes are variables of every problem, in their own order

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
        self.logits, links = self._wired(network, adjacency, deleted)
        self._wiring = Wiring.of(program, links, len(links[0].starts) - 1 if links else adjacency.shape[0])
        self.predictions = self.logits.argmax(axis=1)
        self._named = (
            numbered_edges(adjacency)[0] if kind == "edges" else np.arange(adjacency.shape[0])[:, None]
        )
        self._weights = np.column_stack([program.weights, np.abs(program.weights).max(axis=1) + FLOOR])
        self._settings = settings = np.zeros(1, SETTINGS)
        settings["required"], settings["binary"] = required, binary or bool(deleted)
        settings["budget"] = NO_BUDGET if budget is None else min(budget, NO_BUDGET)
        settings["n_conventions"], settings["normalized"] = len(program.conventions), program.normalized
        settings["rounding"] = 4 * EPSILON * np.diff(inputs.matrix.indptr).max(initial=0)
        settings["narrowed_nodes"] = narrowed_nodes(program)
        self._read = program.steps["reach"][program.steps["kind"] == SOURCE].max()  # hops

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
        if self.inputs.matrix.shape[0] * self._weights.shape[1] > MAX_BOUNDS:
            (weights, sums), own = self._mapped(self.inputs.matrix[nodes]), np.arange(len(nodes))
        else:
            (weights, sums), own = self._all_mapped, np.asarray(nodes, np.int64)
        slots = np.flatnonzero(weights[own, -1])
        masses = sums[own[slots]] if self.program.normalized else np.ones(len(slots))
        gates = Intervals.gates(len(slots)) if self.kind == "rows" else None
        return FeatureLinks(slots, weights, own[slots], masses, gates), nodes[slots, None]

    def _mapped(self, rows: sparse.csr_array) -> tuple[Floats, Floats]:
        """Rows of features as `State.inputs`, and their sums."""
        weights = np.ascontiguousarray(rows @ self._weights)
        weights[:, -1] = abs(rows) @ self._weights[:, -1] + FLOOR * (np.diff(rows.indptr) > 0)
        return weights, rows.sum(axis=1)

    @cached_property
    def _all_mapped(self) -> tuple[Floats, Floats]:
        return self._mapped(self.inputs.matrix)

    def problem(self, target: int) -> tuple[GeneralProblem, Ints]:
        """One target's problem, and a row for each variable: a pair, a node or an edge."""
        field = field_of(
            self._wiring, int(target), int(target) if self.kind == "nodes" else NONE, self._listed
        )
        entering, rows = self._entering(field.nodes[: field.ends[self._read]])
        if (intervals := entering.intervals) is None:
            rows, intervals = self._named[field.variables], Intervals.gates(len(field.variables))
        settings = self._settings.copy()
        settings["prediction"] = self.predictions[target]
        box, point = new_states(settings, self.program, field, entering, intervals.value)
        return GeneralProblem(Decider(box, point, intervals), self.logits[target]), rows
