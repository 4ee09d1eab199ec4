"""Node encoders: GIN (Xu et al., ICLR 2019) and GCN (Kipf and Welling, ICLR 2017)."""

from collections.abc import Collection

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm

from axkit.errors import InputError
from axkit.neural.graphs.batches import Batch
from axkit.neural.training.matrices import dropout
from axsolve.network.propagation import Propagation

#: Each encoder's matrix: A + I for GIN, and the same normalised for GCN.
PROPAGATIONS = {"gin": Propagation(normalize=False), "gcn": Propagation()}
POOLINGS = ("sum", "mean")
MAX_LAYERS = 32


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of a few names."""
    if value not in list(choices):
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, got {value!r}")


class Norm(nn.BatchNorm1d):
    """Batch normalisation that falls back on its running statistics for fewer than two rows."""

    def forward(self, values: Tensor) -> Tensor:
        fresh = self.training and len(values) > 1
        return batch_norm(values, self.running_mean, self.running_var, self.weight, self.bias, fresh)


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Linear, batch normalisation, ReLU, linear."""
    return nn.Sequential(
        nn.Linear(inputs, hidden, bias=False), Norm(hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
    )


class Encoder(nn.Module):
    """Nodes x `hidden` embeddings of a batch cut under this encoder's `propagation`.

    A layer is convolution, batch normalisation, ReLU (except the last), dropout and a residual sum.
    A virtual node passes a summary of each graph to all its nodes between layers. With `cap_degree`, a node
    of higher degree than any met in training has its sum of messages scaled down to that degree.
    """

    top_degree: Tensor | None

    def __init__(
        self,
        n_features: int,
        *,
        encoder: str = "gin",
        hidden: int = 64,
        layers: int = 2,
        dropout: float = 0.0,
        virtual_node: bool = False,
        cap_degree: bool = False,
    ) -> None:
        super().__init__()
        check_choice("encoder", encoder, PROPAGATIONS)
        if not 1 <= layers <= MAX_LAYERS:
            raise InputError(f"layers must be from 1 to {MAX_LAYERS}, got {layers}")
        self.propagation, self.rate = PROPAGATIONS[encoder], dropout
        self.register_buffer("top_degree", torch.ones(()) if cap_degree else None)
        self.embedding = nn.Linear(n_features, hidden)
        self.updates = nn.ModuleList(
            nn.Sequential(
                perceptron(hidden, 2 * hidden, hidden) if encoder == "gin" else nn.Linear(hidden, hidden),
                Norm(hidden),
            )
            for _ in range(layers)
        )
        self.summaries = nn.ModuleList(
            nn.Sequential(perceptron(hidden, 2 * hidden, hidden), Norm(hidden), nn.ReLU())
            for _ in range((layers - 1) * virtual_node)
        )

    def _messages(self, batch: Batch, nodes: Tensor) -> Tensor:
        sums = batch.propagate(nodes)
        if self.top_degree is None or self.training:
            return sums
        return sums * (self.top_degree / batch.degrees).clamp(max=1)[:, None]

    def forward(self, batch: Batch) -> Tensor:
        if self.top_degree is not None and self.training and len(batch.x):
            self.top_degree.clamp_(min=batch.degrees.max())
        nodes = self.embedding(batch.x)
        for depth, update in enumerate(self.updates):
            if depth and self.summaries:
                nodes = nodes + self.summaries[depth - 1](batch.pool(nodes, "mean"))[batch.graph_of]
            change = update(self._messages(batch, nodes))
            change = change.relu() if depth < len(self.updates) - 1 else change
            nodes = nodes + dropout(change, self.rate * self.training)
        return nodes
