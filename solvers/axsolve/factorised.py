"""The margin systems of every node of a linear graph model: the fast path."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from axsolve.blocks import _error, confirm_block, explain_block
from axsolve.compiled import kernel_array
from axsolve.cuts import Bands, lay_bands
from axsolve.exact import EPSILON, Dyadic, Floats, Ints, Mask, row_sizes
from axsolve.field import Features, Targets, Walker, entry_starts, gather, walk, workspace
from axsolve.inputs import Inputs
from axsolve.layer import Layer
from axsolve.linear import LinearSystem, rivals_of
from axsolve.present import Columns, confirm_present, explain_present
from axsolve.selections import Selection, Selections, pair_keys
from axsolve.system import Intervals

_BLOCK_ENTRIES = 8_000_000  # a few hundredths of a second: progress and interruption stay prompt


class FactorisedSystems:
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
        self._columns = Columns.of(layer.weights) if inputs.only_shrink else None
        self._walker = Walker(
            *(kernel_array(part, np.int32) for part in (operator.indptr, operator.indices)),
            *map(kernel_array, (operator.data, layer.hop_weights)),
        )
        self._features = Features(
            *(kernel_array(part, np.int32) for part in (inputs.matrix.indptr, inputs.matrix.indices)),
            *map(kernel_array, (*inputs.stored, *inputs.zeros[1:], layer.weights.T)),
        )

    def field(self, target: int) -> tuple[Ints, Floats]:
        """The nodes within K hops of a target, sorted, and the weight of each."""
        nodes, weight = walk(self._walker, int(target), workspace(self.operator.shape[0]))
        order = np.argsort(nodes)
        return nodes[order], weight[order]

    def pair_system(self, target: int) -> tuple[LinearSystem, Ints]:
        """One target's system in full, and the (node, feature) pair of each variable, sorted."""
        nodes, weight = self.field(target)
        slots, features, intervals = self.inputs.listed(nodes, self.logits.shape[1] - 1)
        coefficients = self._contrasts(target)[:, features] * weight[slots]
        system = self._system(
            target, coefficients, intervals, 0.0, lambda weight, contrast: weight[slots] * contrast[features]
        )
        return system, np.column_stack([nodes[slots], features])

    def row_system(self, target: int) -> tuple[LinearSystem, Ints]:
        """The system whose variables scale whole rows of features between 0 and 1, and the node of each.

        The inputs must be able to reach 0, as they can in the present domain.
        """
        nodes, weight = self.field(target)
        rows = self.inputs.matrix[nodes]

        def exact(weight: Dyadic, contrast: Dyadic) -> Dyadic:
            entries = rows.tocoo()
            return weight * (Dyadic.of(entries.data) * contrast[entries.col]).sum_by(entries.row, len(nodes))

        error = EPSILON * np.diff(rows.indptr).max() * self._magnitude[target]
        coefficients = (rows @ self._contrasts(target).T).T * weight
        return self._system(target, coefficients, Intervals.gates(len(nodes)), error, exact), nodes

    def _contrasts(self, target: int) -> Floats:
        weights, prediction = self._features.class_weights, self.predictions[target]
        return weights[prediction] - weights[rivals_of(prediction, len(weights))]

    def _system(
        self,
        target: int,
        coefficients: Floats,
        intervals: Intervals,
        more_error: float,
        exact_coefficients: Callable[[Dyadic, Dyadic], Dyadic],
    ) -> LinearSystem:
        """`exact_coefficients` makes them from the nodes' exact weights and one rival's exact contrast."""
        layer, logits, prediction = self.layer, self.logits[target], self.predictions[target]
        rivals = rivals_of(prediction, len(logits))

        @cache
        def shared() -> tuple[Dyadic, Dyadic]:
            return layer.exact_row(self.operator, target)[1], layer.exact(
                self.operator, self.inputs.matrix, target
            )

        def exact(r: int) -> tuple[Dyadic, Dyadic]:
            weight, outputs = shared()
            contrast = Dyadic.of(layer.weights[:, prediction]) - Dyadic.of(layer.weights[:, rivals[r]])
            return exact_coefficients(weight, contrast), outputs[prediction] - outputs[rivals[r]]

        error = float(self._error[target] + more_error)
        return LinearSystem(
            coefficients, logits[prediction] - logits[rivals], intervals, self.required, error, exact
        )

    @cached_property
    def _work(self) -> Floats:
        """Per node, an upper estimate of the entries in its field."""
        operator, matrix = self.operator, self.inputs.matrix
        pattern = sparse.csr_array((np.ones(operator.nnz), operator.indices, operator.indptr), operator.shape)
        work = np.diff(matrix.indptr) + 1.0
        for _ in range(self.layer.hops):
            work = np.minimum(pattern @ work, matrix.nnz + operator.nnz)
        return work + matrix.shape[1] * (0.2 if self._columns else 4) + 100

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), that are about equal in work."""
        done = np.cumsum(self._work[targets])
        total = self._work[targets].sum()
        count = max(int(total // _BLOCK_ENTRIES) + 1, min(8, len(targets) // 16))
        inner = np.searchsorted(done, np.arange(1, count) * total / count)
        return pairwise(np.unique([0, *inner, len(targets)]).tolist())

    def _targets(self, targets: Ints) -> Targets:
        logits, predictions = self.logits[targets], self.predictions[targets]
        own = np.arange(logits.shape[1]) == predictions[:, None]
        slack = logits[own][:, None] - logits[~own].reshape(len(targets), -1) - self.required
        return Targets(
            *(kernel_array(part, np.int64) for part in (targets, predictions)),
            *map(kernel_array, (slack, self._error[targets], self._magnitude[targets])),
        )

    def propose(self, targets: Ints) -> tuple[Selections, Mask]:
        """A selection for each target of a block, and whether floats prove it an AXp. `settle` the others."""
        if self._columns:
            proved, sizes, listed = explain_present(
                self._walker, self._features, self._columns, self._targets(targets)
            )
            return Selections.of_lists(sizes, listed.reshape(-1, 2)), proved
        proved, sizes, listed_ends, listed, band_ends, cuts, node_ends, nodes = explain_block(
            self._walker, self._features, self._targets(targets)
        )
        n_bands, width = band_ends[-1], self.inputs.matrix.shape[1]
        cuts = cuts[: n_bands * width].reshape(n_bands, width)
        found = Selections(
            sizes,
            sizes >= 0,
            np.clip(sizes, 0, 1),
            listed_ends,
            listed[: 2 * listed_ends[-1]].reshape(-1, 2).copy(),
            band_ends,
            cuts.astype(np.min_scalar_type(cuts.max(initial=0))),
            node_ends[: n_bands + 1],
            nodes[: node_ends[n_bands]].copy(),
        )
        return found, proved

    def banded(self, target: int) -> tuple[Bands, Floats, Floats, float]:
        """A target's bands, the losses of its stored entries, its slacks, and the error bound of a room."""
        features, known = self._features, self._targets(np.array([target]))
        nodes, weight = walk(self._walker, int(target), workspace(self.operator.shape[0]))
        entries = gather(features, nodes, weight, entry_starts(features, nodes), known.predictions[0])
        bands = lay_bands(features, nodes, weight, entries, known.predictions[0])
        return bands, entries.loss, known.slack[0].copy(), _error(known, 0, entries, bands)

    def settle(self, target: int, proposal: Selection) -> Selection:
        """An AXp, decided exactly, from a proposal."""
        system, pairs = self.pair_system(target)
        reason = system.settle(np.isin(pair_keys(pairs), pair_keys(proposal.members())))
        return (
            Selection.none(2) if reason is None else Selection.of(pairs[reason.fixed], True, proposal.bands)
        )

    def confirm(self, targets: Ints, selections: Selections) -> Floats:
        """Per target of a block, the worst margin if floats prove its selection an AXp, else NaN."""
        known = self._walker, self._features
        lists = kernel_array(selections.listed_ends, np.int64), kernel_array(selections.listed, np.int32)
        if self._columns:
            rooms = confirm_present(*known, self._columns, self._targets(targets), *lists)
            return np.where(np.diff(selections.band_ends), np.nan, rooms + self.required)
        bands = (
            kernel_array(selections.band_ends, np.int64),
            kernel_array(selections.cuts.ravel(), np.int32),
            kernel_array(selections.node_ends, np.int64),
            kernel_array(selections.nodes, np.int32),
        )
        return confirm_block(*known, self._targets(targets), (*lists, *bands)) + self.required
