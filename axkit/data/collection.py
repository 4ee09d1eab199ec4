"""A collection of graphs, each with one label, stored side by side as one large graph."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Bools, Ints, fingerprint, frozen_floats, read_only
from axkit.data.atoms import Atoms
from axkit.data.collection_parts import member_rows, offsets_of
from axkit.data.converters.from_pyg_dataset import arguments_of
from axkit.data.dataset import Dataset, as_list, checked_names, numbered, with_changes
from axkit.data.graph import Graph
from axkit.data.splits import stratified_folds
from axkit.errors import InputError, some
from axkit.text import counted
from axsolve.network.propagation import entry_rows


class GraphCollection(Dataset):
    """Graphs to classify. The inputs are copied and locked; a graph may have no nodes.

    Parameters
    ----------
    adjacency, features : as for `Graph`, over the nodes of all graphs, one graph after another
    sizes : the number of nodes in each graph. No edge may join two graphs.
    labels : class indices (-1 for none) or class names, one per graph
    feature_names, class_names, graph_ids : distinct names; the indices by default
    type_names : the features that say, one-hot, what a node is, such as its element.
        By default all features if they are one-hot, and otherwise none.
    type_captions : what screens call each type, if not by its name
    edge_features : a row for each stored entry of the adjacency, in the order of a sorted CSR matrix
    atoms, listed_edges : set by readers: the atoms' codes, and the columns of each edge_index in turn
    truth : ground truth for explanations, an integer per node: 1 in a motif, or the node's community
    split : (train, validation, test), as masks or indices; seeded and stratified by default
    name : what messages call this collection
    weights_from : the attribute of each PyG Data that gave the weights, if axkit chose it
    mirrored : whether reading added reverse edges that the source did not list

    Attributes
    ----------
    offsets : graph g has the rows ``offsets[g]`` to ``offsets[g + 1]``; its own nodes count from 0
    union : all the graphs as one `Graph`
    """

    noun = "graph"

    def __init__(
        self,
        adjacency: Any,
        features: Any,
        sizes: Any,
        labels: Any = None,
        *,
        feature_names: Iterable[Any] | None = None,
        class_names: Sequence[Any] | None = None,
        graph_ids: Iterable[Any] | None = None,
        type_names: Iterable[Any] | None = None,
        type_captions: Iterable[Any] | None = None,
        edge_features: Any = None,
        atoms: Atoms | None = None,
        listed_edges: Any = None,
        weights_from: str | None = None,
        truth: Any = None,
        split: Any = None,
        name: str = "the collection",
        mirrored: bool = False,
    ) -> None:
        union = Graph(adjacency, features, feature_names=feature_names, name=name, mirrored=mirrored)
        self.union, self.mirrored, self.weights_from = union, union.mirrored, weights_from
        self.adjacency, self.features, self.n_nodes = union.adjacency, union.features, union.n_nodes
        self.sizes = _integers(sizes, "sizes")
        if np.any((self.sizes < 0) | (self.sizes > self.n_nodes)) or self.sizes.sum() != self.n_nodes:
            raise InputError(f"sizes must be counts that add up to the {self.n_nodes:,} rows of features")
        self.n_graphs, self.offsets = len(self.sizes), read_only(offsets_of(self.sizes))
        super().__init__(
            self.n_graphs,
            union.n_features,
            labels=labels,
            feature_names=union.feature_names,
            class_names=class_names,
            ids=graph_ids,
            split=split,
            name=name,
        )
        self.graph_ids = self.ids
        self.graph_of = read_only(np.repeat(np.arange(self.n_graphs, dtype=np.int32), self.sizes))
        sources, targets = self.graph_of[entry_rows(self.adjacency)], self.graph_of[self.adjacency.indices]
        if len(across := np.flatnonzero(sources != targets)):
            first, second = self.ids[sources[across[0]]], self.ids[targets[across[0]]]
            raise InputError(f"an edge joins graph {first!r} to graph {second!r}")
        self.truth = None if truth is None else _integers(truth, "truth")
        if self.truth is not None and len(self.truth) != self.n_nodes:
            raise InputError(
                f"truth needs a value for each of {self.n_nodes:,} nodes, got {len(self.truth):,}"
            )
        self.type_names = types = self._checked_types(type_names)
        captions = types if type_captions is None or not types else type_captions
        self.type_captions = checked_names(captions, len(types), "type captions")
        self.atoms = atoms and Atoms(read_only(np.array(atoms.codes)), atoms.book)
        self.listed_edges = None if listed_edges is None else read_only(np.array(listed_edges))
        rows = None if edge_features is None else frozen_floats(edge_features, "edge_features")
        if rows is not None and rows.shape[:-1] != (self.adjacency.nnz,):
            raise InputError(f"edge_features needs a row for each of {self.adjacency.nnz:,} stored entries")
        self.edge_features = rows

    def _checked_types(self, names: Iterable[Any] | None) -> tuple[str, ...]:
        if names is None:
            one_hot = self.is_boolean and np.all(np.diff(self.features.indptr) == 1)
            return self.feature_names if one_hot else ()
        types = tuple(map(str, as_list(names, "a list of type names")))
        if unknown := sorted(set(types) - set(self.feature_names)):
            raise InputError(f"type names that are not among the features: {some(unknown)}")
        return types

    @classmethod
    def from_graphs(
        cls, graphs: Iterable[tuple[Any, Any]], labels: Any = None, **options: Any
    ) -> "GraphCollection":
        """A collection from an (adjacency, features) pair for each graph. Options are the constructor's."""
        expected = "an (adjacency, features) pair for each graph"
        pairs = as_list(graphs, expected)
        if others := [pair for pair in pairs if not isinstance(pair, tuple | list) or len(pair) != 2]:
            raise InputError(f"expected {expected}, got {others[0]!r:.60}")
        parts = [Graph(*pair) for pair in pairs]
        if len(widths := sorted({part.n_features for part in parts})) != 1:
            raise InputError(
                f"expected graphs with equal numbers of features, got {some(widths) or 'no graph'}"
            )
        adjacency = sparse.block_diag([part.adjacency for part in parts], format="csr")
        features = sparse.vstack([part.features for part in parts], format="csr")
        return cls(adjacency, features, [part.n_nodes for part in parts], labels, **options)

    @classmethod
    def from_pyg(
        cls, dataset: Any, *, task: int | None = None, weight: str | None = "auto", **options: Any
    ) -> "GraphCollection":
        """A collection from a PyG data set, or a list of ``Data``. Options are the constructor's.

        Where ``y`` has a column per task, `task` chooses one. A graph whose label is NaN stays, unlabelled,
        and training and scoring skip it. The atom codes of MoleculeNet and OGB become named features.
        `weight` is as for `Graph.from_pyg`.
        """
        return cls(**arguments_of(dataset, task, weight) | options)

    def replace(self, **changes: Any) -> "GraphCollection":
        """A copy with some constructor arguments changed."""
        kept = ("adjacency", "features", "sizes", "labels", "feature_names", "graph_ids", "truth", "name")
        current = {name: getattr(self, name) for name in kept}
        current |= {"class_names": self.class_names or None, "split": self.given_split}
        current["mirrored"] = self.mirrored and "adjacency" not in changes
        names = changes.get("feature_names", self.feature_names)
        has_types = np.iterable(names) and set(self.type_names) <= set(names)
        current["type_names"] = self.type_names if has_types else None
        along = {
            "type_captions": has_types and "type_names" not in changes,
            "atoms": "features" not in changes,
            **dict.fromkeys(("edge_features", "listed_edges", "weights_from"), "adjacency" not in changes),
        }
        current |= {name: getattr(self, name) if stays else None for name, stays in along.items()}
        return GraphCollection(**with_changes(current, changes))

    def subset(self, graphs: Any) -> "GraphCollection":
        """Some of the graphs, in the order given. Each keeps its id and its part of the split."""
        chosen = self.targets(graphs)
        rows = member_rows(self.offsets, chosen)
        listed = self.listed_edges
        if listed is not None:
            shifts = offsets_of(self.sizes[chosen])[:-1] - self.offsets[chosen]
            shifts = np.repeat(shifts, np.diff(self._listed_offsets)[chosen])
            listed = listed[member_rows(self._listed_offsets, chosen)] + shifts[:, None]
        return self.replace(
            adjacency=self.adjacency[rows][:, rows],
            **self._values(rows, member_rows(self.adjacency.indptr[self.offsets], chosen)),
            listed_edges=listed,
            weights_from=self.weights_from,
            sizes=self.sizes[chosen],
            labels=None if self.labels is None else self.labels[chosen],
            graph_ids=[self.ids[graph] for graph in chosen],
            truth=None if self.truth is None else self.truth[rows],
            split=[np.isin(chosen, part) for part in self.split],
            mirrored=self.mirrored,
        )

    def _values(self, rows: Ints, entries: Ints) -> dict[str, Any]:
        return {
            "features": self.features[rows],
            "atoms": self.atoms and self.atoms._replace(codes=self.atoms.codes[rows]),
            "edge_features": None if self.edge_features is None else self.edge_features[entries],
        }

    @cached_property
    def _listed_offsets(self) -> Ints:
        assert self.listed_edges is not None
        return offsets_of(np.bincount(self.graph_of[self.listed_edges[:, 0]], minlength=self.n_graphs))

    def parts(self, graph: int, nodes: Bools, entries: Bools) -> "GraphCollection":
        """Parts of one graph: for each, a mask of the nodes that stay, and one of the stored entries."""
        rows, first = self.rows(graph), self.adjacency.indptr[self.offsets[graph]]
        own = self.adjacency[rows, rows]
        sources, targets = entry_rows(own), own.indices
        part, entry = np.nonzero(entries & nodes[:, sources] & nodes[:, targets])
        numbers = np.cumsum(nodes).reshape(nodes.shape) - 1
        ends = numbers[part, sources[entry]], numbers[part, targets[entry]]
        return GraphCollection(
            sparse.csr_array((own.data[entry], ends), shape=(nodes.sum(),) * 2),
            sizes=nodes.sum(axis=1),
            **self._values(rows.start + np.nonzero(nodes)[1], first + entry),
            **{name: getattr(self, name) for name in ("feature_names", "type_names", "type_captions")},
            name=f"what is left of graph {self.ids[graph]}",
        )

    def folds(self, count: int = 10, *, seed: int = 0) -> list["GraphCollection"]:
        """Copies for stratified cross-validation: each tests on one fold and validates on the next."""
        if self.labels is None:
            raise InputError("folds need labels", self.name)
        return [self.replace(split=split) for split in stratified_folds(self.labels, count, seed)]

    def rows(self, graph: int) -> slice:
        """Where one graph's nodes lie in `adjacency`, `features` and `truth`."""
        (index,) = self.targets([graph])
        return slice(int(self.offsets[index]), int(self.offsets[index + 1]))

    def graph(self, index: int) -> Graph:
        """One graph by itself."""
        rows = self.rows(index)
        name = f"graph {self.ids[index]} of {self.name}"
        listed = self.listed_edges
        if listed is not None:
            listed = listed[self._listed_offsets[index] : self._listed_offsets[index + 1]] - rows.start
        return Graph(
            self.adjacency[rows, rows],
            self.features[rows],
            None,
            self.feature_names,
            name=name,
            mirrored=self.mirrored,
            listed_edges=listed,
        )

    @property
    def captions(self) -> dict[str, str]:
        """What screens call the types, where that is not their name."""
        return {
            name: own for name, own in zip(self.type_names, self.type_captions, strict=True) if name != own
        }

    @cached_property
    def node_types(self) -> Ints:
        """Each node's index in `type_names`; -1 unless it has exactly one type."""
        column = {name: index for index, name in enumerate(self.feature_names)}
        marks = self.features[:, [column[name] for name in self.type_names]]
        types, single = np.full(self.n_nodes, -1), np.diff(marks.indptr) == 1
        types[single] = marks.indices[marks.indptr[:-1][single]]
        return read_only(types)

    def node_names(self, graph: int) -> tuple[str, ...]:
        """What files call one graph's nodes: their numbers within it."""
        return numbered(int(self.sizes[graph]))

    def node_captions(self, graph: int) -> list[str]:
        """One graph's nodes for people, with their types where there are several, such as ``N 12``."""
        types = self.node_types[self.rows(graph)].tolist()
        captions = self.type_captions
        typed = len(captions) > 1 and captions != numbered(len(captions))
        return [f"{captions[t]} {node}" if typed and t >= 0 else str(node) for node, t in enumerate(types)]

    @cached_property
    def fingerprint(self) -> str:
        extras = [*(self.atoms or ()), *[self.edge_features] * (self.edge_features is not None)]
        return fingerprint(self.adjacency, self.features, self.offsets, *extras)

    def reading(self, *, atoms: bool, edge_features: bool) -> "GraphCollection":
        """Without what a model does not read, so that its results belong to the same data either way."""
        unread = {"atoms": not atoms and self.atoms, "edge_features": not edge_features}
        names = tuple(name for name, drop in unread.items() if drop and getattr(self, name) is not None)
        if names and names not in self._without:
            self._without[names] = self.replace(**dict.fromkeys(names))
        return self._without[names] if names else self

    @cached_property
    def _without(self) -> dict[tuple[str, ...], "GraphCollection"]:
        return {}

    def __len__(self) -> int:
        return self.n_graphs

    def __repr__(self) -> str:
        nodes, edges = (total / max(self.n_graphs, 1) for total in (self.n_nodes, self.n_edges))
        features = counted(self.n_features, f"{'Boolean' if self.is_boolean else 'real'} feature")
        return (
            f"<GraphCollection: {counted(self.n_graphs, 'graph')} with on average {nodes:,.1f} nodes and "
            f"{edges:,.1f} {'directed ' * self.is_directed}edges, {features}, "
            f"{len(self.class_names)} classes>"
        )


def _integers(values: Any, what: str) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
        raise InputError(f"{what} must be a list of integers, got {array.dtype} of shape {array.shape}")
    return read_only(array.astype(np.int64))
