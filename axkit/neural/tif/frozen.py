"""A trained TIF, which is run at input scope and proved at head scope."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from axkit.arrays import Ints, read_only
from axkit.data.collection import GraphCollection
from axkit.data.dataset import numbered
from axkit.models.head import Gates
from axkit.neural.frozen import EncoderModel
from axkit.neural.graphs.batches import Batches
from axkit.neural.tif.network import Step, TIFNetwork
from axkit.neural.tif.paths import TreePath, caption
from axkit.neural.training.loop import one_thread


class FrozenTIF(EncoderModel[TIFNetwork]):
    """A trained TIF, run in float64. Its gates are the clusters of the leaf that a graph reaches."""

    kind, title = "tif", "TIF"
    noun = "graph"
    gate_noun = "leaf clusters"
    held_fixed = "The path and the clusters' embeddings, which have seen the whole graph,"

    def __init__(
        self,
        state: Mapping[str, Any],
        *,
        clusters: Sequence[int],
        branches: int,
        perturbation: float,
        router: str,
        encoder: str,
        layers: int,
        smoothing: int,
        **options: Any,
    ) -> None:
        hidden, n_features = np.shape(state["encoder.embedding.weight"])
        n_classes = len(state["head.bias"])
        self.clusters, self.branches, self.hops = tuple(map(int, clusters)), int(branches), int(layers)
        self._shape: dict[str, Any] = {
            "clusters": list(self.clusters),
            "branches": self.branches,
            "perturbation": float(perturbation),
            "router": router,
            "encoder": encoder,
            "layers": self.hops,
            "smoothing": int(smoothing),
        }
        self._restore(lambda: TIFNetwork(n_features, n_classes, hidden=hidden, **self._shape), state)
        options["propagation"] = self._network.encoder.propagation
        super().__init__(n_features, n_classes, **options)

    def options(self) -> dict[str, Any]:
        return super().options() | self._shape

    def _descents(self, bound: GraphCollection) -> Iterator[list[Step]]:
        batches = Batches(bound, self.propagation, self._network.head.weight)
        return (self._network.descend(batch) for batch in batches.in_order() if len(batch))

    def gates(self, bound: GraphCollection) -> Gates:
        with one_thread():
            parts = [self._network.leaf_terms(steps[-1]) for steps in self._descents(bound)]
        terms = np.concatenate([np.zeros((0, self.n_classes)), *(part.numpy() for part in parts)])
        count, bias = self.clusters[-1], self._network.head.bias.numpy().copy()
        return Gates(np.arange(len(bound) + 1) * count, np.arange(len(terms)) % count, terms, bias)

    def paths(self, collection: GraphCollection) -> tuple[TreePath, ...]:
        """Each graph's path from the root to its leaf. The last are kept, so a loop over graphs is cheap."""
        last = self.cache.get("paths")
        if last is None or last[0] is not collection:
            with one_thread():
                found = [path for steps in self._descents(self.bind(collection)) for path in _paths(steps)]
            last = self.cache["paths"] = collection, tuple(found)
        return last[1]

    def item_names(self, graph: GraphCollection, target: int) -> tuple[str, ...]:
        return numbered(self.clusters[-1])

    def item_captions(self, graph: GraphCollection, target: int) -> list[str]:
        """Each leaf cluster's number and input nodes, such as ``cluster 2: nodes 0-3, 7``."""
        members = self.paths(graph)[target].members()
        return [f"cluster {cluster}: {caption(nodes)}" for cluster, nodes in enumerate(members)]

    def input_nodes(self, graph: GraphCollection, target: int, items: Ints) -> Ints:
        """The nodes whose largest share is in one of these leaf clusters."""
        return np.flatnonzero(np.isin(self.paths(graph)[target].clusters(), items))

    def figures(self, graph: Any = None, target: int | None = None) -> dict[str, Any]:
        from axkit.neural.tif.pictures import path_figure  # needs Matplotlib

        return super().figures() if target is None else {"Path": path_figure(self, graph, target)}

    def _architecture(self) -> str:
        return f"{' > '.join(map(str, self.clusters))} clusters, {self.branches} branches"


def _paths(steps: list[Step]) -> Iterator[TreePath]:
    levels = [
        zip(
            step.branches.tolist(),
            read_only(step.probabilities.numpy()),
            np.split(read_only(step.assignment.numpy()), step.parents.sizes.cumsum(0)[:-1].tolist()),
            read_only(step.children.adjacency.numpy()),
            strict=True,
        )
        for step in steps
    ]
    return (TreePath(*zip(*own, strict=True)) for own in zip(*levels, strict=True))
