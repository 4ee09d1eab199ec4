"""SCAR's node-level calibration (Huang et al., arXiv 2505.11335), as a map from logits to logits.

With a last layer ``z = W'h + b``, moving h a share g of the way to the predicted class's weight vector w_p
turns the logits into ``(1 - g) z + g (W'w_p + b)``. So no hidden vector, and no torch, is needed.
"""

from typing import Any, Self

import numpy as np

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.calibration import Adjusted, Calibration

TRAINING, NEAR, FAR = range(3)


def node_groups(graph: Graph, train: Ints | None = None) -> Ints:
    """TRAINING, NEAR (gets a message from a training node) or FAR, for each node.

    The training nodes are those of the split by default. A graph with no labels and no split has none.
    """
    if train is None:
        labelled = graph.labels is not None and np.any(graph.labels >= 0)
        train = graph.split.train if labelled or graph.given_split is not None else np.zeros(0, int)
    groups = np.full(graph.n_nodes, FAR)
    groups[graph.adjacency[train].nonzero()[1]] = NEAR
    groups[train] = TRAINING
    return groups


class PrototypePull(Calibration):
    """A pull of each node towards the prototype of its predicted class, or a temperature, or both.

    Parameters
    ----------
    prototype_logits : classes x classes; row p holds the logits of prototype p
    alpha, beta : the pull on NEAR and on FAR nodes. Training nodes are not pulled.
    temperature : divides the logits of every node
    """

    def __init__(self, prototype_logits: Any, alpha: float, beta: float, temperature: float = 1.0) -> None:
        self.prototype_logits = frozen_floats(prototype_logits, "the logits of the prototypes")
        if self.prototype_logits.shape != (len(self.prototype_logits),) * 2:
            raise InputError(f"expected classes x classes logits, got shape {self.prototype_logits.shape}")
        if not 0 <= alpha <= beta < 1:
            raise InputError(f"expected 0 <= alpha <= beta < 1, got {alpha} and {beta}")
        if not 1e-6 <= temperature <= 1e6:
            raise InputError(f"expected a temperature from 1e-6 to 1e6, got {temperature}")
        self.alpha, self.beta, self.temperature = float(alpha), float(beta), float(temperature)

    @classmethod
    def of_temperature(cls, n_classes: int, temperature: float) -> Self:
        """Temperature scaling alone."""
        return cls(np.zeros((n_classes, n_classes)), 0, 0, temperature)

    @classmethod
    def of_layer(cls, weights: Floats, bias: Floats, alpha: float, beta: float) -> Self:
        """The calibration of a last layer whose weights are units x classes."""
        return cls(np.einsum("up,uc->pc", weights, weights) + bias, alpha, beta)

    @property
    def n_classes(self) -> int:
        return len(self.prototype_logits)

    @property
    def prototype_margins(self) -> Floats:
        """By how much prototype p prefers its own class to class c. The signs are exact."""
        return np.diag(self.prototype_logits)[:, None] - self.prototype_logits

    @property
    def keeps_labels(self) -> bool:
        """Whether it is proved that no input needs the guard.

        A margin m becomes ``(1 - g) m + g D`` with g < 1, so it cannot lose its sign unless D is negative.
        """
        return self.beta == 0 or bool(np.all(self.prototype_margins >= 0))

    def adjust(self, logits: Floats, classes: Ints, data: Graph) -> Adjusted:
        return self.apply(logits, classes, node_groups(data))

    def apply(self, logits: Floats, classes: Ints, groups: Ints) -> Adjusted:
        """The calibrated logits, and the nodes that the guard left as they were to keep their class."""
        pull = np.array([0, self.alpha, self.beta])[groups, None]
        pulled = (1 - pull) * logits + pull * self.prototype_logits[classes]
        guarded = np.flatnonzero((pulled.argmax(axis=1) != classes) & (pull[:, 0] > 0))
        pulled[guarded] = logits[guarded]
        return Adjusted(pulled / self.temperature, guarded)

    def as_json(self) -> dict[str, Any]:
        """The constructor's arguments. JSON keeps every bit of a float."""
        return vars(self) | {"prototype_logits": self.prototype_logits.tolist()}

    def figures(self, notes: dict[str, Any]) -> dict[str, Any]:
        from axkit.neural.scar.pictures import scar_diagram  # needs Matplotlib

        return {"Reliability": scar_diagram(notes["scar"])} if "scar" in notes else {}

    def __repr__(self) -> str:
        labels = "proved to keep every label" if self.keeps_labels else "labels kept by the guard"
        temperature = f", temperature {self.temperature:.2g}" * (self.temperature != 1)
        return f"<Calibration: alpha {self.alpha:.2g}, beta {self.beta:.2g}{temperature}, {labels}>"
