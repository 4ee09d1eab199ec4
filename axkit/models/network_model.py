"""The frozen model of any network."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np

from axkit.arrays import Floats, Ints, frozen_floats
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.models.scaling import Scaling
from axsolve.network.aggregation import Gathering
from axsolve.network.network import Network
from axsolve.network.operations import Affine, Filter, Operation
from axsolve.network.propagation import DegreeError, Propagation

MAX_DEPTH = 1000  # hops


class NetworkModel(Model):
    """Any depth, aggregation and activation. It stands for the real-valued function of its network.

    Rules and pictures follow its `propagation`; each operation has its own. For `options` see `Model`.
    """

    kind, title, scope = "network", "Network", "input"
    network: Network

    def __init__(self, network: Network, *, n_features: int | None = None, **options: Any) -> None:
        if bool(network.head) != (self.noun == "graph"):
            raise InputError("a network must pool if it classifies graphs, and only then")
        self.network = _restored(*network.stored())  # a read-only copy
        self.hops = self.network.hops
        options.setdefault("propagation", _leading_propagation(self.network))
        super().__init__(n_features or network.input.width, network.output.width, **options)

    def arrays(self) -> dict[str, Any]:
        return self.network.stored()[1]

    def options(self) -> dict[str, Any]:
        return super().options() | {"operations": self.network.stored()[0]}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        return cls(_restored(options.pop("operations"), arrays), **options)

    def classify(self, bound: Graph) -> tuple[Floats, Ints]:
        """The argmax is that of the float64 logits. No proof decides a tie that close."""
        if self.network.input.normalized and bound.features.data.min(initial=0) < 0:
            raise InputError("the model normalises its features, so none may be negative", bound.name)
        try:
            logits = self.network.forward(bound.adjacency, bound.features)
        except DegreeError as error:
            raise InputError(f"node {bound.ids[error.node]!r} {error.cause}", bound.name) from None
        return logits, logits.argmax(axis=1)

    def absorbing(self, scaling: Scaling) -> Self:
        arrays = self.arrays()  # only affine operations read the features of what axkit trains
        for number, operation in enumerate(self.network.operations):
            if isinstance(operation, Affine) and self.network.input in operation.sources:
                weights, shift = scaling.affine(operation.weights)
                arrays |= {f"{number}.weights": weights, f"{number}.bias": operation.bias + shift}
        return self.from_arrays(arrays, **self.options())


def _leading_propagation(network: Network) -> Propagation:
    """That of the first normalised filter; or else plain neighbourhoods, in the network's direction."""
    own = [
        each.propagation for each in network.operations if isinstance(each, Filter | Gathering) and each.hops
    ]
    usual = Propagation(loops="replace", normalize=False, reverse=any(each.reverse for each in own[:1]))
    return next((each for each in own if each.normalize), usual)


def _restored(records: Sequence[Mapping[str, Any]], arrays: Mapping[str, Any]) -> Network:
    """A network that kernels can trust, as they check no index."""
    numbers = {name: frozen_floats(values, "the network's numbers") for name, values in arrays.items()}
    if not min((values.size for values in numbers.values()), default=0):
        raise InputError("the network has an empty array, or none")
    for position, record in enumerate(records):
        if not all(0 <= source < position for source in record["sources"]):
            raise InputError(f"operation {position} of the network reads one that does not precede it")
    network = Network.restored(records, numbers)
    if not all(map(_well_typed, network.operations)):
        raise InputError("an operation of the network has a setting of the wrong type")
    if network.hops > MAX_DEPTH:
        raise InputError(f"the network has {network.hops:,} hops, and the limit is {MAX_DEPTH:,}")
    return network


def _well_typed(record: Operation | Propagation) -> bool:
    """Whether each field holds what it declares. A field of names is checked where those are known."""

    def holds(declared: Any, value: Any) -> bool:
        if declared is float:
            return isinstance(value, int | float) and abs(value) < 1e100
        if declared is Propagation:
            return _well_typed(value)
        if declared in (int, bool):
            return type(value) is declared
        return isinstance(value, np.ndarray if declared == Floats else str | tuple)

    return all(holds(field.type, getattr(record, field.name)) for field in fields(record))
