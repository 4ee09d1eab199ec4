"""The quantities that conditions compare with thresholds.

To add one, subclass `Quantity` as a frozen dataclass and list it in `conditions.QUANTITIES`. Rule files,
scoring, logic and the exports that only print then handle it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from scipy import sparse

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.rules.language.counting import Wanted, counts
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.facts import Fact
from axkit.rules.language.header import MAX_HOPS, Header
from axkit.rules.language.rounding import settled, with_decimals
from axkit.rules.language.tokens import Tokens, numeral
from axkit.text import quoted

Term = tuple[str, float]  # a feature and its weight


class Quantity(ABC):
    """A number computed for each target, written ``function(arguments)``. Immutable and hashable."""

    function: ClassVar[str]
    kind: ClassVar[str] = "grounded"  # the kind of rules that may use it
    noun: ClassVar[str] = "node"  # what it is computed for

    @property
    def scale(self) -> Literal["flag", "count", "real"]:
        """A "flag" is 0 or 1, a "count" is a whole number from 0."""
        return "real"

    @property
    def size(self) -> int:
        """The number of terms."""
        return 1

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
    """A weighted sum of features and facts. The order of the terms is only for reading."""

    terms: tuple[Term, ...]
    centres: tuple[Term, ...] = ()  # what is first subtracted from some features, at every node
    facts: tuple[tuple[Fact, float], ...] = ()  # more terms, with their weights

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._parts)

    @cached_property
    def _parts(self) -> Hashable:
        return frozenset(self.terms), frozenset(self.centres), frozenset(self.facts)

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        weights: dict[str | Fact, float] = {}
        centres = []
        sign = tokens.take("+", "-") or "+"
        while sign:
            weight = tokens.number() if tokens.at("number") else 1.0
            tokens.take("*")
            bracket, name = tokens.take("("), tokens.name("a feature")
            if (term := Fact.parse(name, tokens) or name) in weights:
                raise InputError(f"feature {name!r} stands twice in one sum")
            if bracket and term == name:
                centres.append((name, (1 if tokens.expect("-", "+") == "-" else -1) * tokens.number()))
            if bracket:
                tokens.expect(")")
            weights[term] = -weight if sign == "-" else weight
            sign = tokens.take("+", "-") or ""
        terms = tuple((term, weight) for term, weight in weights.items() if isinstance(term, str))
        facts = tuple((term, weight) for term, weight in weights.items() if isinstance(term, Fact))
        return cls(terms, tuple(centres), facts)

    def formula(self, spelt: Callable[[str], str] = quoted, times: str = " * ") -> str:
        texts = {name: spelt(name) for name, _ in self.terms}
        for name, centre in self.centres:
            texts[name] = f"({texts[name]} {'+' if centre < 0 else '-'} {numeral(abs(centre))})"
        terms = [(texts[name], weight) for name, weight in self.terms]
        terms += [(str(fact) if self.fact else f"({fact})", weight) for fact, weight in self.facts]
        return signed_sum(terms, times)

    def arguments(self, spelt: Callable[[str], str] = quoted, times: str = " * ") -> str:
        return self.framed(self.formula(spelt, times))

    def framed(self, text: str) -> str:
        """The arguments, given the text of the sum."""
        return text

    @property
    def fact(self) -> Fact | None:
        """The fact, if the sum is just that."""
        return self.facts[0][0] if self.size == 1 and self.facts and self.facts[0][1] == 1 else None

    @property
    def size(self) -> int:
        return len(self.terms) + len(self.facts)

    @property
    def features(self) -> tuple[str, ...]:
        return (
            *(name for name, _ in self.terms),
            *(name for fact, _ in self.facts for name in fact.features),
        )

    @property
    def constant(self) -> float:
        """What the centres add to the sum at every node."""
        weights = dict(self.terms)
        return -math.fsum(weights[name] * centre for name, centre in self.centres)

    def part(self, terms: Iterable[Term], facts: Iterable[tuple[Fact, float]] = ()) -> Self:
        """The same quantity of some of the terms, with their centres."""
        kept = dict(terms)
        centres = tuple(each for each in self.centres if each[0] in kept)
        return replace(self, terms=tuple(kept.items()), centres=centres, facts=tuple(facts))

    @staticmethod
    def at_every_node(
        sums: Sequence["WeightedSum"], evaluator: Evaluator
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Each sum over each node's own features, and the total size of its terms."""
        names = dict.fromkeys(name for quantity in sums for name, _ in quantity.terms)
        facts = dict.fromkeys(fact for quantity in sums for fact, _ in quantity.facts)
        rows = {term: row for row, term in enumerate([*names, *facts])}
        weights = sparse.dok_array((len(rows) + 1, len(sums)))
        for index, quantity in enumerate(sums):
            weights[len(rows), index] = quantity.constant
            for term, weight in (*quantity.terms, *quantity.facts):
                weights[rows[term], index] = weight
        features = with_decimals(evaluator.data.features[:, [evaluator.columns[name] for name in names]])
        others = [*(fact.holds(evaluator) for fact in facts), np.ones(features.shape[0])]
        features = sparse.hstack([features, sparse.csr_array(np.column_stack(others))], format="csr")
        return features @ weights.tocsr(), abs(features) @ abs(weights.tocsr())


