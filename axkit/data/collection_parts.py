"""What graph collections are put together from, by readers, converters and generators alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.limits import check_size
from axkit.errors import InputError, some
from axsolve.network.propagation import entry_rows


def offsets_of(sizes: Any) -> Ints:
    """Where each run of these sizes starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def member_rows(offsets: Ints, chosen: Ints) -> Ints:
    """The positions ``offsets[i]`` to ``offsets[i + 1]``, for each chosen i in turn."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    starts = offsets_of(sizes)
    return np.arange(starts[-1]) + np.repeat(offsets[chosen] - starts[:-1], sizes)


def plain_edges(sources: Ints, targets: Ints, n_nodes: int, *, directed: bool = False) -> sparse.csr_array:
    """The adjacency matrix of edges without weights. A repeated edge counts once."""
    check_size(len(sources), "edges")
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    edges = sparse.csr_array((np.ones(len(sources), bool), ends), shape=(n_nodes, n_nodes))
    return edges if directed else edges + edges.T


def listed_edges(sources: Ints, targets: Ints, n_nodes: int, *, directed: bool | None) -> dict[str, Any]:
    """`adjacency` and `mirrored`, from a file that does not say whether its edges are directed."""
    listed = plain_edges(sources, targets, n_nodes, directed=True)
    adjacency = listed if directed else listed + listed.T
    return {"adjacency": adjacency, "mirrored": adjacency.nnz > listed.nnz}


def entry_values(adjacency: sparse.csr_array, sources: Ints, targets: Ints, values: Any) -> Floats | None:
    """A row for each stored entry, from one for each listed edge. An unlisted reverse takes its edge's.

    None if repeats of an edge differ.
    """
    count = adjacency.shape[0]
    sources, targets = sources.astype(np.int64), targets.astype(np.int64)
    entries = np.unique(entry_rows(adjacency).astype(np.int64) * count + adjacency.indices)
    keys = np.append(sources * count + targets, targets * count + sources)
    keys, firsts, slots = np.unique(keys, return_index=True, return_inverse=True)
    if not np.array_equal(values, values[firsts[slots[: len(values)]]]):
        return None
    return values[firsts[keys.searchsorted(entries)] % max(len(values), 1)]


def constant_feature(n_nodes: int) -> dict[str, Any]:
    """The features of nodes about which nothing is known."""
    return {"features": np.ones((n_nodes, 1)), "feature_names": ["node"]}


def _named(codes: Ints, names: Mapping[int, str], unnamed: str) -> tuple[Ints, list[str]]:
    """Indices into the sorted codes, counting those that are only named, and the name of each."""
    known = np.union1d(codes, np.array(list(names), np.int64))
    return np.searchsorted(known, codes), [names.get(code, unnamed.format(code)) for code in known.tolist()]


def type_features(codes: Ints, names: Mapping[int, str]) -> dict[str, Any]:
    """One-hot features, with their names, from a code for each node."""
    columns, types = _named(codes, names, "type{}")
    check_size(len(types), "features")
    features = sparse.csr_array(
        (np.ones(len(codes)), columns, np.arange(len(codes) + 1)), shape=(len(codes), len(types))
    )
    return {"features": features, "feature_names": types, "type_names": types}


def coded_labels(codes: Ints, names: Mapping[int, str]) -> dict[str, Any]:
    """Labels and class names from a code for each graph. Here -1 is a class like any other."""
    labels, classes = _named(codes, names, "{}")
    return {"labels": labels, "class_names": classes}


def task_labels(table: Floats, tasks: Sequence[str], task: str | int | None) -> dict[str, Any]:
    """Labels and class names from one column of graphs x tasks, in which NaN means no label."""
    if task is None and len(tasks) > 1:
        raise InputError(
            f"there are {len(tasks):,} tasks ({some(tasks)}); choose one, as in FOLDER#0 or task=0"
        )
    columns = {str(column): column for column in range(len(tasks))}
    columns |= {name: column for column, name in enumerate(tasks)}
    if (column := 0 if task is None else columns.get(str(task))) is None:
        raise InputError(f"unknown task {task!r}; give a number below {len(tasks):,} or one of {some(tasks)}")
    values = table[:, column]
    known = ~np.isnan(values)
    if len(bad := values[known & ~((values == np.floor(values)) & (np.abs(values) < 2**31))]):
        raise InputError(f"labels must be classes, but one is {bad[0]:g}; regression is not supported")
    coded = coded_labels(values[known].astype(np.int64), {})
    labels = np.full(len(values), -1)
    labels[known] = coded["labels"]
    return coded | {"labels": labels}
