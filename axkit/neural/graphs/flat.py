"""The plain graph classifier: encode, pool, one linear layer. It is SGR's guider, and the baseline."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.encoders import POOLINGS, Encoder, check_choice
from axkit.neural.training.loop import class_loss


class FlatClassifier(nn.Module):
    """Further options are those of `Encoder`."""

    def __init__(self, n_features: int, n_classes: int, *, pooling: str = "sum", **options: Any) -> None:
        super().__init__()
        check_choice("pooling", pooling, POOLINGS)
        self.pooling, self.encoder = pooling, Encoder(n_features, **options)
        self.head = nn.Linear(self.encoder.embedding.out_features, n_classes)

    def embed(self, batch: Batch) -> Tensor:
        """One embedding for each graph."""
        return batch.pool(self.encoder(batch), self.pooling)

    def forward(self, batch: Batch) -> Tensor:
        return self.head(self.embed(batch))

    def batches(self, collection: GraphCollection) -> Batches:
        """A collection as this network takes it."""
        return Batches(collection, self.encoder.propagation, self.head.weight)

    def loss(self, batch: Batch) -> Tensor:
        return class_loss(self(batch), batch.labels, batch.weighs)

    @torch.no_grad()
    def logits(self, collection: GraphCollection, graphs: Ints | None = None) -> Floats:
        """Graphs x classes, for these graphs or for all."""
        parts = self.batches(collection).in_order(graphs)
        return torch.cat([self(batch) for batch in parts]).double().cpu().numpy()


def anneal(optimiser: torch.optim.Optimizer, done: float) -> None:
    """Set the learning rate for this share of the run: along a cosine, from its first value down to 0."""
    for group in optimiser.param_groups:
        group["lr"] = optimiser.defaults["lr"] * (1 + math.cos(math.pi * done)) / 2
