"""Conditions, and the two shapes of a rule: a conjunction and a score card."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.rules.language.aggregates import Mean, Sum, Tally
from axkit.rules.language.quantities import Count, Kept, Near, Own, Quantity
from axkit.rules.language.rounding import cut_at
from axkit.rules.language.substructures import Nodes
from axkit.rules.language.tokens import Tokens, literal, numeral

_OPPOSITES = {">=": "<", ">": "<=", "<": ">=", "<=": ">"}
QUANTITIES: dict[str, type[Quantity]] = {
    kind.function: kind for kind in (Near, Own, Mean, Sum, Count, Kept, Nodes)
}


def parse_quantity(tokens: Tokens) -> Quantity:
    """Read ``function(arguments)``."""
    kind = QUANTITIES[tokens.expect(*QUANTITIES)]
    tokens.expect("(")
    quantity = (Tally if kind is Count and not tokens.then("at", "within") else kind).parse(tokens)
    tokens.expect(")")
    return quantity


@dataclass(frozen=True)
class Condition:
    """A quantity compared with a threshold. Make one with `of`."""

    quantity: Quantity
    operator: str
    threshold: float
    date: bool = field(default=False, compare=False)  # whether the threshold is written as a date

    @classmethod
    def of(
        cls, quantity: Quantity, operator: str = ">=", threshold: float = 1, date: bool = False
    ) -> "Condition":
        """The condition in its one spelling: whole quantities use only >= and <, with whole thresholds."""
        if quantity.scale != "real":
            threshold = math.ceil(threshold) if operator in (">=", "<") else math.floor(threshold) + 1
            operator = ">=" if operator in (">=", ">") else "<"
        return cls(quantity, operator, float(threshold), date)

    @classmethod
    def parse(cls, tokens: Tokens) -> "Condition":
        negated = tokens.take("not")
        quantity = parse_quantity(tokens)
        operator = tokens.expect(*_OPPOSITES) if quantity.scale == "real" else tokens.take(*_OPPOSITES)
        date = tokens.at("date")
        condition = cls.of(quantity, operator, tokens.threshold(), date) if operator else cls.of(quantity)
        if quantity.scale != "real" and not 1 <= condition.threshold <= (
            1 if quantity.scale == "flag" else 2**31
        ):
            raise InputError(f"the comparison of {quantity} comes out the same for all data")
        return ~condition if negated else condition

    @property
    def above(self) -> bool:
        """Whether the condition holds above its cut, and not below."""
        return self.operator in (">=", ">")

    @cached_property
    def cut(self) -> float:
        """Where the truth changes. Every engine tests ``value >= cut``."""
        if self.quantity.scale != "real":
            return self.threshold
        return cut_at(self.threshold, reached=self.operator in (">=", "<"))

    def holds(self, values: Mapping[Quantity, Any]) -> NDArray[np.bool_]:
        return (values[self.quantity] >= self.cut) == self.above

    def shown(self, value: float) -> str:
        """A value with enough digits to show on which side of the threshold it lies."""
        if value == math.inf and self.quantity.scale == "count":  # counting stopped
            return f"{numeral(self.threshold)} or more"
        if self.date or (float(value).is_integer() and abs(value) < 1e16):
            return literal(value, date=self.date)
        texts = (f"{value:.{digits}g}" for digits in range(4, 18))
        return next(text for text in texts if self._side(float(text)) == self._side(value))

    def _side(self, value: float) -> int:
        return sum(value >= cut for cut in self._cuts)

    @cached_property
    def _cuts(self) -> list[float]:
        return [cut_at(self.threshold, reached=reached) for reached in (True, False)]

    def __invert__(self) -> "Condition":
        return replace(self, operator=_OPPOSITES[self.operator])

    def __str__(self) -> str:
        if self.quantity.scale == "flag":
            return f"{'not ' * (not self.above)}{self.quantity}"
        return f"{self.quantity} {self.operator} {literal(self.threshold, date=self.date)}"


@dataclass(frozen=True)
class Rule:
    """A conjunction of conditions that gives a class. With no conditions it always fires."""

    id: str
    class_name: str
    conditions: tuple[Condition, ...]
    line: int | None = field(default=None, compare=False)  # in the file it was read from

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(condition.quantity for condition in self.conditions)

    @property
    def size(self) -> int:
        return len(self.conditions)

    def holds(self, values: Mapping[Quantity, Floats], count: int) -> NDArray[np.bool_]:
        """Where the rule fires, among `count` targets with these values."""
        fires = np.ones(count, bool)
        for condition in self.conditions:
            fires &= condition.holds(values)
        return fires

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "always"


@dataclass(frozen=True)
class Card:
    """The score of one class: a base plus a weighted sum of propagated features."""

    id: str
    class_name: str
    base: float
    points: Near
    line: int | None = field(default=None, compare=False)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return (self.points,)

    @property
    def size(self) -> int:
        return len(self.points.terms)

    def __str__(self) -> str:
        return numeral(self.base) + f" + {self.points}" * bool(self.size)
