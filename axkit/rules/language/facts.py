"""Facts about one node, in the words of its table: ``"plan" = "prepaid"``, ``"age" is missing``."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.rounding import as_decimals, cut_at
from axkit.rules.language.tokens import Tokens, literal
from axkit.text import quoted

COMPARISONS = (">=", ">", "<", "<=")


@dataclass(frozen=True)
class Fact:
    """A test on one column, worth 1 at a node where it holds and else 0.

    It holds where ``(the sum of the features >= cut) == above``, whatever its operator.
    """

    column: str
    operator: str  # "in", "not in", "is missing", "is not missing", or one of COMPARISONS
    categories: tuple[str, ...] = ()  # after "in" and "not in"
    threshold: float = 0.0  # after a comparison
    date: bool = field(default=False, compare=False)  # whether the threshold is written as a date

    @classmethod
    def parse(cls, column: str, tokens: Tokens) -> Self | None:
        """Read what follows the column's name, if that is a test."""
        word = tokens.take("=", "!=", "in", "not", "is", *COMPARISONS)
        if word is None:
            return None
        if word in COMPARISONS:
            date = tokens.at("date")
            return cls(column, word, threshold=tokens.threshold(), date=date)
        if word == "is":
            negated = tokens.take("not")
            return cls(column, f"is {'not ' * bool(negated)}{tokens.expect('missing')}")
        if word in ("=", "!="):
            return cls(column, "in" if word == "=" else "not in", (tokens.name("a category"),))
        if word == "not":
            tokens.expect("in")
        tokens.expect("(")
        names = {tokens.name("a category")}
        while tokens.expect(",", ")") == ",":
            names.add(tokens.name("a category"))
        return cls(column, "in" if word == "in" else "not in", tuple(sorted(names)))

    @property
    def features(self) -> tuple[str, ...]:
        """The features that the encoding makes of the column, and that the fact reads."""
        if self.operator in COMPARISONS:
            return (self.column,)
        return tuple(f"{self.column}={name}" for name in self.categories) or (f"{self.column} is missing",)

    @property
    def above(self) -> bool:
        return self.operator in ("in", "is missing", ">=", ">")

    @property
    def cut(self) -> float:
        if self.operator not in COMPARISONS:
            return 0.5
        return cut_at(self.threshold, reached=self.operator in (">=", "<"))

    def holds(self, evaluator: Evaluator) -> NDArray[np.bool_]:
        """At every node of the data."""
        values = evaluator.by_column[:, [evaluator.columns[name] for name in self.features]].sum(axis=1)
        return (as_decimals(values) >= self.cut) == self.above

    def __str__(self) -> str:
        start = f"{quoted(self.column)} {self.operator}"
        if self.operator in COMPARISONS:
            return f"{start} {literal(self.threshold, date=self.date)}"
        if len(self.categories) == 1:
            return f"{quoted(self.column)} {'=' if self.above else '!='} {quoted(self.categories[0])}"
        return start + f" ({', '.join(map(quoted, self.categories))})" * bool(self.categories)
