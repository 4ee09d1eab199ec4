"""Training TIF."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.flat import anneal
from axkit.neural.graphs.selection import check_weights, default_epochs, labelled_parts, validator
from axkit.neural.tif import losses
from axkit.neural.tif.frozen import FrozenTIF
from axkit.neural.tif.network import TIFNetwork
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import class_loss, run_epochs, seeded
from axkit.neural.training.state import state_arrays

_DEFAULT_STEPS = 600


class Weights(NamedTuple):
    """Of the losses beside the cross-entropy."""

    link: float
    branch: float
    balance: float
    sharpness: float


def fit_tif(
    collection: GraphCollection,
    *,
    device: str | torch.device = "auto",
    seed: int = 0,
    epochs: int | None = None,
    clusters: int | Sequence[int] = (8, 4),
    branches: int = 4,
    perturbation: float = 0.3,
    router: str = "mlp",
    encoder: str = "gin",
    hidden: int = 32,
    layers: int = 2,
    smoothing: int = 2,
    dropout: float = 0.0,
    link_weight: float = 0.1,
    branch_weight: float = 0.03,
    balance_weight: float = 0.1,
    sharpness_weight: float = 0.05,
    batch_size: int = 32,
    learning_rate: float = 1e-2,
    decay: float = 0.0,
    select: str = "accuracy",
) -> FrozenTIF:
    """Train TIF on the training graphs, and keep the epoch that is best on the validation graphs.

    Parameters
    ----------
    epochs : by default as many as make about 600 steps, and from 10 to 60
    clusters : how many each level coarsens a graph to; the last is the leaf
    branches : the alternative coarsenings at each tree node
    perturbation : the scale of what a branch adds to the assignment's logits; 0 is the ablation "w/o PM"
    router : "mlp", or "linear" for the ablation "w/o IAR"
    encoder, layers : of the input graph: "gin" or "gcn"
    smoothing : rounds of averaging over neighbours before nodes are assigned, so clusters hold together
    link_weight, branch_weight, balance_weight : of L_link, L_sim + L_div and L_ent; 0 leaves a loss out
    sharpness_weight : of a loss that the paper lacks, which gives each node one main cluster
    learning_rate : of the first epoch; it falls towards 0 along a cosine
    select : what "best" means: "accuracy", "auc" or "loss"
    """
    weights = Weights(link_weight, branch_weight, balance_weight, sharpness_weight)
    check_weights(weights)
    if batch_size < 1:
        raise InputError(f"batch_size must be a whole number from 1, got {batch_size}")
    device = choose_device(device, collection)
    train, validation = labelled_parts(collection)
    if epochs is None:
        epochs = default_epochs(_DEFAULT_STEPS, len(train), batch_size, most=60)
    shape: dict[str, Any] = {"clusters": [clusters] if isinstance(clusters, int) else clusters}
    shape |= {"branches": branches, "perturbation": perturbation, "router": router}
    shape |= {"encoder": encoder, "layers": layers, "smoothing": smoothing}
    with seeded(seed, device):
        sizes = collection.n_features, len(collection.class_names)
        network = TIFNetwork(*sizes, hidden=hidden, dropout=dropout, **shape).to(device)
        batches = Batches(collection, network.encoder.propagation, network.head.weight)
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, weight_decay=decay, fused=True)

        def epoch(index: int) -> float:
            anneal(optimiser, index / epochs)
            return batches.train_epoch(lambda b: objective(network, b, weights), train, batch_size, optimiser)

        run = run_epochs(network, epoch, validator(network, batches, validation, select), epochs=epochs)
    return FrozenTIF(
        state_arrays(network),
        **shape,
        **options_for(collection),
        notes={"seed": int(seed), "epochs": run.epochs, "kept_epoch": run.kept_epoch},
    )


def objective(network: TIFNetwork, batch: Batch, weights: Weights) -> Tensor:
    """The cross-entropy at the leaf, and the other losses at each tree node on the way."""
    steps = network.descend(batch)
    loss = class_loss(network.logits(steps[-1]), batch.labels, batch.weighs)
    for step in steps:
        if weights.link:
            loss = loss + weights.link * losses.link(step.parents, step.unperturbed)
        if weights.branch:
            loss = loss + weights.branch * (losses.similarity(step.pooled) + losses.diversity(step.pooled))
        if weights.balance:
            loss = loss + weights.balance * losses.imbalance(step.probabilities, step.places)
        if weights.sharpness:
            loss = loss + weights.sharpness * losses.vagueness(step.parents, step.unperturbed)
    return loss
