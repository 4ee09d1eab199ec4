"""TIF's own explanation: the ever coarser graphs on the way from the root to a leaf."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError

_RUNS_SHOWN = 6


@dataclass(frozen=True, eq=False, repr=False)
class TreePath:
    """One graph's path. Each field has an entry per level; level 1 is the first coarsening.

    Attributes
    ----------
    branches : the branch taken, from 0
    probabilities : what the router gave each branch
    assignments : nodes of the level above x clusters; each row sums to 1
    adjacencies : clusters x clusters, ``S^T A S``
    """

    branches: tuple[int, ...]
    probabilities: tuple[Floats, ...]
    assignments: tuple[Floats, ...]
    adjacencies: tuple[Floats, ...]

    def shares(self, level: int | None = None) -> Floats:
        """Input nodes x clusters of a level, by default the leaf: how much of each node is in each."""
        if level is not None and not 1 <= level <= len(self.branches):
            raise InputError(f"level must be from 1 to {len(self.branches)}, got {level}")
        return reduce(np.matmul, self.assignments[:level])

    def clusters(self, level: int | None = None) -> Ints:
        """For each input node, the cluster that has the largest share of it."""
        return self.shares(level).argmax(axis=1)

    def members(self, level: int | None = None) -> list[Ints]:
        """For each cluster, the input nodes of which it has the largest share. There may be none."""
        shares = self.shares(level)
        return [np.flatnonzero(shares.argmax(axis=1) == cluster) for cluster in range(shares.shape[1])]

    def describe(self) -> str:
        """Each level's branch, and the input nodes of its clusters."""
        lines = []
        for level, (branch, chances) in enumerate(zip(self.branches, self.probabilities, strict=True), 1):
            members = self.members(level)
            lines.append(
                f"Level {level}: branch {branch} (router {chances[branch]:.0%}), {len(members)} clusters"
            )
            lines += [f"  cluster {k}: {caption(nodes)}" for k, nodes in enumerate(members)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        sizes = " > ".join(str(len(adjacency)) for adjacency in self.adjacencies)
        branches = ", ".join(map(str, self.branches))
        return f"<TreePath: {len(self.assignments[0]):,} nodes > {sizes} clusters, by branches {branches}>"


def caption(nodes: Ints) -> str:
    """A cluster's sorted members in a few words, such as ``nodes 0-3, 7``."""
    if not len(nodes):
        return "minor shares only"
    runs = np.split(nodes, np.flatnonzero(np.diff(nodes) > 1) + 1)
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_RUNS_SHOWN])
    hidden = sum(map(len, runs[_RUNS_SHOWN:]))
    return f"node{'s' * (len(nodes) > 1)} {listed}" + f" and {hidden:,} more" * bool(hidden)
