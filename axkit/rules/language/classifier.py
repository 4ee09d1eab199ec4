"""Rules as plain data that classify: what a DNF and a scorecard share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Ints
from axkit.data.dataset import LIST_AS_ZERO
from axkit.errors import InputError, guess
from axkit.files import PathLike
from axkit.models.base import Model, checked_model
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Quantity
from axkit.text import quoted


@dataclass(frozen=True, eq=False)
class Classifier(ABC):
    """Rules that classify the targets of a data set, in the order of their file."""

    header: Header
    rules: Sequence[Any]  # each a `Rule`, or each a `Card`
    source: PathLike | None = None  # the file, for messages
    ordered: bool = False  # a first-match list

    @abstractmethod
    def fired(self, evaluator: Evaluator) -> NDArray[np.bool_]:
        """Rules x targets: which rules fire. The first that does gives the class."""

    @abstractmethod
    def reasons(self, evaluator: Evaluator) -> list[str]:
        """For each target, why it gets its class, with the values that decided."""

    @abstractmethod
    def shortened(self, evaluator: Evaluator) -> Sequence[Self]:
        """Ever longer parts of these rules, which keep what matters most on these targets."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The size in words."""

    @property
    def origin(self) -> str:
        """A sentence on what the rules stand for, unless they imitate an axkit model on the data."""
        if self.header.kind == "axsgc" and self.header.fitted:
            unit = "whole feature" if self.header.by_feature else "(node, feature) pair"
            return f"Fitted to the explanations, by {unit}, of {self.header.fitted}."
        words = self.header.imitates or ""
        return words and f"Fitted to imitate {words if words.isprintable() else quoted(words)}."

    @property
    def size(self) -> int:
        """The number of conditions, or of terms in a scorecard."""
        return sum(rule.size for rule in self.rules)

    @property
    def terms(self) -> int:
        """The number of features and facts that the rules name, each time that they do."""
        return sum(quantity.size for rule in self.rules for quantity in rule.quantities)

    @cached_property
    def quantities(self) -> dict[Quantity, int]:
        """The distinct quantities, numbered in order of use."""
        used = dict.fromkeys(quantity for rule in self.rules for quantity in rule.quantities)
        return {quantity: number for number, quantity in enumerate(used)}

    def evaluator(self, graph: Any, model: Model | None = None, nodes: Any = None) -> Evaluator:
        """The data as the rules read them, once they meet the contract and have every feature."""
        model = None if model is None else checked_model(model)
        evaluator = Evaluator(self.header, self.header.admit(graph), nodes, model)
        for rule in self.rules:
            for name in (name for quantity in rule.quantities for name in quantity.features):
                if name not in evaluator.columns:
                    hint = guess(name, evaluator.data.feature_names) or f"; {LIST_AS_ZERO}"
                    cause = f"unknown feature {name!r}: {evaluator.data.name} has none of that name{hint}"
                    raise InputError(cause, self.source, rule.line)
        return evaluator

    def deciding(self, evaluator: Evaluator) -> Ints:
        """The position of the rule that gives each target its class, or -1."""
        fired = self.fired(evaluator)
        return np.vstack([~fired.any(axis=0), fired]).argmax(axis=0) - 1

    @property
    def classes(self) -> Ints:
        """The class index of each rule."""
        return np.array([self.header.class_names.index(rule.class_name) for rule in self.rules], int)

    def predict(self, evaluator: Evaluator) -> Ints:
        """The class index of each target, or -1."""
        return np.append(self.classes, -1)[self.deciding(evaluator)]

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rules)


def budgets(most: int, least: int) -> list[int]:
    """The sizes on a size-fidelity curve: `most`, halved again and again down to `least`."""
    return sorted({most} | {most >> shift for shift in range(most.bit_length()) if most >> shift >= least})