def signed_sum(terms: Sequence[tuple[str, float]], times: str) -> str:
    """``a - 2 * b``, from texts and their weights."""
    text = " ".join(
        f"{'-' if weight < 0 else '+'} {(numeral(abs(weight)) + times) * (abs(weight) != 1)}{name}"
        for name, weight in terms
    )
    return "-" + text[2:] if text.startswith("-") else text[2:]


class Own(WeightedSum):
    """``own("a" - "b")``: a sum of the node's own features. ``own("a" = "x")``: whether the fact holds."""

    function = "own"

    @property
    def scale(self) -> Literal["flag", "real"]:
        return "flag" if self.fact else "real"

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
        values = cls.up_to(dict.fromkeys(quantities, np.inf), evaluator)
        return np.column_stack([values[count] for count in quantities])

    @classmethod
    def up_to(cls, enough: Mapping[Self, float], evaluator: Evaluator) -> dict[Self, Floats]:
        """Each count. Beside a hub counting stops at `enough`, and gives inf."""
        values: dict[Self, Floats] = {}
        for hop in {count.hop for count in enough}:
            group = [count for count in enough if count.hop == hop]
            wanted = [Wanted(evaluator.having(one.feature), one.within, enough[one]) for one in group]
            values.update(zip(group, counts(evaluator.matrix, evaluator.targets, hop, wanted).T, strict=True))
        return values

    def meaning(self, header: Header) -> Hashable:
        return header.directed, header.directed and header.propagation.reverse


@dataclass(frozen=True)
class Kept(Quantity):
    """``kept("a" at hop 2)``: the model's explanation holds the feature at some node exactly that far.

    ``kept("a")``: its explanation by whole feature holds it.
    """

    function = "kept"
    scale = "flag"
    kind = "axsgc"

    feature: str
    hop: int | None = None

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        feature = tokens.name("a feature")
        return cls(feature, _hop(tokens) if tokens.take("at") else None)

    def arguments(self) -> str:
        return quoted(self.feature) + f" at hop {self.hop}" * (self.hop is not None)

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    def on_raw_data(self, header: Header) -> Count:
        """What a reader takes this for: that the feature occurs there, or anywhere in the model's reach."""
        hops = len(header.hop_weights) - 1
        return Count(self.feature, hops, hops > 0) if self.hop is None else Count(self.feature, self.hop)

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        from axkit.rules.language.kept import kept_features  # loads Numba, which most rules do not need

        width = evaluator.data.n_features
        columns = np.array([(one.hop or 0) * width + evaluator.columns[one.feature] for one in quantities])
        kept = kept_features(evaluator, columns)
        in_reach = columns < kept.shape[1]
        return kept[:, columns * in_reach].toarray() * in_reach.astype(float)

    def meaning(self, header: Header) -> Hashable:
        return header.model, header.domain, header.margin, header.method


def _hop(tokens: Tokens) -> int:
    tokens.expect("hop")
    return tokens.whole("the hop", MAX_HOPS)
