"""Linear networks: exact answers, with kernels that explain a block of targets at once."""

from collections.abc import Iterator

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.kinds import Pair, Row
from axkit.problems.setting import Shape
from axkit.problems.solvers.layered import LayeredSetting
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.linear.additions import AdditionsSolver
from axsolve.linear.solver import LinearSolver

_SEARCHED_PAIRS = 1_000  # where zeros move, a field with more pairs is neither listed nor searched


class LinearSetting(LayeredSetting):
    shapes = frozenset({Shape.LINEAR})
    honours = {Pair: {"additions", "binary"}, Row: set()}  # noqa: RUF012
    method, linear = "greedy-1", True
    solver: LinearSolver

    def __init__(
        self,
        model: Model,
        graph: Graph,
        domain: Domain,
        margin: float,
        additions: int = 0,
        binary: bool = False,
    ) -> None:
        """`binary` takes no work, as a linear lead is least at the ends of the intervals."""
        super().__init__(model, graph, domain, margin)
        known = self.layers[0], self.operator, self.inputs, margin
        self.solver = AdditionsSolver(*known, additions) if additions else LinearSolver(*known)
        self.logits, self.predictions = self.solver.logits, self.solver.predictions

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        return self.solver.blocks(targets)

    def quicker(self) -> str:
        if self.of_pairs and not isinstance(self.solver, AdditionsSolver):
            return 'Around hubs, whole features are far quicker and smaller: --by feature, or by="feature".'
        return "It is quicker with fewer nodes (--nodes)."

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        if not self.of_pairs:
            return super().explain(targets, time_limit)
        found, proved = self.solver.explain_in_floats(targets)
        if not proved.all():
            sets = [found[t] for t in range(len(found))]
            for t in np.flatnonzero(~proved):
                with self.within_limits(targets[t]):
                    sets[t] = self.solver.settle(targets[t], sets[t])
            found = self.pack(sets)
        return self.kind.renumbered(found, self.columns)

    def smallest(self, target: int, seconds: float) -> FixedSet:
        if not (self.of_pairs and self.inputs.zeros_move):
            return super().smallest(target, seconds)
        # Where zeros move there are too many pairs to list, so the set is proposed as bands.
        solver, alone = self.solver, np.array([target])
        best = self.explain(alone, None)[0]
        if best.size <= best.lower_bound:
            return best
        proposal = solver.propose_small(target)
        bound = max(proposal.lower_bound, best.lower_bound)
        if np.isnan(solver.confirm(alone, self.pack([proposal]))[0]):
            with self.within_limits(target):
                proposal = solver.settle(target, proposal)
        if proposal.size < best.size:
            best = self.kind.renumbered(self.pack([proposal._replace(minimal=True)]), self.columns)[0]
        pairs = sum(len(band.nodes) * len(band.cuts) for band in best.bands)
        if bound < best.size and pairs <= _SEARCHED_PAIRS:
            searched = super().smallest(target, seconds)
            bound = max(bound, searched.lower_bound)
            best = searched if searched.size < best.size else best
        return best._replace(lower_bound=bound)

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        if not self.of_pairs:
            return super().confirm(targets, sets)
        return self.solver.confirm(
            targets, sets if self.columns is None else sets.renumbered(self.columns.argsort())
        )
