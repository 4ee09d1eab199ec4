"""Checking, freezing and fingerprinting the arrays that users hand over."""

import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.errors import InputError

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer]

LARGEST = 1e50  # keeps every product that the solvers form far from overflow


def check_seed(seed: Any) -> None:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number from 0, got {seed!r}")


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array, so that nothing cached or proved from it can go stale."""
    array.flags.writeable = False
    return array


def out_of_range(values: Floats) -> Ints:
    """The flat positions of NaN, infinite and huge values."""
    return np.flatnonzero(~(np.abs(values) <= LARGEST))


def frozen_floats(values: Any, what: str) -> Floats:
    """A read-only float64 copy of finite numbers."""
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers ({error})") from error
    if len(bad := out_of_range(array)):
        raise InputError(f"{what} must be finite and at most {LARGEST:g} in size, got {array.flat[bad[0]]}")
    return read_only(array)


class _Matrix(sparse.csr_array):
    """Once `locked`, its arrays cannot be replaced, as ``m.data = ...`` and `setdiag` would do."""

    locked = False

    def __setattr__(self, name: str, value: Any) -> None:
        if self.locked and name in ("data", "indices", "indptr"):
            raise ValueError("this matrix is read-only; change a copy, and pass that to replace()")
        super().__setattr__(name, value)


def frozen_csr(matrix: Any, what: str, *, keep_zeros: bool = False) -> sparse.csr_array:
    """A read-only canonical CSR copy: float64 values, sorted indices, duplicates summed."""
    try:
        given = matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=np.float64)
        if given.ndim != 2:
            raise ValueError(f"got {given.ndim} dimensions")
        result = _Matrix(given.astype(np.float64, copy=False), copy=True)
        result.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a matrix of numbers ({error})") from error
    if max(result.nnz, *result.shape) >= 2**31:
        raise InputError(f"{what} must have fewer than 2^31 rows, columns and stored values")
    result.sum_duplicates()
    if not keep_zeros:
        result.eliminate_zeros()
    result.data = read_only(result.data)
    result.indices = read_only(result.indices.astype(np.int32, copy=False))
    result.indptr = read_only(result.indptr.astype(np.int32, copy=False))
    result.locked = True
    return result


def column_sizes(matrix: sparse.csr_array) -> Floats:
    """The mean size of each column's stored values."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.bincount(matrix.indices, np.abs(matrix.data), len(counts)) / np.maximum(counts, 1)


def column_units(matrix: sparse.csr_array) -> Floats:
    """Powers of ten that bring columns of very different sizes, such as age and income, together."""
    sizes = column_sizes(matrix)
    if not sizes.any():
        return np.ones(len(sizes))
    typical = np.quantile(sizes[sizes > 0], 0.5, method="lower")
    orders = np.log10(np.where(sizes > 0, sizes, typical) / typical)
    return np.array(
        [float(f"1e{-order}") for order in np.where(abs(orders) > 0.8, orders.round(), 0).astype(int)]
    )


def fingerprint(*parts: Any) -> str:
    """A short SHA-256 digest of arrays, CSR matrices and JSON values."""
    digest = hashlib.sha256()
    for part in parts:
        if sparse.issparse(part):
            digest.update(fingerprint(part.shape, part.indptr, part.indices, part.data).encode())
        elif isinstance(part, np.ndarray):
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()[:16]


class Frozen:
    """An object whose attributes are set once."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__:
            raise AttributeError(f"a {type(self).__name__} cannot change; make another with replace()")
        super().__setattr__(name, value)

    def __deepcopy__(self, memo: Any) -> Any:
        return self  # a true copy would have unlocked arrays and keep what was cached from them
