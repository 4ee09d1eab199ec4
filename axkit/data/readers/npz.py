"""The npz layout of Cora-ML, Coauthor and Amazon: CSR parts adj_* and attr_*, with labels and names."""

import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import frozen_floats
from axkit.data.entries import Entries
from axkit.data.limits import check_size
from axkit.data.readers.stored import stored_csr
from axkit.errors import InputError
from axsolve.network.propagation import entry_rows

_CSR = ("data", "indices", "indptr", "shape")
_NAMES = {"node_ids": "node_names", "feature_names": "attr_names", "class_names": "class_names"}
_KEYS = {
    "labels",
    "attr_matrix",
    *_NAMES.values(),
    *(f"{m}_{part}" for m in ("adj", "attr") for part in _CSR),
}
_DAMAGE = (BadZipFile, EOFError, MemoryError, OverflowError, RuntimeError, TokenError, zlib.error)


def read(path: Path, directed: bool | None) -> dict[str, Any]:
    """The graph in this file. Values stay as stored; self loops are dropped, as PyG drops them."""
    try:
        arrays = _arrays(path)
        edges = _matrix(arrays, "adj")
        features = arrays["attr_matrix"] if "attr_matrix" in arrays else _matrix(arrays, "attr")
        if edges.shape[0] != edges.shape[1]:
            raise ValueError(f"adj_shape must be square, got {edges.shape}")
        names = {argument: _names(arrays[key], key) for argument, key in _NAMES.items() if key in arrays}
        sources, weights = entry_rows(edges), frozen_floats(edges.data, "edge weights")
        kept = sources != edges.indices
        entries = Entries(
            "edges", lambda cause, at: InputError(cause), sources[kept], edges.indices[kept], weights[kept]
        )
        ids = names["node_ids"] if len(names.get("node_ids", ())) == edges.shape[0] else range(edges.shape[0])
        arguments = entries.edges(ids, directed=bool(directed))
    except _DAMAGE as error:
        raise InputError(f"not a whole .npz file ({error})", path) from error
    except ValueError as error:
        raise InputError(str(error), path) from error
    return arguments | {"features": features, "labels": arrays.get("labels"), **names}


def _arrays(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    with ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), "bytes")
        for member in archive.infolist():
            if (key := member.filename.removesuffix(".npy")) in _KEYS:
                with archive.open(member) as file:
                    try:
                        arrays[key] = read_array(file, allow_pickle=False)
                    except ValueError as error:
                        cause = str(error).splitlines()[0]
                        raise ValueError(
                            f"{key} is not a whole array of numbers or text ({cause})"
                        ) from error
    return arrays


def _matrix(arrays: dict[str, NDArray[Any]], name: str) -> sparse.csr_array:
    if missing := [key for part in _CSR if (key := f"{name}_{part}") not in arrays]:
        raise ValueError(f"the archive has no array {missing[0]!r}")
    return stored_csr(*(arrays[f"{name}_{part}"] for part in _CSR), what=name)


def _names(array: NDArray[Any], key: str) -> list[str]:
    if array.ndim != 1:
        raise ValueError(f"{key} must be a list of names")
    check_size(len(array), "nodes")
    return [(name.decode() if isinstance(name, np.bytes_) else str(name)).strip() for name in array]
