"""Means, sums and counts over the nodes that share an edge with a target."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.rules.language.evaluator import SIDES, Evaluator
from axkit.rules.language.quantities import WeightedSum
from axkit.rules.language.rounding import settled
from axkit.rules.language.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Aggregate(WeightedSum):
    """A sum of features and facts, gathered from other nodes. An empty sum is 1 at every node."""

    over: str = "neighbours"  # one of SIDES
    by_weight: bool = False  # whether each node counts as much as its edge weighs, or once

    @cached_property
    def _parts(self) -> Hashable:
        return super()._parts, self.over, self.by_weight

    @property
    def constant(self) -> float:
        return super().constant if self.size else 1.0

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        if cls is Sum and tokens.take("weight"):
            return cls((), over=_side(tokens), by_weight=True)
        found = replace(super().parse(tokens), over=_side(tokens))
        return replace(found, by_weight=bool(tokens.take("by") and tokens.expect("weight")))

    def framed(self, text: str) -> str:
        return f"{text or 'weight'} over {self.over}" + " by weight" * bool(self.by_weight and text)

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        sums, sizes = (each.tocsc() for each in cls.at_every_node(quantities, evaluator))
        if cls is Tally:
            sums = sizes = (sums != 0).astype(float)
        values = np.empty((len(evaluator.targets), len(quantities)))
        for way in {(one.over, one.by_weight) for one in quantities}:
            here = [at for at, one in enumerate(quantities) if (one.over, one.by_weight) == way]
            links = evaluator.links(*way, mean=cls is Mean)[evaluator.targets]
            values[:, here] = settled(
                (links @ sums[:, here]).toarray(), (abs(links) @ sizes[:, here]).toarray()
            )
        return values


def _side(tokens: Tokens) -> str:
    tokens.expect("over")
    return "neighbours" if tokens.take("neighbors") else tokens.expect(*SIDES)


class Sum(Aggregate):
    """``sum("a" over senders)``; ``sum(weight over senders)`` is the weight of the edges themselves."""

    function = "sum"


class Mean(Aggregate):
    """``mean("a" over senders by weight)``: the sum, divided by their number or weight; 0 of none."""

    function = "mean"


class Tally(Aggregate):
    """``count("a" = "x" over senders)``: at how many it is not 0. ``count(senders)`` counts all."""

    function = "count"
    scale = "count"

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        if side := tokens.take(*SIDES, "neighbors"):
            return cls((), over=side.replace("neighbors", "neighbours"))
        found = super().parse(tokens)
        if found.size > 1 or found.centres or found.by_weight:
            raise InputError("count() takes one feature or fact, and no weights; sum() takes more")
        return found

    def framed(self, text: str) -> str:
        return super().framed(text) if text else self.over
