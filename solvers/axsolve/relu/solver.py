"""The problems of every node of a graph model with one ReLU layer."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.network.fields import Walker, walk, workspace
from axsolve.network.inputs import MAX_CELLS, Inputs, Intervals, LimitError, Listed
from axsolve.network.relu_layers import ReluLayers
from axsolve.numerics.compiled import kernel_array
from axsolve.numerics.exact import EPSILON, FLOOR, Dyadic, Floats, Ints
from axsolve.problem import Problem, rivals_of
from axsolve.relu.branching import Rival
from axsolve.relu.circuit import VISIT_WORK, Circuit, work_of_a_pass
from axsolve.relu.decider import Holds
from axsolve.relu.problem import ReluProblem
from axsolve.relu.separable import Extremes, SeparableProblem, extremes
from axsolve.search.losses import sum_depth

# A margin is a difference of two logits, and a bound on it joins up to four sums of that magnitude.
_SPARE = 8
_MAX_EXACT_TERMS = 20_000_000  # seconds of integer arithmetic; a tie in a larger field stays undecided


class _Field(NamedTuple):
    """What reaches one target."""

    sites: Ints
    shares: Floats  # each site's weight in the target's logits
    nodes: Ints  # those that reach a site, sorted
    links: sparse.csr_array  # nodes x sites


class ReluSolver:
    """``logits = layers(S, X)``. If `binary`, a variable may only be at an end of its interval."""

    def __init__(
        self, layers: ReluLayers, operator: sparse.csr_array, inputs: Inputs, required: float, binary: bool
    ) -> None:
        self.layers, self.operator, self.inputs = layers, operator, inputs
        self.required, self.binary = required, binary
        hidden, output, matrix = layers.hidden, layers.output, inputs.matrix
        self.logits, self.predictions = layers.classify(operator, matrix)
        self._z = hidden.forward(operator, matrix)
        self._biases = output.forward(operator, np.zeros(self._z.shape))
        # The magnitudes of pre-activations and of logits anywhere in the domain; see `numerics.exact`.
        gains = hidden.input_gains()
        self._z_size = hidden.magnitude(operator, abs(matrix) @ gains + inputs.reach(gains)) + FLOOR
        self._size = output.magnitude(operator, self._z_size * output.input_gains().sum()) + required + FLOOR
        self._depth = hidden.depth(operator) + output.depth(operator) + int(np.diff(matrix.indptr).max()) + 16
        self._hidden_walker = Walker.of(operator, hidden.hop_weights)
        self._output_walker = Walker.of(operator, output.hop_weights)
        self._extremes: dict[int, Extremes] = {}  # by predicted class

    def pair_problem(self, target: int) -> tuple[Problem, Ints]:
        """One target's problem, and the (node, feature) pair of each variable, sorted."""
        field = self._field(target)
        listed = self.inputs.listed(field.nodes, self._z.shape[1] + self.logits.shape[1] + VISIT_WORK)
        pairs = field.nodes[listed.slots], listed.features

        def holds(values: Floats) -> bool | None:
            return self._holds(target, sparse.csr_array((values, pairs), self.inputs.matrix.shape))

        problem = self._problem(target, field, listed, self.layers.hidden.weights, holds)
        return problem, np.column_stack(pairs)

    def row_problem(self, target: int) -> tuple[Problem, Ints]:
        """The problem whose variables scale whole rows of features between 0 and 1, and the node of each."""
        if not self.layers.hidden.hops:
            return self._separable_problem(target)
        field = self._field(target)
        nodes = field.nodes
        listed = Listed(np.arange(len(nodes)), nodes, Intervals.gates(len(nodes)))
        return self._problem(target, field, listed, self._mapped, self._holds_scaled(target, nodes)), nodes

    def _field(self, target: int) -> _Field:
        work = workspace(self.operator.shape[0])
        sites, shares = (part.copy() for part in walk(self._output_walker, target, work))
        reached, weights, ends = [], [], [0]
        for site in sites.tolist():
            nodes, weight = walk(self._hidden_walker, site, work)
            reached.append(nodes.copy())
            weights.append(weight.copy())
            ends.append(ends[-1] + len(nodes))
            if 8 * ends[-1] > MAX_CELLS:
                raise LimitError("its hidden units have too many inputs to list")
        nodes, slots = np.unique(np.concatenate(reached), return_inverse=True)
        links = sparse.csc_array((np.concatenate(weights), slots, ends), (len(nodes), len(sites)))
        return _Field(sites, shares, nodes, links.tocsr())

    @cached_property
    def _mapped(self) -> Floats:
        return self.inputs.matrix @ self.layers.hidden.weights

    def _lead(self, target: int, by_class: Floats) -> Floats:
        """The predicted class's entry less each rival's."""
        prediction = self.predictions[target]
        return by_class[prediction] - by_class[rivals_of(prediction, len(by_class))]

    def _holds(self, target: int, inputs: sparse.csr_array) -> bool | None:
        """Whether the target keeps its margin on these inputs, exactly; None if they are too many."""
        inputs.eliminate_zeros()
        if inputs.nnz * self._z.shape[1] > _MAX_EXACT_TERMS:
            return None
        logits, prediction = self.layers.exact(self.operator, inputs)(target), self.predictions[target]
        margins = logits[prediction] - logits[rivals_of(prediction, self.logits.shape[1])]
        return bool(np.all(margins > Dyadic.of(self.required)))

    def _holds_scaled(self, target: int, nodes: Ints) -> Holds:
        def holds(factors: Floats) -> bool | None:
            if np.any((factors != 0) & (factors != 1)):  # the scaled rows would be rounded
                return None
            scale = sparse.csr_array((factors, (nodes, nodes)), self.operator.shape)
            return self._holds(target, scale @ self.inputs.matrix)

        return holds

    def _problem(self, target: int, field: _Field, listed: Listed, table: Floats, holds: Holds) -> Problem:
        sites, shares, nodes, links = field
        if (units := len(sites) * self._z.shape[1]) * 4 * self.logits.shape[1] > MAX_CELLS:
            raise LimitError(f"its {units:,} hidden units are too many to list")
        rounding = _SPARE * EPSILON * (self._depth + len(listed.slots) + len(nodes) + units)
        starts = np.searchsorted(listed.slots, np.arange(len(nodes) + 1))
        linked = int(np.diff(starts) @ np.diff(links.indptr))
        circuit = Circuit(
            starts=kernel_array(starts, np.uint32),
            slots=kernel_array(listed.slots, np.uint32),
            rows=kernel_array(listed.features, np.uint32),
            table=kernel_array(table),
            link_starts=kernel_array(links.indptr, np.uint32),
            link_sites=kernel_array(links.indices, np.uint32),
            link_weights=kernel_array(links.data),
            z=kernel_array(self._z[sites]),
            z_error=kernel_array(rounding * self._z_size[sites]),
            error=float(rounding * self._size[target]),
            binary=self.binary,
            pass_work=work_of_a_pass(len(listed.slots), links.nnz, linked, self._z.shape[1]),
        )
        contrasts = self._lead(target, self.layers.output.weights.T)
        gains = np.multiply(shares[:, None], contrasts[:, None, :], order="C")
        offsets = self._lead(target, self._biases[target]) - self.required
        rivals = list(map(Rival, gains, offsets.tolist()))
        return ReluProblem(circuit, rivals, listed.intervals, self.required, holds)

    def _separable_problem(self, target: int) -> tuple[Problem, Ints]:
        nodes, shares = self._output_walker.field(target)
        hidden, prediction = self.layers.hidden, int(self.predictions[target])
        contrasts = self._lead(target, self.layers.output.weights.T)
        if (found := self._extremes.get(prediction)) is None:
            if 16 * self.logits.size * len(self._extremes) > MAX_CELLS:
                self._extremes.clear()
            row_slopes = hidden.hop_weights[0] * self._mapped
            found = self._extremes[prediction] = extremes(row_slopes, hidden.hop_biases[0], contrasts)

        def slopes(rival: int) -> Floats:
            active = self._mapped[nodes] * (self._z[nodes] > 0)
            return hidden.hop_weights[0] * shares * (active @ contrasts[rival])

        depth = self._depth + self._z.shape[1] + sum_depth(len(nodes))
        problem = SeparableProblem(
            Extremes(*(part[:, :, nodes] for part in found)),
            shares,
            self._lead(target, self.logits[target]) - self.required,
            self.required,
            float(_SPARE * EPSILON * depth * self._size[target]),
            self._holds_scaled(target, nodes),
            slopes,
        )
        return problem, nodes
