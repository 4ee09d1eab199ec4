"""Finding the marked nodes around many targets at once, so that a hub costs no more than its own edges.

What lies within h hops of a node is the union of what lies within h - 1 of it and of its senders. Such sets
are passed along the edges: as lists that are cut short, or as bits.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.rules.language.walks import chunks, pattern

BITS = 64


class Field:
    """The `nodes` within one or more hops of some targets, which are sorted and distinct."""

    def __init__(self, links: sparse.csr_array, targets: Ints, hops: int) -> None:
        steps, nodes = pattern(links) + sparse.eye_array(links.shape[0], dtype=bool, format="csr"), targets
        self._steps: list[sparse.csr_array] = []  # each leads from one ball around the targets to the next in
        while len(self._steps) < hops:
            rows = steps[nodes]
            wider = np.flatnonzero(np.bincount(rows.indices, minlength=links.shape[0]))
            if not self._steps:
                self._own = np.searchsorted(wider, targets)  # their columns in the last step
            self._steps[:0] = [rows[:, wider]] * (1 if len(wider) > len(nodes) else hops - len(self._steps))
            nodes = wider
        self.nodes, self.size = nodes, sum(step.nnz for step in self._steps)

    def witnesses(self, marked: NDArray[np.bool_]) -> Ints:
        """The places of the marked among `nodes`, in an order that favours no distance."""
        return np.random.default_rng(0).permutation(np.flatnonzero(marked[self.nodes]))

    def by_lists(self, witnesses: Ints, within: bool, most: int) -> tuple[Floats, NDArray[np.bool_]]:
        """Each target's count among the first `most` witnesses in its reach, and whether those are all.

        One of them that lies nearer is also among the first of the nearer ones, so none is counted wrongly.
        """
        entries = np.ones(len(witnesses), bool), (witnesses, np.arange(len(witnesses)))
        lists = sparse.csr_array(entries, (len(self.nodes), len(witnesses)))
        for step in self._steps:
            nearer, parts = lists, chunks(step @ np.diff(lists.indptr).astype(float))
            lists = sparse.vstack([_first(step[part] @ nearer, most) for part in parts], format="csr")
        counted = lists if within else lists > nearer[self._own]
        return counted.sum(axis=1).astype(float), np.diff(lists.indptr) < most

    def by_bits(self, witnesses: Ints, within: bool) -> Iterator[NDArray[np.uint8]]:
        """What each batch of BITS witnesses adds to the counts. A batch takes about `size` steps."""
        for start in range(0, len(witnesses), BITS):
            batch, bits = witnesses[start : start + BITS], np.zeros(len(self.nodes), np.uint64)
            bits[batch] = np.uint64(1) << np.arange(len(batch), dtype=np.uint64)
            for step in self._steps:
                nearer, bits = bits, np.bitwise_or.reduceat(bits[step.indices], step.indptr[:-1])
            yield np.bitwise_count(bits if within else bits & ~nearer[self._own])


def _first(lists: sparse.csr_array, most: int) -> sparse.csr_array:
    """The lowest `most` entries of each row."""
    lists.sort_indices()
    lengths = np.minimum(np.diff(lists.indptr), most)
    ends = np.append(0, np.cumsum(lengths))
    entries = np.arange(ends[-1]) + np.repeat(lists.indptr[:-1] - ends[:-1], lengths)
    return sparse.csr_array((lists.data[entries], lists.indices[entries], ends), lists.shape)
