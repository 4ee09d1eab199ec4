"""Training the GPR-GNN that Matcha adapts."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.models.base import options_for
from axkit.models.performance import target_weights
from axkit.models.sgc import labelled_parts
from axkit.neural.matcha.frozen import GPR, NORM_EPSILON, AffineGPR, Parts, ReluGPR
from axkit.neural.nodes.backbone import VALIDATE_EVERY
from axkit.neural.training.loop import class_loss, descend, run_epochs, seeded
from axkit.neural.training.matrices import SparseMatrix, dropout, on_device
from axkit.neural.training.state import state_arrays


def propagate(operator: SparseMatrix, hop_weights: Tensor, values: Tensor) -> Tensor:
    """``sum_k hop_weights[k] S^k values``."""
    return torch.tensordot(hop_weights, powers(operator, values, len(hop_weights) - 1), 1)


def powers(operator: SparseMatrix, values: Tensor, hops: int) -> Tensor:
    """``S^k values`` for k = 0..hops, stacked."""
    found = [values]
    for _ in range(hops):
        found.append(operator.times(found[-1]))
    return torch.stack(found)


class GPRNetwork(nn.Module):
    """See `Parts`. Dropout falls once on the features and twice on H."""

    def __init__(
        self, n_features: int, n_classes: int, hidden: int, hops: int, relu: bool, rate: float
    ) -> None:
        super().__init__()
        self.first = nn.Linear(n_features, hidden)
        self.norm = nn.BatchNorm1d(hidden, NORM_EPSILON)
        self.hop_weights = nn.Parameter(torch.eye(hops + 1)[0].clone())
        self.classifier = nn.Linear(hidden, n_classes, bias=False)
        self.relu, self.rate = relu, rate

    def inputs(self, graph: Graph) -> Any:
        like = self.hop_weights
        return on_device(graph.features, like), SparseMatrix(propagation_matrix(graph), like)

    def forward(self, inputs: Any) -> Tensor:
        (features, operator), rate = inputs, self.rate * self.training
        hidden = self.norm(features.times(self.first.weight.T.contiguous(), rate) + self.first.bias)
        hidden = dropout(hidden.relu() if self.relu else hidden, 1 - (1 - rate) ** 2)
        return propagate(operator, self.hop_weights, self.classifier(hidden))  # classes are fewer than units

    def frozen(self, **options: Any) -> GPR:
        state = state_arrays(self)
        norm = (state[f"norm.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        parts = Parts._make(
            [
                state["first.weight"].T,
                state["first.bias"],
                *norm,
                state["hop_weights"],
                state["classifier.weight"].T,
            ]
        )
        return (ReluGPR if self.relu else AffineGPR).fold(parts, parts, **options)


def fit_gpr(
    graph: Graph,
    *,
    device: torch.device,
    seed: int,
    epochs: int = 500,
    patience: int = 100,
    relu: bool = False,
    hops: int = 9,
    hidden: int = 32,
    dropout: float = 0.5,
    learning_rate: float = 0.01,
    decay: float = 5e-4,
) -> GPR:
    """The GPR-GNN of lowest validation NLL, or of the last epoch if the split has no validation nodes."""
    train, validation = labelled_parts(graph, seed)
    labels = np.asarray(graph.labels)
    validated = np.any(labels[graph.split.validation] >= 0)
    parts = (train, validation) if validated else (np.union1d(train, validation),)
    weighs = target_weights(labels, *parts).astype(np.float32)
    targets = [
        [torch.tensor(values, device=device) for values in (nodes, labels[nodes], weighs[nodes])]
        for nodes in parts
    ]
    with seeded(seed, device):
        network = GPRNetwork(graph.n_features, len(graph.class_names), hidden, hops, relu, dropout).to(device)
        inputs = network.inputs(graph)
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, weight_decay=decay, fused=True)

        def loss(nodes: Tensor, classes: Tensor, weighs: Tensor) -> Tensor:
            return class_loss(network(inputs).index_select(0, nodes), classes, weighs)

        run = run_epochs(
            network,
            lambda epoch: descend(loss(*targets[0]), optimiser),
            (lambda: loss(*targets[1]).item()) if validated else None,
            epochs=epochs,
            patience=patience,
            validate_every=VALIDATE_EVERY,
        )
    facts = run._asdict() | {"seed": int(seed), "device": device.type}
    return network.frozen(**options_for(graph), notes={"training": facts})
