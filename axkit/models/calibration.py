"""The hook by which a model's probabilities may differ from the softmax of its logits."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from axkit.arrays import Floats, Frozen, Ints


class Adjusted(NamedTuple):
    logits: Floats
    guarded: Ints  # the targets left as they were, to keep their class


class Calibration(Frozen, ABC):
    """A map from logits to logits that changes no class."""

    @property
    @abstractmethod
    def n_classes(self) -> int: ...

    @abstractmethod
    def adjust(self, logits: Floats, classes: Ints, data: Any) -> Adjusted:
        """What it makes of a model's logits and classes on these data."""

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """What a model file keeps of it."""

    def figures(self, notes: dict[str, Any]) -> dict[str, Any]:
        """What it adds to `Model.figures`, given the model's notes."""
        return {}
