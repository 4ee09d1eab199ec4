"""The graph: sparse edges and features, with the user's ids and names."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from axkit.arrays import LARGEST, fingerprint, frozen_csr, out_of_range, read_only
from axkit.data.converters.from_pyg import pyg_arguments
from axkit.data.dataset import Dataset, with_changes
from axkit.data.encoding import Encoding
from axkit.data.limits import check_size
from axkit.errors import InputError
from axkit.text import counted
from axsolve.network.propagation import entry_rows

if TYPE_CHECKING:
    from axkit.data.tables.described import Tables


class Graph(Dataset):
    """A graph whose nodes have features and, optionally, labels.

    The inputs are copied and locked, so a proof about a graph stays true of it.

    Parameters
    ----------
    adjacency : nodes x nodes matrix, sparse or dense
        ``adjacency[s, t]`` is the weight of the edge from s to t. Symmetric means undirected.
    features : nodes x features matrix, sparse or dense
    labels : class indices (-1 for none) or class names, one per node
    feature_names, class_names, node_ids : distinct names; the indices by default
    split : (train, validation, test), as masks or indices; seeded and stratified by default
    name : what messages call this graph
    listed_edges : k x 2, the (source, target) of each column of an edge_index; edge masks follow this order
    edges_from : how a PyG Data held the edges: "edge_index", or an adj_t of "torch.sparse" or "torch_sparse"
    weights_from : the attribute of a PyG Data that gave the weights, if axkit chose it
    mirrored : whether reading added reverse edges that the source did not list
    tables, encoding : set by readers: the tables as they came, and how their columns became these features
    """

    noun = "node"

    def __init__(
        self,
        adjacency: Any,
        features: Any,
        labels: Any = None,
        feature_names: Iterable[Any] | None = None,
        class_names: Sequence[Any] | None = None,
        node_ids: Iterable[Any] | None = None,
        *,
        split: Any = None,
        name: str = "the graph",
        mirrored: bool = False,
        listed_edges: Any = None,
        edges_from: str | None = None,
        weights_from: str | None = None,
        tables: "Tables | None" = None,
        encoding: Encoding | None = None,
    ) -> None:
        self.mirrored, self.tables, self.encoding = bool(mirrored), tables, encoding
        self.edges_from, self.weights_from = edges_from, weights_from
        self.listed_edges = None if listed_edges is None else read_only(np.array(listed_edges))
        for matrix, columns in ((adjacency, "nodes"), (features, "features")):
            for size, what in zip(getattr(matrix, "shape", ()), ("nodes", columns), strict=False):
                check_size(size, what)
        # An edge of weight 0 stays: as a self loop it differs from no edge.
        self.adjacency = frozen_csr(adjacency, "adjacency", keep_zeros=True)
        self.features = frozen_csr(features, "features")
        self.n_nodes, n_features = self.features.shape
        if self.adjacency.shape != (self.n_nodes, self.n_nodes):
            raise InputError(
                f"adjacency must be {self.n_nodes} x {self.n_nodes}, a row and a column for each row of "
                f"features, got {self.adjacency.shape[0]} x {self.adjacency.shape[1]}"
            )
        super().__init__(
            self.n_nodes,
            n_features,
            labels=labels,
            feature_names=feature_names,
            class_names=class_names,
            ids=node_ids,
            split=split,
            name=name,
        )
        self.node_ids = self.ids
        for matrix, what, names in (
            (self.features, "feature", self.feature_names),
            (self.adjacency, "the edge to", self.ids),
        ):
            if len(bad := out_of_range(matrix.data)):
                node, column = self.ids[entry_rows(matrix)[bad[0]]], names[matrix.indices[bad[0]]]
                raise InputError(
                    f"{what} {column!r} of node {node!r} is {matrix.data[bad[0]]}; "
                    f"values must be finite and at most {LARGEST:g} in size"
                )

    @classmethod
    def from_pandas(
        cls,
        nodes: Any,
        edges: Any,
        features: Any = None,
        *,
        directed: bool | None = None,
        id: str | None = None,
        label: str | None = None,
        split: str | None = None,
        ignore: Sequence[str] | None = None,
        categories: Sequence[str] | None = None,
        dates: Mapping[str, str] | None = None,
        source: str | None = None,
        target: str | None = None,
        weight: str | None = None,
        repeats: str | None = None,
        unknown: str | None = None,
    ) -> "Graph":
        """A graph from DataFrames. The keywords are the keys of an axkit.toml, and mean the same.

        By default `nodes` has ``id`` (or else its index is used), optionally ``label`` and ``split``, and
        other columns of numbers, categories or dates. `edges` has ``source``, ``target`` and optionally
        ``weight``. `features`, for sparse data, has ``node``, ``feature`` and optionally ``value``.

        Read files with ``keep_default_na=False``, or pandas turns a category NA into a gap.
        """
        from axkit.data.converters.from_pandas import pandas_arguments

        of_nodes = {"id": id, "label": label, "split": split, "ignore": ignore, "categories": categories}
        of_edges = {"source": source, "target": target, "weight": weight, "repeats": repeats}
        choices = of_nodes | of_edges | {"dates": dates, "unknown": unknown}
        return cls(**pandas_arguments(nodes, edges, features, directed, choices))

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        features: str | Sequence[str] | None = None,
        label: str | None = "label",
        weight: str | None = "weight",
    ) -> "Graph":
        """A graph from NetworkX, directed if `graph` is. Parallel edges add up.

        `features` names the node attributes to use, by default all but `label` and ``split``. Each holds a
        number or a vector, and is zero at nodes that lack it. An edge without `weight` has weight 1.
        """
        from axkit.data.converters.from_networkx import networkx_arguments

        return cls(**networkx_arguments(graph, features, label, weight))

    @classmethod
    def from_pyg(cls, data: Any, *, weight: str | None = "auto") -> "Graph":
        """A graph from PyG's ``x`` and ``edge_index``, with edge weights, ``y`` and the masks if present.

        Edges mean what they mean to GCNConv: they keep their direction, duplicates add up, and of several
        self loops at a node the last counts.

        `weight` names the attribute that holds the edge weights, or is None for none. By default it is
        ``edge_weight``, or else ``weight`` or ``edge_attr`` if just one of them has one number per edge.
        A sparse ``adj_t`` holds its own weights.
        """
        return cls(**pyg_arguments(data, weight))

    def replace(self, **changes: Any) -> "Graph":
        """A copy with some constructor arguments changed, such as ``features=verdict.counterexample``.

        With other features it has no `tables` and no `encoding`. With another split it learns a new encoding.
        """
        stale = {"mirrored": False, "listed_edges": None, "edges_from": None, "weights_from": None}
        stale = stale if "adjacency" in changes else {}
        names = getattr(changes.get("features"), "feature_names", None)  # a counterexample's, of tables
        named = {"feature_names": names} if names and sparse.issparse(changes["features"]) else {}
        arguments = with_changes(self._arguments() | stale | named, changes)
        if changes.keys() & {"features", "feature_names"}:
            return Graph(**arguments)
        graph = Graph(**arguments, tables=self.tables, encoding=self.encoding)
        if "split" in changes and self.tables and self.encoding:
            return Graph(**arguments | self.tables.encoded(self.tables.learn(graph.split.train)))
        return graph

    def encoded(self, encoding: Encoding | None) -> "Graph":
        if self.tables is None or encoding is None or encoding == self.encoding:
            return self
        if encoding not in self._encoded:
            self._encoded[encoding] = Graph(**self._arguments() | self.tables.encoded(encoding, self.name))
        return self._encoded[encoding]

    @cached_property
    def _encoded(self) -> dict[Encoding, "Graph"]:
        return {}

    def _arguments(self) -> dict[str, Any]:
        kept = ("adjacency", "features", "labels", "feature_names", "node_ids", "name", "mirrored")
        current = {
            name: getattr(self, name) for name in (*kept, "listed_edges", "edges_from", "weights_from")
        }
        return current | {"class_names": self.class_names or None, "split": self.given_split}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.adjacency, self.features)

    def __repr__(self) -> str:
        edges = counted(self.n_edges, "directed " * self.is_directed + "edge")
        features = counted(self.n_features, f"{'Boolean' if self.is_boolean else 'real'} feature")
        return (
            f"<Graph: {counted(self.n_nodes, 'node')}, {edges}, {features}, {len(self.class_names)} classes>"
        )
