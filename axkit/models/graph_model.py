"""The frozen model of a network that pools, and so classifies whole graphs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.network_model import NetworkModel
from axsolve.network.network import Network
from axsolve.network.propagation import DegreeError


class Codes(NamedTuple):
    """For each column, the rows of the embedding that reads it, or 0.

    A network takes the columns as numbers, and then each embedded one again, one-hot.
    """

    sizes: tuple[int, ...] = ()

    @property
    def extra(self) -> int:
        return sum(self.sizes)

    def start(self, column: int) -> int:
        return len(self.sizes) + sum(self.sizes[:column])

    def spread(self, table: sparse.csr_array, what: str) -> sparse.csr_array:
        blocks = [table]
        for column in np.flatnonzero(self.sizes):
            codes, size = table[:, [column]].toarray().ravel(), self.sizes[column]
            if len(bad := codes[~np.isin(codes, np.arange(size))]):
                raise InputError(
                    f"the model embeds column {column} of the {what}, so that must be a whole number "
                    f"from 0 to {size - 1:,}, got {bad[0]:g}"
                )
            blocks.append(sparse.eye_array(size, format="csr")[codes.astype(int)])
        return sparse.hstack(blocks, format="csr") if self.extra else table


class GraphModel(NetworkModel):
    """A classifier of whole graphs. For `options` see `Model`.

    Parameters
    ----------
    codes, edge_codes : the sizes of its `Codes`, if it has embeddings
    atom_codes, n_features : if it reads atoms' codes, their book and the number of features that they make
    """

    kind, title, noun = "graph-network", "Graph classifier", "graph"

    def __init__(
        self,
        network: Network,
        *,
        codes: Sequence[int] = (),
        edge_codes: Sequence[int] = (),
        atom_codes: str | None = None,
        n_features: int | None = None,
        **options: Any,
    ) -> None:
        if not all(type(size) is int and size >= 0 for size in (*codes, *edge_codes)):
            raise InputError("the sizes of embeddings must be whole numbers from 0")
        self.codes, self.edge_codes = Codes(tuple(codes)), Codes(tuple(edge_codes))
        self.atom_codes, self.reads_edge_features = atom_codes, bool(network.n_edge_features)
        options.setdefault("domain", "nodes")
        super().__init__(network, n_features=n_features or network.input.width - self.codes.extra, **options)

    def options(self) -> dict[str, Any]:
        own = {"codes": list(self.codes.sizes), "edge_codes": list(self.edge_codes.sizes)}
        return super().options() | own | {"atom_codes": self.atom_codes, "n_features": self.n_features}

    def network_on(self, bound: GraphCollection) -> Network:
        return self.network

    def inputs(self, bound: GraphCollection) -> tuple[sparse.csr_array, Floats | None]:
        table, rows = bound.features, bound.edge_features
        if self.atom_codes:
            if (book := bound.atoms and bound.atoms.book) != self.atom_codes or not bound.atoms:
                have = f"those of {book}" if book else "none"
                raise InputError(
                    f"the model reads the atom codes of {self.atom_codes}; these have {have}", bound.name
                )
            table = sparse.csr_array(bound.atoms.codes, dtype=float)
        features = self.codes.spread(table, "features")
        if features.shape[1] != self.network.input.width:
            raise InputError("the model's network is for another number of features", bound.name)
        if not (self.reads_edge_features and bound.adjacency.nnz):
            return features, None
        width = self.network.n_edge_features - self.edge_codes.extra
        if rows is None or rows.shape[1] != width:
            have = "none, or repeats of an edge differ in them" if rows is None else rows.shape[1]
            raise InputError(
                f"the model reads {width:,} edge features, and these data have {have}", bound.name
            )
        return features, self.edge_codes.spread(sparse.csr_array(rows), "edge features").toarray()

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        features, edge_features = self.inputs(bound)
        # A spare last graph, so that one without nodes still gets its row.
        adjacency = sparse.block_diag([bound.adjacency, sparse.csr_array((1, 1))], format="csr")
        features = sparse.vstack([features, sparse.csr_array((1, features.shape[1]))], format="csr")
        try:
            logits = self.network.forward(
                adjacency, features, np.append(bound.graph_of, len(bound)), edge_features
            )
        except DegreeError as error:
            graph = bound.ids[bound.graph_of[error.node]]
            raise InputError(f"a node of graph {graph!r} {error.cause}", bound.name) from None
        return logits[:-1], logits[:-1].argmax(axis=1)
