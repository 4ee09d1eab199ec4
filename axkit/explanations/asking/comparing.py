"""What changes on one graph when a model takes the place of another."""

from typing import NamedTuple

import numpy as np

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.explanations.asking.explaining import explain
from axkit.models.base import Model
from axkit.problems.domains import Domain, as_domain
from axkit.problems.posing import pose
from axkit.progress import progress
from axsolve.numerics.clock import deadline_after

_DENSE_FROM = 0.25  # the share of non-zero features


class Changes(NamedTuple):
    """Both models' classes, and the fate of the first model's explanations of some nodes."""

    before: Ints
    after: Ints
    domain: Domain
    holding: list[int]  # proved sufficient for the same class under the second model; perhaps not minimal
    refuted: list[int]  # the class is the same, but the explanation no longer suffices
    undecided: list[int]
    reclassified: list[int]

    @property
    def changed(self) -> Ints:
        """Every node whose class changed."""
        return np.flatnonzero(self.before != self.after)


def compare_models(
    before: Model,
    after: Model,
    graph: Graph,
    *,
    sample: int = 100,
    domain: str | Domain | None = None,
    time_limit: float | None = None,
    seed: int = 0,
) -> Changes:
    """Explain a sample of nodes under one input-scope model, and check each set under the other.

    The domain is by default rows where features are dense, and else present. Nodes without an explanation are
    left out.
    """
    dense = graph.features.nnz >= _DENSE_FROM * graph.n_nodes * graph.n_features
    domain = as_domain(domain or ("rows" if dense else "present"))
    changes = Changes(before.predict(graph), after.predict(graph), domain, [], [], [], [])
    nodes = np.sort(np.random.default_rng(seed).permutation(graph.n_nodes)[:sample])
    same = changes.before[nodes] == changes.after[nodes]
    changes.reclassified.extend(nodes[~same].tolist())
    if not same.any():
        return changes
    setting = pose(after, graph, domain)
    fates = {True: changes.holding, False: changes.refuted, None: changes.undecided}
    earlier = explain(before, graph, nodes[same], domain=domain, time_limit=time_limit)
    with progress("Checking", len(earlier)) as advance:
        for explanation in earlier:
            if explanation.size >= 0:
                problem, variables = setting.problem(explanation.target)
                fixed, _ = variables.locate(explanation.members)
                fates[problem.check(fixed, deadline_after(time_limit))[0]].append(explanation.target)
            advance(1)
    return changes
