"""The two-layer graph attention network (Veličković et al., ICLR 2018)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.data.propagation import propagation_matrix
from axkit.models.head import Gates
from axkit.models.network_model import NetworkModel
from axkit.neural.frozen import EncoderModel
from axkit.neural.nodes.backbone import Backbone, senders, zeros
from axkit.neural.training.loop import one_thread
from axkit.neural.training.matrices import dropout, on_device
from axkit.neural.training.state import state_arrays
from axsolve.network.aggregation import Attention
from axsolve.network.network import Network
from axsolve.network.operations import Input, Operation, activation, add, affine
from axsolve.network.propagation import Propagation, entry_rows
from axsolve.network.rewriting import weights_first

_SLOPE = 0.2  # of both the leaky ReLU and the ELU
_NEIGHBOURS = Propagation(loops="replace", normalize=False)  # attention ignores the weights of edges


class Edges(NamedTuple):
    """One layer's edges, sorted by receiver."""

    sender: Tensor  # as a row of the layer's input
    own: Tensor  # the receiver, likewise
    receiver: Tensor  # as a row of the layer's output
    n_receivers: int

    @classmethod
    def into(cls, nodes: Ints, operator: sparse.csr_array, device: torch.device) -> "tuple[Edges, Ints]":
        """The edges into some nodes, and the node of each row of the input."""
        rows, field = senders(operator, nodes)
        receiver = entry_rows(rows)
        parts = rows.indices, np.searchsorted(field, nodes)[receiver], receiver
        tensors = (torch.tensor(part, dtype=torch.int64, device=device) for part in parts)
        return cls._make([*tensors, len(nodes)]), field

    def total(self, values: Tensor) -> Tensor:
        """The sum over each receiver's edges."""
        return values.new_zeros(self.n_receivers, *values.shape[1:]).index_add_(0, self.receiver, values)

    def messages(self, mapped: Tensor, attention: Tensor, rate: float) -> Tensor:
        """Edges x units: each sender's row times the attention that each head pays to it."""
        mapped = mapped.view(len(mapped), *attention.shape[1:])
        scores = mapped.flatten(1) @ torch.cat([torch.block_diag(*side[:, :, None]) for side in attention], 1)
        sent, received = scores.chunk(2, dim=1)
        scores = leaky_relu(sent.index_select(0, self.sender) + received.index_select(0, self.own), _SLOPE)
        top = scores.new_full((self.n_receivers, scores.shape[1]), -torch.inf)
        top.scatter_reduce_(0, self.receiver[:, None].expand_as(scores), scores.detach(), "amax")
        shares = (scores - top.index_select(0, self.receiver)).exp()
        shares = dropout(shares / self.total(shares).index_select(0, self.receiver), rate)
        return (mapped.index_select(0, self.sender) * shares[:, :, None]).flatten(1)


class GATNetwork(Backbone):
    """Several heads of `hidden` units each, an ELU, then one head. Dropout also falls on attention.

    A stored `FrozenGAT` that absorbed the centres of its features adds a `shift` to ``X weights``.
    """

    shift: Tensor | None

    def __init__(
        self, n_features: int, n_classes: int, *, heads: int = 8, hidden: int = 8, dropout: float = 0.6
    ) -> None:
        super().__init__(heads * hidden, n_classes)
        self.rate = dropout
        self.register_buffer("shift", None)
        self.weights, self.hidden_bias = zeros(n_features, heads * hidden), zeros(heads * hidden)
        self.attention, self.last_attention = zeros(2, heads, hidden), zeros(2, 1, n_classes)

    def last_parameters(self) -> list[nn.Parameter]:
        return [self.prototypes]

    def inputs(self, graph: Graph, nodes: Ints) -> Any:
        operator = propagation_matrix(graph, _NEIGHBOURS)
        second, middle = Edges.into(nodes, operator, self.bias.device)
        first, field = Edges.into(middle, operator, self.bias.device)
        return on_device(graph.features[field], self.bias), first, second

    def last_messages(self, inputs: Any) -> Tensor:
        """What each edge of the last layer adds to its receiver's logits."""
        (features, first, second), rate = inputs, self.rate * self.training
        mapped = features.times(self.weights, rate)
        mapped = (mapped if self.shift is None else mapped + self.shift) / self.unit
        hidden = elu(first.total(first.messages(mapped, self.attention, rate)) + self.hidden_bias, _SLOPE)
        return second.messages(dropout(hidden, rate) @ self.prototypes, self.last_attention, rate)

    def forward(self, inputs: Any) -> Tensor:
        return inputs[-1].total(self.last_messages(inputs)) + self.bias

    def frozen(self, **options: Any) -> NetworkModel:
        state = state_arrays(self)
        mapped = affine(Input((), len(state["weights"])), state["weights"] / state["unit"])
        hidden = activation(_attended(mapped, state["attention"], state["hidden_bias"]), "elu", _SLOPE)
        logits = _attended(affine(hidden, state["prototypes"]), state["last_attention"], state["bias"])
        return NetworkModel(weights_first(Network(logits)), **options)


def _attended(mapped: Operation, attention: Floats, bias: Floats) -> Operation:
    sending, receiving = (affine(mapped, block_diag(*side).T) for side in attention)
    mix = np.ones((sending.width, 1))
    return add([Attention((mapped, sending, receiving), _NEIGHBOURS, "ignored", mix, _SLOPE)], 1.0, bias)


class FrozenGAT(EncoderModel[GATNetwork]):
    """What a model file of kind "gat" holds: a GAT at head scope, run in float64.

    Its gates are the messages of a node's neighbours, itself included.
    """

    kind, title = "gat", "GAT"
    hops = 2
    gate_noun = "messages"
    held_fixed = "Embeddings and attention"

    def __init__(self, state: Mapping[str, Any], **options: Any) -> None:
        n_features, n_classes = len(state["weights"]), len(state["bias"])
        _, heads, hidden = np.shape(state["attention"])

        def network() -> GATNetwork:
            built = GATNetwork(n_features, n_classes, heads=heads, hidden=hidden)
            built.shift = torch.zeros(heads * hidden) if "shift" in state else None
            return built

        self._restore(network, state)
        options["propagation"] = _NEIGHBOURS
        super().__init__(n_features, n_classes, **options)

    def gates(self, bound: Graph) -> Gates:
        with one_thread():
            inputs = self._network.inputs(bound, bound.targets())
            terms = self._network.last_messages(inputs).numpy()
        edges = inputs[-1]
        ends = np.searchsorted(edges.receiver.numpy(), np.arange(bound.n_nodes + 1))
        return Gates(ends, edges.sender.numpy(), terms, self._network.last_layer()[1])
