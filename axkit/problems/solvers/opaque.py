"""Any model at all, by running it. A counterexample is as good as any; nothing else here is a proof."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.opaque import OpaqueModel
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.domains import Domain
from axkit.problems.kinds import Pair, Row
from axkit.problems.setting import Setting, Shape
from axkit.problems.solvers.trials import Runner, TrialProblem
from axkit.problems.variables import Variables
from axkit.problems.witness import Witness
from axkit.text import counted
from axsolve.fixed_sets import FixedSets, pair_keys
from axsolve.network.distances import nodes_by_distance
from axsolve.network.propagation import entry_rows
from axsolve.problem import Intervals, Problem, rivals_of

BATCH_CELLS = 2**22  # nodes times features, and edges, in one run
QUESTION_CELLS = 2**28  # the same over all the runs for one question
FEWEST_RUNS, MOST_RUNS = 64, 4096  # allowed to one question, whatever that size
_PROBES = 32  # nodes on which a radius is tested


class _Part(NamedTuple):
    """Some nodes of the graph, sorted, and some of the edges between them."""

    nodes: Ints
    ends: Ints  # (source, destination), numbered as in the graph
    weights: Floats

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(
            (self.weights, tuple(self.nodes.searchsorted(self.ends.T))), (len(self.nodes),) * 2
        )


def _part(adjacency: sparse.csr_array, rings: list[Ints] | None = None) -> _Part:
    """The rings around a node, less the edges within the last; or else the whole graph."""
    ends = np.column_stack([entry_rows(adjacency), adjacency.indices]).astype(np.int64)
    if rings is None:
        return _Part(np.arange(adjacency.shape[0]), ends, adjacency.data)
    inner = np.isin(ends, np.concatenate([np.zeros(0, int), *rings[:-1]])).any(axis=1)
    return _Part(np.sort(np.concatenate(rings)), ends[inner], adjacency.data[inner])


@dataclass(frozen=True, eq=False)
class _RunWitness(Witness):
    logits: Floats

    def replay(self) -> tuple[Floats, int]:
        return self.logits, int(self.logits.argmax())


class OpaqueSetting(Setting):
    shapes = frozenset({Shape.OPAQUE})
    honours = {Pair: {"binary"}, Row: set(), Edge: {"budget"}, Node: {"budget"}}  # noqa: RUF012
    method, knows, shown = "running-1", "checked by running", "checked"
    undecided = "no counterexample was found, and not every case could be run"
    model: OpaqueModel

    def __init__(
        self,
        model: OpaqueModel,
        graph: Graph,
        domain: Domain,
        margin: float,
        binary: bool = False,
        budget: int | None = None,
    ) -> None:
        super().__init__(model, graph, domain, margin)
        self.binary, self.budget = binary or isinstance(self.kind, Deletion), budget
        self.inputs, self._whole = domain.inputs(self.bound, self.columns), _part(self.bound.adjacency)
        self.logits, self.predictions = model.classify(self.bound)
        links = _Part(*self._whole[:2], np.ones(len(self._whole.ends))).matrix()
        self._links = (links + links.T).tocsr()  # messages may run either way

    def _rings(self, target: int, hops: int) -> list[Ints]:
        return [row.indices for row in nodes_by_distance(self._links, np.array([target]), hops)]

    def _noise(self, logits: Floats) -> float:
        return self.model.noise * (1 + np.abs(logits).max())

    def _reproduced(self, adjacency: sparse.csr_array, targets: Ints, hops: int, logits: Floats) -> bool:
        """Whether the targets get these logits on their subgraphs, side by side in one run."""
        parts = [_part(adjacency, self._rings(target, hops)) for target in targets]
        nodes, starts = (
            np.concatenate([each.nodes for each in parts]),
            np.cumsum([0] + [len(p.nodes) for p in parts]),
        )
        at = starts[:-1] + [each.nodes.searchsorted(t) for each, t in zip(parts, targets, strict=True)]
        with suppress(InputError):  # as from a model with a vector for each node
            joined = sparse.block_diag([each.matrix() for each in parts], "csr")
            found = self.model.function(joined, self.bound.features[nodes], nodes)[at]
            return bool(np.abs(found - logits[targets]).max() <= self._noise(logits[targets]))
        return False

    @cached_property
    def radius(self) -> int | None:
        """The hops past which the graph seems not to matter, as it is and with half of its edges; or None."""
        random, (nodes, ends, weights) = np.random.default_rng(0), self._whole
        half = random.random(len(ends)) < 0.5
        thinned = _Part(nodes, ends[half], weights[half]).matrix()
        graphs = (
            (self.bound.adjacency, self.logits),
            (thinned, self.model.function(thinned, self.bound.features, nodes)),
        )
        for hops in (self.model.hops, self.model.hops + 1):  # one more, if degrees are read
            probes = random.permutation(nodes)[:_PROBES]
            sizes = np.cumsum([sum(map(len, self._rings(probe, hops))) for probe in probes])
            runs = np.split(probes, np.flatnonzero(np.diff(sizes // max(len(nodes), 1000))) + 1)
            if all(self._reproduced(edges, run, hops, logits) for edges, logits in graphs for run in runs):
                return hops
        return None

    def nodes_by_distance(self, target: int) -> list[Ints]:
        return self._rings(target, self.model.hops + 1)

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        adjacency, radius = self.bound.adjacency, self.radius
        local = radius is not None and self._reproduced(adjacency, np.array([target]), radius, self.logits)
        part = _part(adjacency, self._rings(target, radius or 0)) if local else self._whole
        rows, intervals = self._variables(target, part)
        cells = len(part.nodes) * self.model.n_features + len(part.ends)

        def slacks(on: _Part, points: Floats) -> Floats:
            logits, own = self._run(target, rows, on, points), self.predictions[target]
            if not np.isfinite(logits).all():
                raise InputError(
                    f"the model gives NaN or infinity on some inputs in the {self.domain} domain"
                )
            return logits[:, [own]] - logits[:, rivals_of(own, logits.shape[1])] - self.margin

        runner = Runner(
            partial(slacks, part),
            partial(slacks, self._whole),
            batch=max(BATCH_CELLS // cells, 1) if local else 1,
            room=min(max(QUESTION_CELLS // cells, FEWEST_RUNS), MOST_RUNS),
            noise=2 * self._noise(self.logits[target]),
        )
        problem = TrialProblem(runner, intervals, self.margin, self.binary, self.budget)
        return problem, self.kind.renumbered(rows, self.columns)

    def _variables(self, target: int, part: _Part) -> tuple[Ints, Intervals]:
        """Those of a part, the nearest first."""
        rings = self.nodes_by_distance(target)
        distance = np.full(self.graph.n_nodes, len(rings))
        distance[np.concatenate(rings)] = np.repeat(np.arange(len(rings)), list(map(len, rings)))
        nodes = part.nodes[np.argsort(distance[part.nodes], kind="stable")]
        if isinstance(self.kind, Pair):
            slots, features, intervals = self.inputs.listed(nodes)
            return np.column_stack([nodes[slots], features]), intervals
        if isinstance(self.kind, Edge):
            rows = np.unique(self._named(part.ends), axis=0)
            rows = rows[np.argsort(distance[rows].min(axis=1), kind="stable")]
        else:
            moving = (
                nodes != target
                if isinstance(self.kind, Node)
                else np.diff(self.bound.features.indptr)[nodes] > 0
            )
            rows = nodes[moving, None]
        return rows, Intervals.gates(len(rows))

    def _named(self, ends: Ints) -> Ints:
        return np.sort(ends, axis=1) if isinstance(self.kind, Edge) and self.kind.symmetric else ends

    def _run(self, target: int, rows: Ints, part: _Part, points: Floats) -> Floats:
        """The target's logits at each point, from one run on as many copies of a part."""
        copies, size = len(points), len(part.nodes)
        offsets, slots = np.arange(copies)[:, None] * size, part.nodes.searchsorted(rows[:, 0])
        origin, linked = np.tile(part.nodes, copies), np.ones((copies, len(part.ends)), bool)
        features, stays = self.bound.features[origin], np.ones(copies * size, bool)
        if isinstance(self.kind, Edge):
            order = np.argsort(keys := pair_keys(rows))
            wanted = pair_keys(self._named(part.ends))
            known = np.isin(wanted, keys)
            linked[:, known] = points[:, order[keys[order].searchsorted(wanted[known])]] != 0
        elif isinstance(self.kind, Node):
            stays[offsets + slots] = points != 0
        elif isinstance(self.kind, Row):
            factors = np.ones(copies * size)
            factors[offsets + slots] = points
            features = sparse.diags_array(factors, format="csr") @ features
        else:
            places = (offsets + slots).ravel(), np.tile(rows[:, 1], copies)
            covered, moved = (
                sparse.csr_array((each.ravel(), places), features.shape) for each in (1 + 0 * points, points)
            )
            features = features - features * covered + moved
        copy, edge = np.nonzero(linked)
        ends, numbers = part.nodes.searchsorted(part.ends)[edge] + offsets[copy], np.cumsum(stays) - 1
        left = stays[ends].all(axis=1)
        adjacency = sparse.csr_array(
            (part.weights[edge[left]], tuple(numbers[ends[left]].T)), (stays.sum(),) * 2
        )
        logits = self.model.function(adjacency, features[stays], origin[stays])
        return logits[numbers[offsets[:, 0] + part.nodes.searchsorted(target)]]

    def witness(self, problem: Problem, variables: Variables, values: Floats) -> Witness:
        """A deleted node leaves the graph, which matters to a model that pools."""
        rows = self.kind.renumbered(
            variables.rows, None if self.columns is None else np.argsort(self.columns)
        )
        (logits,) = self._run(variables.target, rows, self._whole, values[None])
        return _RunWitness(self.kind, variables, problem.intervals.value, values, logits)

    def exclusions(self) -> str:
        if self.radius is None:
            return super().exclusions()
        hops = counted(self.radius, "hop")
        return f"{super().exclusions()} What lies past {hops} was not varied, as it mattered in no trial."

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        return ((start, start + 1) for start in range(len(targets)))

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        if not self.binary:
            raise InputError(
                f"running cannot cover the ranges of the {self.domain} domain, so there it only refutes; "
                f"explain in the domain edges or nodes. {self.model.caveat}"
            )
        return super().explain(targets, time_limit)
