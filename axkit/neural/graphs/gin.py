"""The plain GIN (Xu et al., ICLR 2019), which freezes to a model that needs no torch."""

import torch
from torch import Tensor, nn

from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.models.graph_model import GraphModel
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.encoders import MAX_LAYERS, POOLINGS, PROPAGATIONS, check_choice, perceptron
from axkit.neural.graphs.flat import anneal
from axkit.neural.graphs.networks import through
from axkit.neural.graphs.selection import default_epochs, labelled_parts, validator
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import class_loss, run_epochs, seeded
from axsolve.network.aggregation import Aggregate, Pool
from axsolve.network.network import Network
from axsolve.network.operations import Input, Operation, activation
from axsolve.network.rewriting import weights_first

_DEFAULT_STEPS = 1500


class GIN(nn.Module):
    """Each layer sums a node with its neighbours and applies a perceptron and a ReLU. The head is linear."""

    def __init__(self, n_features: int, n_classes: int, hidden: int, layers: int, pooling: str) -> None:
        super().__init__()
        self.pooling, self.embedding = pooling, nn.Linear(n_features, hidden)
        self.updates = nn.ModuleList(perceptron(hidden, hidden, hidden) for _ in range(layers))
        self.head = nn.Linear(hidden, n_classes)

    def forward(self, batch: Batch) -> Tensor:
        nodes = self.embedding(batch.x)
        for update in self.updates:
            nodes = update(batch.propagate(nodes)).relu()
        return self.head(batch.pool(nodes, self.pooling))

    def frozen(self) -> Network:
        nodes: Operation = through(self.embedding, Input((), self.embedding.in_features))
        for update in self.updates:
            nodes = activation(
                through(update, Aggregate((nodes,), PROPAGATIONS["gin"], "counts", "sum")), "relu"
            )
        return weights_first(Network(through(self.head, Pool((nodes,), self.pooling))))  # type: ignore[arg-type]


def fit_gin(
    collection: GraphCollection,
    *,
    device: str | torch.device = "auto",
    seed: int = 0,
    epochs: int | None = None,
    hidden: int = 32,
    layers: int = 3,
    pooling: str = "sum",
    batch_size: int = 32,
    learning_rate: float = 0.005,
    decay: float = 0.0,
    select: str = "accuracy",
) -> GraphModel:
    """Train a GIN on the training graphs, and keep the epoch that is best on the validation graphs.

    Parameters
    ----------
    epochs : by default as many as make about 1,500 steps, and from 10 to 100
    pooling : "sum" or "mean"
    select : what "best" means: "accuracy", "auc" or "loss"
    """
    check_choice("pooling", pooling, POOLINGS)
    if not 1 <= layers <= MAX_LAYERS or batch_size < 1:
        raise InputError(
            f"layers must be from 1 to {MAX_LAYERS} and batch_size from 1, got {layers} and {batch_size}"
        )
    device, (train, validation) = choose_device(device, collection), labelled_parts(collection)
    if epochs is None:
        epochs = default_epochs(_DEFAULT_STEPS, len(train), batch_size)
    with seeded(seed, device):
        network = GIN(collection.n_features, len(collection.class_names), hidden, layers, pooling).to(device)
        batches = Batches(collection, PROPAGATIONS["gin"], network.head.weight)
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, weight_decay=decay, fused=True)

        def epoch(index: int) -> float:
            anneal(optimiser, index / epochs)
            return batches.train_epoch(
                lambda b: class_loss(network(b), b.labels, b.weighs), train, batch_size, optimiser
            )

        run = run_epochs(network, epoch, validator(network, batches, validation, select), epochs=epochs)
    notes = {"seed": int(seed), "epochs": run.epochs, "kept_epoch": run.kept_epoch}
    return GraphModel(network.frozen(), **options_for(collection), notes=notes)
