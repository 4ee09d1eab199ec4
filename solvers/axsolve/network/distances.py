"""How far nodes lie from a target. Nothing here is compiled."""

import numpy as np
from scipy import sparse

from axsolve.numerics.exact import Ints


def nodes_by_distance(operator: sparse.csr_array, targets: Ints, hops: int) -> list[sparse.csr_array]:
    """For each distance from 0 to `hops`, a targets x nodes Boolean matrix of the nodes exactly that far.

    Every stored entry of the operator is a link. Each row's indices are sorted.
    """
    links = sparse.csr_array((np.ones(operator.nnz, bool), operator.indices, operator.indptr), operator.shape)
    count = len(targets)
    seen = sparse.csr_array((np.ones(count, bool), targets, np.arange(count + 1)), (count, links.shape[0]))
    found = [seen]
    for _ in range(hops):
        found.append((found[-1] @ links > seen).sorted_indices())
        seen = seen + found[-1]
    return found
