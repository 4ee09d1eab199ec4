"""Training SGR: a briefly trained guider stands in for the shortcuts, and the rationale is kept from it."""

from typing import NamedTuple

import torch
from torch import Tensor

from axkit.arrays import Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.models.base import options_for
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.flat import FlatClassifier, anneal
from axkit.neural.graphs.selection import check_weights, default_epochs, labelled_parts, validator
from axkit.neural.sgr import losses
from axkit.neural.sgr.frozen import FrozenSGR, check_alpha
from axkit.neural.sgr.network import SGRNetwork
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import class_loss, descend, run_epochs, seeded
from axkit.neural.training.state import state_arrays

MAX_BATCH = 1024  # swaps and critics cost its square
_DEFAULT_STEPS = 1000


class Weights(NamedTuple):
    """Of the losses beside the rationale's own cross-entropy."""

    environment: float
    difference: float
    shortcut: float
    sparsity: float


def fit_sgr(
    collection: GraphCollection,
    *,
    device: str | torch.device = "auto",
    seed: int = 0,
    epochs: int | None = None,
    guider_epochs: int = 2,
    encoder: str = "gin",
    hidden: int = 32,
    layers: int = 4,
    selector_layers: int = 4,
    dropout: float = 0.0,
    virtual_node: bool = False,
    cap_degree: bool = True,
    pooling: str = "sum",
    alpha: float = 0.2,
    environment_weight: float = 1.0,
    difference_weight: float = 0.1,
    shortcut_weight: float = 0.01,
    sparsity_weight: float = 1.0,
    alternate: bool = False,
    batch_size: int = 32,
    learning_rate: float = 0.01,
    decay: float = 0.0,
    select: str = "accuracy",
) -> FrozenSGR:
    """Train SGR on the training graphs, and keep the epoch that is best on the validation graphs.

    Parameters
    ----------
    epochs : by default as many as make about 1,000 steps, and from 10 to 100
    guider_epochs : how long the guider trains before it is frozen; 0 leaves it random
    encoder, pooling : "gin" or "gcn"; "sum" or "mean"
    cap_degree : treat a node of higher degree than any in training as one of that degree
    alpha : the share of a graph's nodes that the rationale should hold
    environment_weight, difference_weight, shortcut_weight, sparsity_weight : of L_e, L_diff, L_short and
        L_sp; 0 leaves a loss out
    alternate : train only the selector in every fourth epoch, and only the rest in the others
    select : what "best" means: "accuracy", "auc" or "loss"
    """
    weights = Weights(environment_weight, difference_weight, shortcut_weight, sparsity_weight)
    check_weights(weights)
    if guider_epochs < 0:
        raise InputError(f"guider_epochs must be a whole number from 0, got {guider_epochs}")
    if not 1 <= batch_size <= MAX_BATCH:
        raise InputError(f"batch_size must be from 1 to {MAX_BATCH:,}, got {batch_size}")
    check_alpha(alpha)
    device = choose_device(device, collection)
    train, validation = labelled_parts(collection)
    if epochs is None:
        epochs = default_epochs(_DEFAULT_STEPS, len(train), batch_size)
    sizes = collection.n_features, len(collection.class_names)
    shape: dict = {"encoder": encoder, "hidden": hidden, "layers": layers}
    shape |= {"virtual_node": virtual_node, "cap_degree": cap_degree, "pooling": pooling}
    with seeded(seed, device):
        network = SGRNetwork(*sizes, dropout=dropout, selector_layers=selector_layers, **shape).to(device)
        guider = FlatClassifier(*sizes, dropout=dropout, **shape).to(device)
        batches = guider.batches(collection)
        validate = validator(network, batches, validation, select)
        trainer = Trainer(network, batches, train, weights, alpha, batch_size, learning_rate, decay)
        if shortcut_weight:
            trainer.consult(guider, guider_epochs)
        run = run_epochs(
            network, lambda epoch: trainer.epoch(epoch, epochs, alternate), validate, epochs=epochs
        )
    return FrozenSGR(
        state_arrays(network),
        encoder=encoder,
        pooling=pooling,
        alpha=alpha,
        **options_for(collection),
        notes={"seed": int(seed), "epochs": run.epochs, "kept_epoch": run.kept_epoch},
    )


