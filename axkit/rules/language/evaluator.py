"""Computing quantities on data, and keeping what they share."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.propagation import Propagator, propagation_matrix
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.rules.language.header import Header
from axkit.rules.language.rounding import with_decimals

SIDES = ("neighbours", "senders", "receivers")
_SHARED = ("columns", "by_column", "matrix")  # what does not depend on the targets


class Evaluator:
    """Some targets of a data set that meets a contract, and the quantities computed for them so far."""

    def __init__(self, header: Header, data: Any, targets: Any = None, model: Model | None = None) -> None:
        self.header = header
        self.data = data  # as `Header.admit` gives them
        self.targets: Ints = self.data.targets(targets)
        self.model = model
        self._values: dict[Any, Floats] = {}
        self._partial: dict[Any, tuple[int, Floats]] = {}  # counts, each with how far it is exact

    def values(self, quantities: Iterable[Any]) -> dict[Any, Floats]:
        """The value of each `Quantity` at each target. Those of one type are computed together."""
        wanted = dict.fromkeys(quantities)
        missing = [quantity for quantity in wanted if quantity not in self._values]
        for kind in dict.fromkeys(type(quantity) for quantity in missing):
            group = [quantity for quantity in missing if type(quantity) is kind]
            self._values.update(zip(group, kind.evaluate(group, self).T, strict=True))
        return {quantity: self._values[quantity] for quantity in wanted}

    def up_to(self, enough: Mapping[Any, int]) -> dict[Any, Floats]:
        """The value of each `Count`, where inf stands for its number or more."""
        if missing := {one: most for one, most in enough.items() if self._partial.get(one, (0,))[0] < most}:
            found = next(iter(missing)).up_to(missing, self)
            self._partial |= {count: (most, found[count]) for count, most in missing.items()}
        return {count: self._partial[count][1] for count in enough}

    def at(self, targets: Ints) -> "Evaluator":
        """The same data at other targets."""
        other = Evaluator(self.header, self.data, targets, self.model)
        other.__dict__.update({name: self.__dict__[name] for name in _SHARED if name in self.__dict__})
        return other

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column of each feature."""
        return {name: column for column, name in enumerate(self.data.feature_names)}

    @cached_property
    def by_column(self) -> sparse.csc_array:
        """The features, quick to slice by column."""
        return self.data.features.tocsc()

    def having(self, feature: str) -> NDArray[np.bool_]:
        """The nodes at which a feature is not 0."""
        return self.by_column[:, [self.columns[feature]]].toarray()[:, 0] != 0

    def links(self, over: str, by_weight: bool, *, mean: bool) -> sparse.csr_array:
        """Row t: how much each other node counts in a sum or mean over one of t's SIDES."""
        sent = with_decimals(self.data.adjacency)
        both = sent + sent.T if self.header.directed else sent
        links = {"senders": sent.T, "receivers": sent, "neighbours": both}[over]
        links = sparse.csr_array(links - sparse.diags_array(links.diagonal()))
        links.eliminate_zeros()
        if not by_weight:
            links.data[:] = 1
        if mean:
            links.data /= np.repeat(abs(links).sum(axis=1), np.diff(links.indptr))
        return links

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The propagation matrix S."""
        weights = with_decimals(self.data.adjacency)
        same = np.array_equal(weights.data, self.data.adjacency.data)
        graph = self.data if same else self.data.replace(adjacency=weights)
        return propagation_matrix(graph, self.header.propagation)

    @cached_property
    def propagate(self) -> Propagator:
        return Propagator(self.matrix, self.header.hop_weights, self.targets)

    @cached_property
    def propagate_sizes(self) -> Propagator:
        """Like `propagate`, with nothing cancelling."""
        if min(self.matrix.data.min(initial=0), *self.header.hop_weights) >= 0:
            return self.propagate
        return Propagator(abs(self.matrix), list(map(abs, self.header.hop_weights)), self.targets)

    def own_model(self) -> Model:
        """The model whose explanations the rules speak of."""
        if self.model is None:
            raise InputError(
                "axsgc rules speak of the model's explanations, so they need the model (--model); "
                "grounded and scorecard rules run without it"
            )
        if self.header.model not in (None, self.model.fingerprint):
            raise InputError(
                f"the rules speak of the explanations of model {self.header.model!r}, "
                f"but this is model {self.model.fingerprint!r}"
            )
        return self.model
