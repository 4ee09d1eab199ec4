"""A trained SGR: a network at input scope, and a sum over nodes at head scope."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from torch import Tensor

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.head import Gates
from axkit.neural.frozen import EncoderModel
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.networks import encoded, through
from axkit.neural.sgr.network import SGRNetwork
from axkit.neural.training.loop import one_thread
from axsolve.network.aggregation import Pool
from axsolve.network.network import Network
from axsolve.network.operations import Input, Product, activation, add, affine
from axsolve.network.rewriting import weights_first


def check_alpha(alpha: float) -> None:
    """Refuse a share of nodes that is no share."""
    if not 0 < alpha <= 1:
        raise InputError(f"alpha must be above 0 and at most 1, got {alpha}")


def _depth(state: Mapping[str, Any], encoder: str) -> int:
    prefix = f"{encoder}.updates."
    return len({name.removeprefix(prefix).partition(".")[0] for name in state if name.startswith(prefix)})


class FrozenSGR(EncoderModel[SGRNetwork]):
    """A trained SGR, run in float64. Its gates are a graph's nodes, numbered from 0 within it.

    A gate at 1 gives a node the weight that the selector gave it; a free gate may fall to 0.
    """

    kind, title = "sgr", "SGR"
    noun = "graph"
    gate_noun = "nodes"
    held_fixed = "The embeddings, which have already seen their neighbours,"

    def __init__(
        self, state: Mapping[str, Any], *, encoder: str, pooling: str, alpha: float, **options: Any
    ) -> None:
        check_alpha(alpha)
        hidden, n_features = np.shape(state["encoder.embedding.weight"])
        n_classes = len(state["head.bias"])
        layers, selector_layers = (_depth(state, part) for part in ("encoder", "selector.0"))
        virtual_node = any(".summaries." in name for name in state)
        shape: dict = {"hidden": hidden, "layers": layers, "virtual_node": virtual_node}
        shape |= {"selector_layers": selector_layers, "cap_degree": "encoder.top_degree" in state}
        shape |= {"encoder": encoder, "pooling": pooling}
        self._restore(lambda: SGRNetwork(n_features, n_classes, **shape), state)
        self.encoder, self.pooling, self.alpha = encoder, pooling, float(alpha)
        self.hops = max(layers, selector_layers)
        options["propagation"] = self._network.encoder.propagation
        super().__init__(n_features, n_classes, **options)

    def options(self) -> dict[str, Any]:
        return super().options() | {"encoder": self.encoder, "pooling": self.pooling, "alpha": self.alpha}

    def _per_node(self, function: Callable[[Batch], Tensor], bound: GraphCollection) -> Floats:
        with one_thread():
            batches = Batches(bound, self.propagation, self._network.head.weight)
            return np.concatenate([function(batch).numpy() for batch in batches.in_order()])

    def gates(self, bound: GraphCollection) -> Gates:
        items = np.arange(bound.n_nodes) - bound.offsets[bound.graph_of]
        terms = self._per_node(self._network.node_terms, bound)
        return Gates(bound.offsets, items, terms, self._network.head.bias.numpy().copy())

    def network_on(self, bound: GraphCollection) -> Network | None:
        """A virtual node, or a cap on degrees with negative weights, is only run."""
        own, features = self._network, Input((), self.n_features)
        encoders: Any = own.encoder, own.selector[0]
        if any(each.summaries for each in encoders) or bound.adjacency.data.min(initial=0) < 0:
            return None
        degrees = None if bound.is_weighted else bound.adjacency.sum(axis=0) + 1
        nodes, selecting = (encoded(each, features, degrees) for each in encoders)
        scores = activation(through(own.selector[1], selecting), "sigmoid")
        # The head comes before the product, so that only a number for each class is pooled.
        votes = affine(nodes, own.head.weight.numpy().T)
        terms = Product((affine(scores, np.ones((1, self.n_classes))), votes))
        pooled = Pool((terms,), "sum" if self.pooling == "sum" else "mean")
        return weights_first(Network(add([pooled], 1.0, own.head.bias.numpy())))

    def item_names(self, graph: GraphCollection, target: int) -> tuple[str, ...]:
        return graph.node_names(target)

    def item_captions(self, graph: GraphCollection, target: int) -> list[str]:
        return graph.node_captions(target)

    def node_scores(self, collection: GraphCollection) -> list[Floats]:
        """For each graph, the selector's score of each node, between 0 and 1. Compare them within a graph."""
        scores = self._per_node(self._network.mask, bound := self.bind(collection))[:, 0]
        return np.split(scores, bound.offsets[1:])[:-1]

    def claimed_nodes(self, data: GraphCollection, target: int) -> Ints:
        return self.rationales(data.subset([target]))[0]

    def rationales(self, collection: GraphCollection) -> list[Ints]:
        """For each graph, its share `alpha` of nodes (rounded up) with the highest scores, the highest first.

        Of equal scores the lower node comes first. A rationale is only the model's claim; see `axkit.verify`.
        """
        share = Fraction(str(self.alpha))  # in floats, 0.55 of 100 nodes would round up to 56
        return [
            np.argsort(-scores, kind="stable")[: ceil(share * len(scores))]
            for scores in self.node_scores(collection)
        ]
