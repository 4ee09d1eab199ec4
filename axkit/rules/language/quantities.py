"""The quantities that conditions compare with thresholds.

To add one, subclass `Quantity` as a frozen dataclass and list it in `conditions.QUANTITIES`. Rule files,
scoring, logic and the exports that only print then handle it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from scipy import sparse

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.rules.language.evaluator import Evaluator, chunks
from axkit.rules.language.header import MAX_HOPS, Header
from axkit.rules.language.rounding import settled, with_decimals
from axkit.rules.language.tokens import Tokens, numeral
from axkit.text import quoted
from axsolve.network.distances import nodes_by_distance

Term = tuple[str, float]  # a feature and its weight


class Quantity(ABC):
    """A number computed for each target, written ``function(arguments)``. Immutable and hashable."""

    function: ClassVar[str]
    #: A "flag" is 0 or 1, a "count" is a whole number from 0.
    scale: ClassVar[Literal["flag", "count", "real"]] = "real"
    kind: ClassVar[str] = "grounded"  # the kind of rules that may use it
    noun: ClassVar[str] = "node"  # what it is computed for

    @classmethod
    @abstractmethod
    def parse(cls, tokens: Tokens) -> Self:
        """Read what stands between the parentheses."""

    @abstractmethod
    def arguments(self) -> str:
        """Write what stands between the parentheses."""

    @classmethod
    @abstractmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        """A matrix with a row for each of the evaluator's targets and a column for each quantity."""

    @property
    @abstractmethod
    def features(self) -> tuple[str, ...]:
        """The features that the data must have."""

    def meaning(self, header: Header) -> Hashable:
        """What else the value depends on. Two files speak of the same quantity only if this agrees."""
        return header.features == "binarized", header.directed

    def __str__(self) -> str:
        return f"{self.function}({self.arguments()})"


