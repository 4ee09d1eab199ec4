"""What the networks that SCAR calibrates have in common, and how one is trained."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model, options_for
from axkit.models.performance import target_weights
from axkit.models.sgc import labelled_parts
from axkit.neural.training.loop import class_loss, descend, run_epochs, seeded
from axkit.neural.training.state import state_arrays

VALIDATE_EVERY = 5
_MOST_LENGTHS = 6


class Backbone(nn.Module, ABC):
    """A node classifier that ends in ``logits = h @ prototypes + bias``, with h after the last aggregation.

    It divides its features by `unit`, which freezing folds into the first weights.
    """

    unit: Tensor

    def __init__(self, n_units: int, n_classes: int) -> None:
        super().__init__()
        self.prototypes, self.bias = zeros(n_units, n_classes), zeros(n_classes)
        self.register_buffer("unit", torch.ones(()))

    @abstractmethod
    def inputs(self, graph: Graph, nodes: Ints) -> Any:
        """What `forward` needs to give the logits of these nodes: their receptive field and no more."""

    @abstractmethod
    def frozen(self, **options: Any) -> Model:
        """The same function, as plain arrays."""

    def last_parameters(self) -> list[nn.Parameter]:
        """Those that get the last layer's weight decay."""
        return [self.prototypes, self.bias]

    def last_layer(self) -> tuple[Floats, Floats]:
        state = state_arrays(self)
        return state["prototypes"], state["bias"]

    def initialise(self, graph: Graph) -> None:
        """Glorot's weights, zero biases, and a unit in which the mean row of features sums to 1.

        That stands in for normalising each row, which no linear model can do. Dense rows would shrink to
        nothing, so the unit is at most a few typical row lengths.
        """
        values = graph.features.data
        total, length = np.abs(values).sum() / graph.n_nodes, np.sqrt(np.sum(values**2) / graph.n_nodes)
        self.unit.fill_(torch.tensor(min(total, _MOST_LENGTHS * length) or 1.0))
        for parameter in self.parameters():
            (nn.init.xavier_uniform_ if parameter.dim() > 1 else nn.init.zeros_)(parameter)


def zeros(*shape: int) -> nn.Parameter:
    """A parameter that draws no random numbers when it is made."""
    return nn.Parameter(torch.zeros(shape))


def senders(operator: sparse.csr_array, nodes: Ints) -> tuple[sparse.csr_array, Ints]:
    """Some rows of S without their empty columns, and the node of each column that is left."""
    rows = operator[nodes]
    kept, columns = np.unique(rows.indices, return_inverse=True)
    return sparse.csr_array((rows.data, columns, rows.indptr), (len(nodes), len(kept))), kept


class Trainer:
    """Trains one network on one graph, afresh for each weight decay of the last layer."""

    def __init__(
        self,
        network: Backbone,
        graph: Graph,
        *,
        device: torch.device,
        seed: int,
        epochs: int = 1000,
        patience: int = 200,
        learning_rate: float = 0.02,
        decay: float = 5e-4,
    ) -> None:
        self.network, self.graph, self.device, self.seed = network.to(device), graph, device, seed
        self.epochs, self.patience, self.learning_rate, self.decay = epochs, patience, learning_rate, decay
        self.train, self.validation = labelled_parts(graph, seed)
        if not len(self.validation):
            raise InputError("training needs a labelled validation node, or more training nodes", graph.name)
        labels = np.asarray(graph.labels)
        weighs = target_weights(labels, self.train, self.validation)
        self._parts = [
            (
                network.inputs(graph, nodes),
                torch.tensor(labels[nodes], device=device),
                network.bias.new_tensor(weighs[nodes]),
            )
            for nodes in (self.train, self.validation)
        ]

    def fit(self, last_decay: float) -> Model:
        """The model at the epoch of lowest validation NLL. The network is left in that state."""
        network, last = self.network, self.network.last_parameters()
        earlier = [parameter for parameter in network.parameters() if not any(parameter is p for p in last)]

        def loss(part: int) -> Tensor:
            inputs, labels, weighs = self._parts[part]
            return class_loss(network(inputs), labels, weighs)

        with seeded(self.seed, self.device):
            network.initialise(self.graph)
            groups: list[dict[str, Any]] = [{"params": last, "weight_decay": last_decay}, {"params": earlier}]
            optimiser = torch.optim.Adam(groups, self.learning_rate, weight_decay=self.decay, fused=True)
            run = run_epochs(
                network,
                lambda epoch: descend(loss(0), optimiser),
                lambda: loss(1).item(),
                epochs=self.epochs,
                patience=self.patience,
                validate_every=VALIDATE_EVERY,
                description=f"Training, last-layer decay {last_decay:g}",
            )
        facts = run._asdict() | {"last_decay": last_decay, "seed": int(self.seed), "device": self.device.type}
        return network.frozen(**options_for(self.graph), notes={"training": facts})
