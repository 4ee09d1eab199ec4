"""Matcha's loss, its base methods, and the descent on the hop weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.neural.matcha.fitting import powers, propagate
from axkit.neural.matcha.frozen import GPR, NORM_EPSILON
from axkit.neural.training.devices import choose_device
from axkit.neural.training.loop import descend, run_epochs, seeded
from axkit.neural.training.matrices import SparseMatrix
from axkit.neural.training.state import state_arrays

_T3A_SUPPORTS = 2000
_TENT_STEPS, _TENT_RATE = 10, 0.1


def pic_loss(embeddings: Tensor, soft: Tensor) -> Tensor:
    """The share of the embeddings' variance that lies within the softly predicted classes, from 0 to 1."""
    centred = embeddings - embeddings.mean(0)
    sizes, total = soft.sum(0), centred.square().sum()
    centroids = soft.T @ centred / torch.where(sizes > 1e-12, sizes, 1)[:, None]
    return 1 - sizes @ centroids.square().sum(1) / torch.where(total > 0, total, 1)


def entropy(logits: Tensor) -> Tensor:
    return -(logits.softmax(1) * logits.log_softmax(1)).sum(1)


def templates(embeddings: Tensor, classifier: Tensor, most: int = _T3A_SUPPORTS) -> Tensor:
    """T3A's classifier (Iwasawa and Matsuo, 2021): the mean direction of each class's surest members."""
    pool = torch.cat([classifier.T, embeddings])
    logits = pool @ classifier
    order = entropy(logits).argsort(stable=True)
    classes = logits.argmax(1)[order]
    supports = (pool.index_select(0, order[classes == c][:most]) for c in range(logits.shape[1]))
    return normalize(torch.stack([normalize(rows, dim=1).sum(0) for rows in supports], 1), dim=0)


class Outcome(NamedTuple):
    """What a base method makes of the current model."""

    logits: Tensor
    changes: dict[str, Tensor]  # the parts that it would replace


class Adapter(torch.nn.Module):
    """A GPR-GNN in eval mode on one graph, with only its hop weights free. It holds no labels."""

    def __init__(self, model: GPR, graph: Graph, base: str, device: torch.device) -> None:
        super().__init__()
        bound, source = model.bind(graph), model.source
        self.model = model
        self.base: Callable[[Tensor], Outcome] = getattr(self, f"_{base}")
        self.hop_weights = torch.nn.Parameter(
            torch.tensor(source.hop_weights, dtype=torch.float32, device=device)
        )
        tensor = self.hop_weights.new_tensor
        self.operator = SparseMatrix(propagation_matrix(bound, model.propagation), self.hop_weights)
        self.mapped = tensor(bound.features @ source.weights + source.bias)
        self.classifier, self.scale, self.shift = map(tensor, (source.classifier, source.scale, source.shift))
        standard = _standardised(self.mapped, tensor(source.mean), tensor(source.variance))
        self.powers = powers(self.operator, self._hidden(standard, self.scale, self.shift), model.hops)

    def embeddings(self) -> Tensor:
        return torch.tensordot(self.hop_weights, self.powers, 1)

    def loss(self) -> Tensor:
        """The PIC loss, given what the base method predicts from a fresh copy of the current model."""
        embeddings = self.embeddings()
        return pic_loss(embeddings, self.base(embeddings.detach()).logits.softmax(1))

    def outcome(self) -> Outcome:
        return self.base(self.embeddings().detach())

    def _hidden(self, standard: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        hidden = torch.addcmul(shift, standard, scale)
        return hidden.relu() if self.model.relu else hidden

    def _erm(self, embeddings: Tensor) -> Outcome:
        return Outcome(embeddings @ self.classifier, {})

    def _t3a(self, embeddings: Tensor) -> Outcome:
        classifier = templates(embeddings, self.classifier)
        return Outcome(embeddings @ classifier, {"classifier": classifier})

    def _tent(self, embeddings: Tensor) -> Outcome:
        """Tent (Wang et al., 2021): the target's statistics, and a scale and shift that lower the entropy."""
        variance, mean = torch.var_mean(self.mapped, 0, correction=0)
        standard = _standardised(self.mapped, mean, variance)
        scale, shift = self.scale.clone().requires_grad_(), self.shift.clone().requires_grad_()
        optimiser = torch.optim.SGD([scale, shift], _TENT_RATE)

        def logits() -> Tensor:
            hidden = self._hidden(standard, scale, shift)
            return propagate(self.operator, self.hop_weights.detach(), hidden @ self.classifier)

        for _ in range(_TENT_STEPS):
            descend(entropy(logits()).mean(), optimiser)
        changes = {"mean": mean, "variance": variance, "scale": scale.detach(), "shift": shift.detach()}
        return Outcome(logits().detach(), changes)

    def frozen(self) -> GPR:
        """The model with its present hop weights and the base method's changes folded in."""
        changes = {name: value.double().cpu().numpy() for name, value in self.outcome().changes.items()}
        if not all(np.isfinite(value).all() for value in changes.values()):
            raise InputError("the run diverged: the base method overflowed; scale the features down")
        parts = self.model.source._replace(**changes, **state_arrays(self))
        return self.model.fold(parts, self.model.source, **self.model.options())


def _standardised(values: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
    return (values - mean) / (variance + NORM_EPSILON).sqrt()


def descended(
    model: GPR, graph: Graph, base: str, steps: int, rate: float, device: str
) -> tuple[GPR, float, float]:
    """The model after plain gradient steps, with the loss before and after them."""
    chosen = choose_device(device, graph)
    with seeded(0, chosen):
        adapter = Adapter(model, graph, base, chosen)
        optimiser, first_loss = torch.optim.SGD(adapter.parameters(), rate), adapter.loss().item()
        if steps:
            run_epochs(
                adapter, lambda step: descend(adapter.loss(), optimiser), epochs=steps, description="Adapting"
            )
        return adapter.frozen(), first_loss, adapter.loss().item()
