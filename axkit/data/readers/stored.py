"""Sparse matrices from stored parts, which are checked before compiled code relies on them."""

from typing import Any

import numpy as np
from scipy import sparse

from axkit.data.limits import check_size


def stored_csr(*parts: Any, what: str) -> sparse.csr_array:
    """A CSR matrix with a row per node, from its data, indices, indptr and shape. Repeated entries stay."""
    data, indices, indptr, shape = parts
    kinds = {"data": "biuf", "indices": "iu", "indptr": "iu", "shape": "iu"}
    for part, (name, kind) in zip(parts, kinds.items(), strict=True):
        if part.ndim != 1 or (part.size and part.dtype.kind not in kind):
            raise ValueError(
                f"the {name} of {what} must be a list of {'numbers' if 'f' in kind else 'integers'}"
            )
    if len(shape) != 2:
        raise ValueError(f"the shape of {what} must be two numbers")
    check_size(int(shape[0]), "nodes")
    check_size(int(shape[1]), "nodes" if what == "adj" else "features")
    check_size(len(data), "edges" if what == "adj" else "feature values")
    try:
        matrix = sparse.csr_array((data.astype(np.float64), indices, indptr), shape=tuple(shape))
        matrix.check_format(full_check=True)
        if indptr[-1] != len(data) or np.any(indptr[1:] < indptr[:-1]):
            raise ValueError("indptr does not match the data")
    except ValueError as error:
        raise ValueError(f"{what} is not a valid CSR matrix ({error})") from error
    return matrix
