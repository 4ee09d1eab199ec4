"""What lies around some target nodes, computed without touching the rest of the graph."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints

BLOCK_VALUES = 4_000_000  # dense values in flight
CHUNK_TARGETS = 512  # targets whose neighbourhoods are listed at once


class Propagator:
    """Computes the targets' rows of ``sum_k hop_weights[k] S^k X`` for any X."""

    def __init__(self, matrix: sparse.csr_array, hop_weights: Sequence[float], targets: Ints) -> None:
        self._hop_weights = hop_weights
        self._reach = [np.unique(targets)]  # the nodes within 0, 1, ... hops
        self._order = np.searchsorted(self._reach[0], targets)
        self._steps: list[sparse.csr_array] = []  # S from each reach to the one before
        for _ in hop_weights[1:]:
            inner = self._reach[-1]
            if self._steps and len(inner) == len(self._reach[-2]):
                outer, step = inner, self._steps[-1]
            else:
                rows = matrix[inner]
                outer = np.union1d(inner, rows.indices)
                step = rows[:, outer]
            self._reach.append(outer)
            self._steps.append(step)

    def __call__(self, columns: sparse.csr_array) -> Floats:
        outermost = self._reach[-1]
        width = max(1, BLOCK_VALUES // max(1, len(outermost)))
        by_column = columns[outermost].tocsc()
        places = [np.searchsorted(outermost, nodes) for nodes in self._reach[:-1]]
        result = np.empty((len(self._order), columns.shape[1]))
        for start in range(0, columns.shape[1], width):
            block = by_column[:, start : start + width].toarray(order="C")
            total = self._hop_weights[-1] * block
            for hop in reversed(range(len(self._steps))):
                total = self._steps[hop] @ total
                if self._hop_weights[hop]:
                    total += self._hop_weights[hop] * block[places[hop]]
            result[:, start : start + width] = total[self._order]
        return result


def shells(links: sparse.csr_array, targets: Ints, hops: int) -> list[sparse.csr_array]:
    """For each distance from 0 to `hops`, a targets x nodes Boolean matrix of the nodes exactly that far."""
    count = len(targets)
    seen = sparse.csr_array((np.ones(count, bool), targets, np.arange(count + 1)), (count, links.shape[0]))
    found = [seen]
    for _ in range(hops):
        found.append(found[-1] @ links > seen)
        seen = seen + found[-1]
    return found


def chunks(targets: Ints) -> list[Ints]:
    """The targets in runs small enough to list their neighbourhoods. Never an empty list."""
    return np.split(targets, range(CHUNK_TARGETS, len(targets), CHUNK_TARGETS))
