"""The problems of every node of a linear graph model, solved in blocks."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from axsolve.fixed_sets import FixedSet, FixedSets, narrowed, pair_keys
from axsolve.linear.entries import Features, Targets, entry_starts, gather
from axsolve.linear.moving_zeros.bands import lay_bands
from axsolve.linear.moving_zeros.blocks import confirm_block, explain_block, room_error
from axsolve.linear.moving_zeros.smallest import nearly_smallest
from axsolve.linear.present import Weights, confirm_present, explain_present
from axsolve.linear.problem import LinearProblem
from axsolve.network.fields import Walker, walk, workspace
from axsolve.network.inputs import Inputs, Intervals
from axsolve.network.layer import Layer
from axsolve.numerics.compiled import equal_runs, kernel_array
from axsolve.numerics.exact import EPSILON, Dyadic, Floats, Ints, Mask, row_sizes
from axsolve.problem import rivals_of
from axsolve.search.deletion import settle

_BLOCK_ENTRIES = 8_000_000  # a few hundredths of a second: progress and interruption stay prompt


class LinearSolver:
    """``logits = layer(S, X)``. A pair's coefficient is its node's weight times a contrast of class weights.

    Only rows of the powers of S are ever formed, one target at a time.
    """

    def __init__(self, layer: Layer, operator: sparse.csr_array, inputs: Inputs, required: float) -> None:
        self.layer, self.operator, self.inputs, self.required = layer, operator, inputs, required
        self.logits, logit_error, self.predictions = layer.classify(operator, inputs.matrix)
        # A margin is a difference of two logits, and a contrast one of two weights.
        losses = 2 * layer.magnitude(operator, inputs.reach(layer.input_gains()))
        self._magnitude = losses + 2 * row_sizes(self.logits) + required
        self._error = 2 * logit_error + EPSILON * (layer.depth(operator) + 4) * self._magnitude
        self.walker = Walker.of(operator, layer.hop_weights)
        #: Whether any value or any node's weight may be negative.
        self.signed = min(each.min(initial=0) for each in (inputs.matrix.data, *self.walker[2:])) < 0
        self._present = Weights.of(layer.weights, self.signed) if inputs.only_shrink else None
        self._features = Features(
            *(kernel_array(part, np.int32) for part in (inputs.matrix.indptr, inputs.matrix.indices)),
            *map(kernel_array, (*inputs.stored, *inputs.zeros[1:], layer.weights.T)),
        )

    def pair_problem(self, target: int) -> tuple[LinearProblem, Ints]:
        """One target's problem in full, and the (node, feature) pair of each variable, sorted."""
        nodes, weight = self.walker.field(target)
        slots, features, intervals = self.inputs.listed(nodes, self.logits.shape[1] - 1)
        coefficients = self._contrasts(target)[:, features] * weight[slots]
        problem = self._problem(
            target, coefficients, intervals, 0.0, lambda weight, contrast: weight[slots] * contrast[features]
        )
        return problem, np.column_stack([nodes[slots], features])

    def row_problem(self, target: int) -> tuple[LinearProblem, Ints]:
        """The problem whose variables scale whole rows of features between 0 and 1, and the node of each.

        The inputs must be able to reach 0, as they can in the present domain.
        """
        nodes, weight = self.walker.field(target)
        rows = self.inputs.matrix[nodes]

        def exact(weight: Dyadic, contrast: Dyadic) -> Dyadic:
            entries = rows.tocoo()
            return weight * (Dyadic.of(entries.data) * contrast[entries.col]).sum_by(entries.row, len(nodes))

        error = EPSILON * np.diff(rows.indptr).max() * self._magnitude[target]
        coefficients = (rows @ self._contrasts(target).T).T * weight
        return self._problem(target, coefficients, Intervals.gates(len(nodes)), error, exact), nodes

    def _contrasts(self, target: int) -> Floats:
        weights, prediction = self._features.class_weights, self.predictions[target]
        return weights[prediction] - weights[rivals_of(prediction, len(weights))]

    def _problem(
        self,
        target: int,
        coefficients: Floats,
        intervals: Intervals,
        more_error: float,
        exact_coefficients: Callable[[Dyadic, Dyadic], Dyadic],
    ) -> LinearProblem:
        """`exact_coefficients` makes them from the nodes' exact weights and one rival's exact contrast."""
        layer, logits, prediction = self.layer, self.logits[target], self.predictions[target]
        rivals = rivals_of(prediction, len(logits))

        @cache
        def shared() -> tuple[Dyadic, Dyadic]:
            weight = layer.exact_row(self.operator, target)[1]
            return weight, layer.exact(self.operator, self.inputs.matrix, target)

        def exact(r: int) -> tuple[Dyadic, Dyadic]:
            weight, outputs = shared()
            contrast = Dyadic.of(layer.weights[:, prediction]) - Dyadic.of(layer.weights[:, rivals[r]])
            return exact_coefficients(weight, contrast), outputs[prediction] - outputs[rivals[r]]

        margins, error = logits[prediction] - logits[rivals], float(self._error[target] + more_error)
        return LinearProblem(coefficients, margins, intervals, self.required, error, exact)

    @cached_property
    def _work(self) -> Floats:
        """Per node, an upper estimate of the entries in its field."""
        operator, matrix = self.operator, self.inputs.matrix
        pattern = sparse.csr_array((np.ones(operator.nnz), operator.indices, operator.indptr), operator.shape)
        work = np.diff(matrix.indptr) + 1.0
        for _ in range(self.layer.hops):
            work = np.minimum(pattern @ work, matrix.nnz + operator.nnz)
        return work + matrix.shape[1] * (0.2 if self._present else 4) + 100

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), that are about equal in work."""
        return equal_runs(self._work[targets], _BLOCK_ENTRIES)

    def known(self, targets: Ints) -> Targets:
        """What kernels need to know of these targets."""
        logits, predictions = self.logits[targets], self.predictions[targets]
        own = np.arange(logits.shape[1]) == predictions[:, None]
        slack = logits[own][:, None] - logits[~own].reshape(len(targets), -1) - self.required
        return Targets(
            *(kernel_array(part, np.int64) for part in (targets, predictions)),
            *map(kernel_array, (slack, self._error[targets], self._magnitude[targets])),
        )

    def explain_in_floats(self, targets: Ints) -> tuple[FixedSets, Mask]:
        """A set for each target of a block, and whether floats prove it an AXp. `settle` the others."""
        known, block = (self.walker, self._features), self.known(targets)
        if self._present:
            proved, sizes, ends, listed = explain_present(*known, self._present, block)
            return FixedSets.minimal_ones(sizes, ends, listed.reshape(-1, 2)), proved
        proved, sizes, ends, listed, band_ends, cuts, node_ends, nodes = explain_block(*known, block)
        n_bands, width = band_ends[-1], self.inputs.matrix.shape[1]
        lists = ends, listed[: 2 * ends[-1]].reshape(-1, 2).copy()
        cuts = narrowed(cuts[: n_bands * width].reshape(n_bands, width))
        bands = band_ends, cuts, node_ends[: n_bands + 1], nodes[: node_ends[n_bands]].copy()
        return FixedSets.minimal_ones(sizes, *lists, *bands), proved

    def propose_small(self, target: int) -> FixedSet:
        """Where zeros move: a set at or near the smallest size, yet to be confirmed, and a proved bound."""
        features, known = self._features, self.known(np.array([target]))
        nodes, weight = walk(self.walker, int(target), workspace(self.operator.shape[0]))
        entries = gather(features, nodes, weight, entry_starts(features, nodes), known.predictions[0])
        bands = lay_bands(features, nodes, weight, entries, known.predictions[0])
        error = room_error(known, 0, entries, bands)
        return nearly_smallest(bands, entries.loss, known.slack[0].copy(), error)

    def settle(self, target: int, proposal: FixedSet) -> FixedSet:
        """An AXp, decided exactly, from a proposal."""
        problem, pairs = self.pair_problem(target)
        proposed = np.isin(pair_keys(pairs), pair_keys(proposal.members()))
        found = settle(problem, proposed, problem.loss.sum(axis=0))
        return FixedSet.of(pairs[found.fixed], True, proposal.bands) if found else FixedSet.none(2)

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        """Per target of a block, the worst margin if floats prove its set an AXp, else NaN."""
        known = self.walker, self._features
        lists = kernel_array(sets.listed_ends, np.int64), kernel_array(sets.listed, np.int32)
        if self._present:
            rooms = confirm_present(*known, self._present, self.known(targets), *lists)
            return np.where(np.diff(sets.band_ends), np.nan, rooms + self.required)
        types = np.int64, np.int32, np.int64, np.int32
        bands = map(kernel_array, (sets.band_ends, sets.cuts.ravel(), sets.node_ends, sets.nodes), types)
        return confirm_block(*known, self.known(targets), (*lists, *bands)) + self.required
