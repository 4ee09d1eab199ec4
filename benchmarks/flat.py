"""The baseline of the graph classifiers."""

import torch

from axkit.neural.graphs.flat import FlatClassifier, anneal
from axkit.neural.graphs.selection import labelled_parts, validator
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import run_epochs, seeded


def fit_flat(
    collection,
    *,
    seed=0,
    epochs=30,
    batch_size=32,
    learning_rate=3e-3,
    decay=0.0,
    cosine=False,
    select="accuracy",
    device="auto",
    **options,
):
    """A plain GIN or GCN in eval mode, at its best epoch on the validation graphs."""
    device = choose_device(device)
    train, validation = labelled_parts(collection)
    with seeded(seed, device):
        network = FlatClassifier(collection.n_features, len(collection.class_names), **options).to(device)
        batches = network.batches(collection)
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, weight_decay=decay, fused=True)

        def train_epoch(epoch: int) -> float:
            if cosine:
                anneal(optimiser, epoch / epochs)
            return batches.train_epoch(network.loss, train, batch_size, optimiser)

        run_epochs(network, train_epoch, validator(network, batches, validation, select), epochs=epochs)
    return network
