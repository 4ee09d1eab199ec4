"""What it costs to list the neighbourhoods of nodes, estimated without listing any."""

import numpy as np
from scipy import sparse

from axkit.arrays import Floats

CHUNK_WORK = 4_000_000  # entries that are listed at once


def pattern(links: sparse.csr_array) -> sparse.csr_array:
    """True at each stored entry."""
    return sparse.csr_array((np.ones(links.nnz, bool), links.indices, links.indptr), links.shape)


def walks(links: sparse.csr_array, hops: int, own: Floats | None = None) -> Floats:
    """Per node, its walks of so many hops, each counted as `own` at its end; at most the graph's size."""
    work = np.ones(links.shape[0]) if own is None else own
    steps, whole = pattern(links).astype(float), work.sum() + links.nnz
    for _ in range(hops):
        work = np.clip(steps @ work, work, whole)
    return work


def chunks(work: Floats) -> list[slice]:
    """Runs of items with this much work each, small enough to list. Never an empty list."""
    starts = np.flatnonzero(np.diff((np.cumsum(work) - work) // CHUNK_WORK)) + 1
    return list(map(slice, [0, *starts], [*starts, len(work)]))
