"""What counts as one edge."""

import numpy as np
from scipy import sparse

from axsolve.network.propagation import entry_rows
from axsolve.numerics.exact import Ints


def numbered_edges(adjacency: sparse.csr_array) -> tuple[Ints, Ints]:
    """The edges as sorted (source, target) rows, and the edge of each stored entry of a canonical matrix.

    In a symmetric graph both directions are one edge, with source <= target.
    """
    ends, transposed = (
        np.column_stack([entry_rows(adjacency), adjacency.indices]).astype(np.int64),
        adjacency.T.tocsr(),
    )
    if all(
        np.array_equal(vars(adjacency)[part], vars(transposed)[part])
        for part in ("indptr", "indices", "data")
    ):
        ends.sort(axis=1)
    keys, numbers = np.unique(ends[:, 0] << 32 | ends[:, 1], return_inverse=True)
    return np.column_stack(np.divmod(keys, 1 << 32)), numbers
