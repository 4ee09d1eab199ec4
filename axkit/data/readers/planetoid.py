"""The Planetoid layout of Cora, CiteSeer and PubMed, with the public split (Yang et al. 2016)."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.data.entries import Entries
from axkit.data.limits import check_size, checked_file
from axkit.data.readers.pickles import as_array, as_csr, describe
from axkit.errors import InputError
from axkit.files import read_text, text_lines

_VALIDATION_NODES = 500
_T = TypeVar("_T")


def read(graph_file: Path, directed: bool | None) -> dict[str, Any]:
    """The graph that PyG's Planetoid loader gives, without self loops.

    CiteSeer's files leave out 15 nodes. They have no features and, unlike in PyG, no label.
    """
    allx, tx = (_unpickled(graph_file.with_suffix(end), as_csr) for end in (".allx", ".tx"))
    y, ally, ty = (_unpickled(graph_file.with_suffix(end), _one_hot) for end in (".y", ".ally", ".ty"))
    test = _test_nodes(graph_file.with_suffix(".test.index"))
    known = allx.shape[0]
    if (len(ally), len(ty), tx.shape) != (known, len(test), (len(test), allx.shape[1])) or len(y) > known:
        raise InputError("the sizes of y, allx, ally, tx, ty and test.index do not match", graph_file.parent)
    nodes = np.r_[np.arange(known), test]  # the node of each row of allx and tx
    if len(np.unique(nodes)) != len(nodes):
        raise InputError("a test node is repeated or is also in allx", graph_file.with_suffix(".test.index"))
    n_nodes = int(nodes.max(initial=-1)) + 1
    labels = np.full(n_nodes, -1)
    labels[nodes] = np.r_[ally, ty]
    stacked = sparse.vstack([allx, tx], format="coo")
    features = sparse.csr_array(
        (stacked.data, (nodes[stacked.row], stacked.col)), shape=(n_nodes, tx.shape[1])
    )
    size = checked_file(graph_file).stat().st_size
    edges = _unpickled(graph_file, lambda neighbours: _edges(neighbours, n_nodes, most=size))
    return {
        **edges.edges(range(n_nodes), directed=bool(directed)),
        "features": features,
        "labels": labels,
        "split": (np.arange(len(y)), np.arange(len(y), min(len(y) + _VALIDATION_NODES, known)), test),
    }


def _unpickled(path: Path, convert: Callable[[Any], _T]) -> _T:
    content = checked_file(path).read_bytes()
    try:
        return convert(describe(content))
    except ValueError as error:
        raise InputError(f"not a whole Planetoid file: {error}", path) from error
    except (AttributeError, LookupError, OverflowError, TypeError) as error:
        raise InputError("not a Planetoid file: it holds another kind of object", path) from error


def _one_hot(described: Any) -> Ints:
    """Class indices from one-hot rows; -1 for a row of zeros."""
    rows = as_array(described)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError("expected a row of classes for each node")
    return np.where(rows.any(axis=1), rows.argmax(axis=1), -1)


def _test_nodes(path: Path) -> Ints:
    nodes = []
    for number, line in enumerate(map(str.strip, text_lines(read_text(checked_file(path)))), 1):
        if line and not (line.isdecimal() and len(line) < 19):
            raise InputError(f"expected a node index, got {line!r:.40}", path, number)
        nodes += [int(line)] if line else []
    check_size(max(nodes, default=0) + 1, "nodes", path)
    return np.array(nodes, int)


def _edges(neighbours: dict[int, list[int]], n_nodes: int, most: int) -> Entries:
    degrees = list(map(len, neighbours.values()))
    if sum(degrees) > most:  # a pickle can name one long list many times
        raise ValueError("it lists more edges than it has bytes")
    listed = list(chain.from_iterable(neighbours.values()))
    if not all(isinstance(node, int) and 0 <= node < n_nodes for node in chain(neighbours, listed)):
        raise ValueError(f"a node is not an index from 0 to {n_nodes - 1:,}")
    sources, targets = np.repeat(np.array(list(neighbours), int), degrees), np.array(listed, int)
    kept = sources != targets
    return Entries(
        "edges", lambda cause, at: InputError(cause), sources[kept], targets[kept], np.ones(kept.sum())
    )