class Trainer:
    """The two stages of training, with what only they need: the critics and the guider's embeddings."""

    def __init__(
        self,
        network: SGRNetwork,
        batches: Batches,
        graphs: Ints,
        weights: Weights,
        alpha: float,
        batch_size: int,
        learning_rate: float,
        decay: float,
    ) -> None:
        self.network, self.batches, self.graphs, self.batch_size = network, batches, graphs, batch_size
        self.weights, self.alpha, self.learning_rate, self.decay = weights, alpha, learning_rate, decay
        width, device = network.head.in_features, batches.like.device
        self.nce_critic, self.club_critic = (losses.Critic(width).to(device) for _ in range(2))
        self.shortcuts = batches.like.new_zeros(len(batches.collection), width)
        self.optimiser = self._adam(network, self.nce_critic)
        self.club_optimiser = self._adam(self.club_critic)

    def _adam(self, *modules: torch.nn.Module) -> torch.optim.Adam:
        parameters = [parameter for module in modules for parameter in module.parameters()]
        return torch.optim.Adam(parameters, self.learning_rate, weight_decay=self.decay, fused=True)

    def consult(self, guider: FlatClassifier, epochs: int) -> None:
        """Stage one. The guider embeds each training graph once, in eval mode, so nothing can change it."""
        if epochs:
            step = guider.loss, self.graphs, self.batch_size, self._adam(guider)
            run_epochs(guider, lambda _: self.batches.train_epoch(*step), epochs=epochs, description="Guider")
        guider.eval()
        with torch.no_grad():
            for batch in self.batches.in_order(self.graphs):
                self.shortcuts[batch.graphs] = guider.embed(batch)

    def epoch(self, index: int, epochs: int, alternate: bool) -> float:
        """One epoch of stage two; the mean loss."""
        anneal(self.optimiser, index / epochs)
        if alternate:
            for module in (self.network, self.nce_critic):
                module.requires_grad_(index % 4 != 0)
            self.network.selector.requires_grad_(index % 4 == 0)
        return self.batches.train_epoch(self.loss, self.graphs, self.batch_size, self.optimiser)

    def loss(self, batch: Batch) -> Tensor:
        """The whole objective. A batch of one graph has nothing to swap with or tell apart from."""
        network, weights = self.network, self.weights
        mask, nodes = network.mask(batch), network.encoder(batch)
        rationales = batch.pool(mask * nodes, network.pooling)
        environments = batch.pool(nodes, network.pooling) - rationales
        logits = network.head(rationales)
        loss = class_loss(logits, batch.labels, batch.weighs)
        loss = loss + weights.sparsity * losses.sparsity(batch.pool(mask, "mean"), self.alpha)
        if len(batch) == 1:
            return loss
        if weights.environment or weights.difference:
            swapped = losses.swapped_logits(network.head, rationales, environments)
            targets = (each.repeat_interleave(len(batch) - 1) for each in (batch.labels, batch.weighs))
            loss = loss + weights.environment * class_loss(swapped.flatten(0, 1), *targets)
            loss = loss + weights.difference * losses.difference(logits, swapped)
        if weights.shortcut:
            shortcuts = self.shortcuts[batch.graphs]
            loss = loss + weights.shortcut * self._shortcut_loss(rationales, environments, shortcuts)
        return loss

    def _shortcut_loss(self, rationales: Tensor, environments: Tensor, shortcuts: Tensor) -> Tensor:
        """``I(h_r; h_s) - I(h_e; h_s)``. The first term's critic learns only from its own step here."""
        critic = self.club_critic.requires_grad_(True)
        descend(-losses.nce(critic(rationales.detach(), shortcuts)), self.club_optimiser)
        upper = losses.club(critic.requires_grad_(False)(rationales, shortcuts))
        return upper - losses.nce(self.nce_critic(shortcuts, environments))
