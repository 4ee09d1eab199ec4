"""Counting the nodes around a target only as far as a threshold, so that a hub costs no more than others."""

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints


def first_witnesses(last: sparse.csr_array, lists: sparse.csr_array, most: Ints) -> sparse.csr_array:
    """Row t: the union of the first ``most[t]`` entries in the list of each node of ``last[t]``."""
    rows, nodes = last.tocoo().coords
    lengths = np.minimum(np.diff(lists.indptr)[nodes], most[rows])
    entries = np.arange(lengths.sum()) + np.repeat(
        lists.indptr[nodes] - np.cumsum(lengths) + lengths, lengths
    )
    places = np.repeat(rows, lengths), lists.indices[entries]
    return sparse.csr_array((np.ones(len(entries), bool), places), (last.shape[0], lists.shape[1]))


def counted_up_to(
    shells: list[sparse.csr_array], lists: sparse.csr_array, having: Ints, within: bool, enough: int
) -> Floats:
    """How many of the nodes `having` lie one hop beyond the `shells`, or `within` that; at most `enough`.

    ``lists[u]`` has those that u links to. A list is cut short only where it settles the count.
    """
    nearer = sum(shells[1:], shells[0])[:, having]
    known = nearer.sum(axis=1)
    wanted = np.where(known < enough, enough, 0) if within else known + enough
    further = (first_witnesses(shells[-1], lists, wanted) > nearer).sum(axis=1)
    return np.minimum(further + within * known, enough).astype(float)