@dataclass(frozen=True, eq=False)
class WeightedSum(Quantity):
    """A weighted sum of features. The order of the terms is only for reading."""

    terms: tuple[Term, ...]
    centres: tuple[Term, ...] = ()  # what is first subtracted from some features, at every node

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._parts)

    @cached_property
    def _parts(self) -> Hashable:
        return frozenset(self.terms), frozenset(self.centres)

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        weights: dict[str, float] = {}
        centres = []
        sign = tokens.take("+", "-") or "+"
        while sign:
            weight = tokens.number() if tokens.at("number") else 1.0
            tokens.take("*")
            centred = tokens.take("(")
            if (name := tokens.name("a feature")) in weights:
                raise InputError(f"feature {name!r} stands twice in one sum")
            if centred:
                centres.append((name, (1 if tokens.expect("-", "+") == "-" else -1) * tokens.number()))
                tokens.expect(")")
            weights[name] = -weight if sign == "-" else weight
            sign = tokens.take("+", "-") or ""
        return cls(tuple(weights.items()), tuple(centres))

    def arguments(self, spelt: Callable[[str], str] = quoted, times: str = " * ") -> str:
        texts = {name: spelt(name) for name in self.features}
        for name, centre in self.centres:
            texts[name] = f"({texts[name]} {'+' if centre < 0 else '-'} {numeral(abs(centre))})"
        return signed_sum([(texts[name], weight) for name, weight in self.terms], times)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.terms)

    @property
    def constant(self) -> float:
        """What the centres add to the sum at every node."""
        weights = dict(self.terms)
        return -math.fsum(weights[name] * centre for name, centre in self.centres)

    def part(self, terms: Iterable[Term]) -> Self:
        """The sum of some of the terms, with their centres."""
        kept = dict(terms)
        return type(self)(tuple(kept.items()), tuple(each for each in self.centres if each[0] in kept))

    @staticmethod
    def at_every_node(
        sums: Sequence["WeightedSum"], evaluator: Evaluator
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Each sum over each node's own features, and the total size of its terms."""
        named = dict.fromkeys(name for quantity in sums for name in quantity.features)
        rows = {name: row for row, name in enumerate(named)}
        weights = sparse.dok_array((len(rows) + 1, len(sums)))
        for index, quantity in enumerate(sums):
            weights[len(rows), index] = quantity.constant
            for name, weight in quantity.terms:
                weights[rows[name], index] = weight
        features = with_decimals(evaluator.data.features[:, [evaluator.columns[name] for name in rows]])
        features = sparse.hstack([features, sparse.csr_array(np.ones((features.shape[0], 1)))], format="csr")
        return features @ weights.tocsr(), abs(features) @ abs(weights.tocsr())


def signed_sum(terms: Sequence[tuple[str, float]], times: str) -> str:
    """``a - 2 * b``, from texts and their weights."""
    text = " ".join(
        f"{'-' if weight < 0 else '+'} {(numeral(abs(weight)) + times) * (abs(weight) != 1)}{name}"
        for name, weight in terms
    )
    return "-" + text[2:] if text.startswith("-") else text[2:]


class Own(WeightedSum):
    """``own("a" - "b")``: a sum of the node's own features."""

    function = "own"

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        return settled(
            *(each[evaluator.targets].toarray() for each in cls.at_every_node(quantities, evaluator))
        )


class Near(WeightedSum):
    """``near("a" - "b")``: a sum of propagated features, roughly an average over the neighbourhood."""

    function = "near"

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        sums, sizes = cls.at_every_node(quantities, evaluator)
        return settled(evaluator.propagate(sums), evaluator.propagate_sizes(sizes))

    def meaning(self, header: Header) -> Hashable:
        return super().meaning(header), header.propagation, header.hop_weights


@dataclass(frozen=True)
class Count(Quantity):
    """``count("a" at hop 2)``, ``count("a" within 2 hops)``: how many nodes there have the feature."""

    function = "count"
    scale = "count"

    feature: str
    hop: int
    within: bool = False

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        feature = tokens.name("a feature")
        if tokens.expect("at", "within") == "at":
            return cls(feature, _hop(tokens))
        hop = tokens.whole("the number of hops", MAX_HOPS)
        tokens.expect("hops", "hop")
        return cls(feature, hop, within=hop > 0)

    def arguments(self) -> str:
        place = f"within {self.hop} hop{'s' * (self.hop != 1)}" if self.within else f"at hop {self.hop}"
        return f"{quoted(self.feature)} {place}"

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    @property
    def distances(self) -> range:
        return range(0 if self.within else self.hop, self.hop + 1)

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        columns = [evaluator.columns[count.feature] for count in quantities]
        has = (evaluator.data.features[:, columns] != 0).astype(float)
        farthest = max(count.hop for count in quantities)
        wanted = [[hop in count.distances for count in quantities] for hop in range(farthest + 1)]
        parts = []
        for targets in chunks(evaluator.targets):
            around = zip(nodes_by_distance(evaluator.matrix, targets, farthest), wanted, strict=True)
            parts.append(np.sum([(shell @ has).toarray() * used for shell, used in around], axis=0))
        return np.vstack(parts)

    def meaning(self, header: Header) -> Hashable:
        return header.directed, header.directed and header.propagation.reverse


@dataclass(frozen=True)
class Kept(Quantity):
    """``kept("a" at hop 2)``: the model's explanation holds the feature at some node exactly that far."""

    function = "kept"
    scale = "flag"
    kind = "axsgc"

    feature: str
    hop: int

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        feature = tokens.name("a feature")
        tokens.expect("at")
        return cls(feature, _hop(tokens))

    def arguments(self) -> str:
        return self.on_raw_data.arguments()

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    @property
    def on_raw_data(self) -> Count:
        """What a reader takes this for: that the feature occurs there."""
        return Count(self.feature, self.hop)

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        columns = np.array(
            [one.hop * evaluator.data.n_features + evaluator.columns[one.feature] for one in quantities]
        )
        in_reach = columns < evaluator.kept.shape[1]
        return evaluator.kept[:, columns * in_reach].toarray() * in_reach.astype(float)

    def meaning(self, header: Header) -> Hashable:
        return header.model, header.domain, header.margin, header.method


def _hop(tokens: Tokens) -> int:
    tokens.expect("hop")
    return tokens.whole("the hop", MAX_HOPS)
