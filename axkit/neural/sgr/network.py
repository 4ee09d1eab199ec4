"""The part of SGR that runs at inference: selector, encoder and linear head."""

from typing import Any

from torch import Tensor, nn

from axkit.neural.graphs.batches import Batch
from axkit.neural.graphs.encoders import POOLINGS, Encoder, check_choice, perceptron


class SGRNetwork(nn.Module):
    """``logits = head(pool(M * H))``. The head is linear, so the logits are a sum over nodes.

    Further options are those of `Encoder`.
    """

    def __init__(
        self,
        n_features: int,
        n_classes: int,
        *,
        pooling: str = "sum",
        selector_layers: int = 2,
        **options: Any,
    ) -> None:
        super().__init__()
        check_choice("pooling", pooling, POOLINGS)
        self.pooling, self.encoder = pooling, Encoder(n_features, **options)
        width = self.encoder.embedding.out_features
        options["layers"] = selector_layers
        self.selector = nn.Sequential(Encoder(n_features, **options), perceptron(width, 2 * width, 1))
        self.head = nn.Linear(width, n_classes)

    def mask(self, batch: Batch) -> Tensor:
        """M, a column with a score between 0 and 1 for each node."""
        return self.selector(batch).sigmoid()

    def forward(self, batch: Batch) -> Tensor:
        return self.head(batch.pool(self.mask(batch) * self.encoder(batch), self.pooling))

    def node_terms(self, batch: Batch) -> Tensor:
        """Nodes x classes: what each node adds to its graph's logits."""
        terms = self.mask(batch) * (self.encoder(batch) @ self.head.weight.T)
        return terms / batch.sizes[batch.graph_of, None] if self.pooling == "mean" else terms
