"""The training loop that every provider shares.

with seeded(seed, device):
    network = Network().to(device)
    optimiser = torch.optim.Adam(network.parameters())
    run = run_epochs(network, lambda epoch: descend(loss(), optimiser), validation_loss, epochs=200)
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from axkit.errors import InputError
from axkit.progress import progress

Score = float | tuple[float, ...]  # lower is better; later parts of a tuple break ties
_MOST_GROWTH = 1e4  # of the loss; past this a run has diverged, even if nothing overflows


class Run(NamedTuple):
    """How a training run went. Epochs count from 1."""

    epochs: int
    kept_epoch: int
    score: Score | None  # on the validation targets, at the kept epoch


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one CPU thread, so that sums do not depend on the machine's thread count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """A block that gives the same result on every CPU run, and leaves the caller's torch state as it was."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"), one_thread(), torch.enable_grad():
        torch.default_generator.manual_seed(int(seed))  # torch.manual_seed would reseed every GPU
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(int(seed))
        yield


def class_loss(logits: Tensor, labels: Tensor, weighs: Tensor) -> Tensor:
    """The mean cross-entropy, with the weights that `target_weights` gave these targets."""
    return (cross_entropy(logits, labels, reduction="none") * weighs).mean()


def descend(loss: Tensor, *optimisers: torch.optim.Optimizer) -> float:
    """Take one step down a loss with each optimiser, and return the loss."""
    for optimiser in optimisers:
        optimiser.zero_grad()
    loss.backward()
    for optimiser in optimisers:
        optimiser.step()
    return loss.item()


def run_epochs(
    network: nn.Module,
    train: Callable[[int], float],
    validate: Callable[[], Score] | None = None,
    *,
    epochs: int,
    patience: int | None = None,
    validate_every: int = 1,
    description: str = "Training",
) -> Run:
    """Train a network, and leave it in eval mode with the state of its best epoch.

    Parameters
    ----------
    train : runs the epoch of this index (from 0) in train mode, in any number of batches; returns its loss
    validate : scores the network in eval mode without gradients. Without it the last epoch is kept.
    patience : stop after this many epochs without a better score
    validate_every : validate only every so many epochs, and the last
    """
    if epochs < 1:
        raise InputError(f"epochs must be a whole number from 1, got {epochs!r}")
    best: Score | None = None
    kept, state, limit = 0, None, math.inf
    with progress(description, epochs) as advance:
        for epoch in range(1, epochs + 1):
            network.train()
            loss = train(epoch - 1)
            _check(epoch, "the loss", loss, limit=limit)
            if epoch == 1:
                limit = _MOST_GROWTH * max(abs(loss), 1)
            network.eval()
            advance(1)
            if validate is None:
                kept = epoch
                continue
            if epoch % validate_every and epoch < epochs:
                continue
            with torch.no_grad():
                score = validate()
            _check(epoch, "the validation score", *_parts(score))
            if best is None or _parts(score) < _parts(best):
                best, kept = score, epoch
                state = {name: value.clone() for name, value in network.state_dict().items()}
            elif patience is not None and epoch - kept >= patience:
                break
    if state is not None:
        network.load_state_dict(state)
    sizes = (value.abs().max().item() for value in network.state_dict().values() if value.numel())
    _check(kept, "a weight", *sizes)
    return Run(epoch, kept, best)


def _parts(score: Score) -> tuple[float, ...]:
    return score if isinstance(score, tuple) else (score,)


def _check(epoch: int, what: str, *values: float, limit: float = math.inf) -> None:
    for value in values:
        if not abs(value) < limit:
            raise InputError(
                f"the run diverged: {what} is {value:.3g} in epoch {epoch}; lower the learning rate"
            )
