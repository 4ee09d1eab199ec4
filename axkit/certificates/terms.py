"""Terms of linear real arithmetic, written as SMT-LIB2.

What depends on few Booleans is worked out in fractions, case by case. An SMT solver would branch on each
ReLU there, and pivot on long fractions.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, reduce
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from axsolve.network.inputs import LimitError

MAX_PRODUCTS = 10_000_000  # in one query
TABLE_BITS = 8
ROOT_BITS = 100
ZERO, ONE = Fraction(0), Fraction(1)


class Unknown(NamedTuple):
    name: str
    size: float  # bounds its absolute value, up to rounding


@dataclass(frozen=True, eq=False)
class Table:
    """Fractions or truths, with an axis for each Boolean."""

    names: tuple[str, ...]  # sorted
    values: Any

    @cached_property
    def size(self) -> float:
        return float(np.abs(self.values).max())


Term = Fraction | Table | Unknown
Condition = bool | Table | Unknown


def number(value: Fraction) -> str:
    top, bottom = (f"{Decimal(abs(part)):f}" for part in value.as_integer_ratio())  # str() refuses long ones
    size = f"{top}.0" if bottom == "1" else f"(/ {top} {bottom})"
    return f"(- {size})" if value < 0 else size


def size_of(term: Term) -> float:
    return abs(float(term)) if isinstance(term, Fraction) else term.size


def inverse_root(value: Fraction) -> Fraction:
    """``1 / sqrt(value)``, too low by less than 2^-ROOT_BITS of itself, and exact if it is a fraction."""
    top, bottom = value.as_integer_ratio()
    if (root := isqrt(top * bottom)) ** 2 == top * bottom:
        return Fraction(root, top)
    shift = ROOT_BITS + 2 + max(0, top.bit_length() - bottom.bit_length()) // 2
    return Fraction(isqrt((bottom << 2 * shift) // top), 1 << shift)


def _tree(names: tuple[str, ...], values: Any) -> str:
    if not names:
        return str(values).lower() if isinstance(values, bool) else number(values)
    off, on = (_tree(names[1:], half) for half in values)
    return on if on == off else f"(ite {names[0]} {on} {off})"


class Script:
    """The lines that declare and define terms."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._written: dict[Table, str] = {}
        self._products = 0

    def _define(self, expression: str, sort: str = "Real") -> str:
        self.lines.append(f"(define-fun {(name := f'h{len(self.lines)}')} () {sort} {expression})")
        return name

    def text(self, term: Term | Condition) -> str:
        if isinstance(term, Unknown):
            return term.name
        if not isinstance(term, Table):
            return _tree((), term)
        if term not in self._written:
            real = isinstance(term.values.flat[0], Fraction)
            name = self._define(_tree(term.names, term.values), "Real" if real else "Bool")
            if real:
                ends = number(term.values.min()), name, number(term.values.max())
                self.lines.append(f"(assert (<= {' '.join(ends)}))")
            self._written[term] = name
        return self._written[term]

    def boolean(self, comment: str) -> Table:
        self.lines.append(f"(declare-const {(name := f'on{len(self.lines)}')} Bool) ; {comment}")
        self._written[table := Table((name,), np.array([False, True], object))] = name
        return table

    def between(self, low: Fraction, high: Fraction, comment: str) -> Unknown:
        name = f"x{len(self.lines)}"
        within = f"(<= {number(low)} {name} {number(high)})"
        self.lines.append(f"(declare-const {name} Real) (assert {within}) ; {comment}")
        return Unknown(name, float(max(-low, high)))

    def _count(self, products: int) -> None:
        self._products += products
        if self._products > MAX_PRODUCTS:
            raise LimitError(f"its query would take over {MAX_PRODUCTS:,} products")

    def _worked_out(self, function: Callable[..., Any], *terms: Term | Condition) -> Any:
        """The function in each case; None if there are too many."""
        names = tuple(sorted({name for term in terms if isinstance(term, Table) for name in term.names}))
        if len(names) > TABLE_BITS or any(isinstance(term, Unknown) for term in terms):
            return None
        self._count(2 ** len(names))
        if not names:
            return function(*terms)
        spread = (
            term.values.reshape([1 + (name in term.names) for name in names])
            if isinstance(term, Table)
            else term
            for term in terms
        )
        values = np.frompyfunc(function, len(terms), 1)(*spread)
        return values.flat[0] if np.all(values == values.flat[0]) else Table(names, values)

    def sum(self, products: Iterable[tuple[Fraction | float, Term]]) -> Term:
        """Of coefficients times terms."""
        known: dict[tuple[str, ...], Any] = {}  # by the Booleans that they depend on
        parts, size = [], 0.0
        for factor, term in ((Fraction(factor), term) for factor, term in products if factor and term):
            if isinstance(term, Unknown):
                parts.append(term.name if factor == 1 else f"(* {number(factor)} {term.name})")
                size += abs(factor) * term.size
                self._count(1)
            else:
                names, values = (term.names, term.values) if isinstance(term, Table) else ((), term)
                known[names] = known.get(names, ZERO) + (values if factor == 1 else values * factor)
                self._count(2 ** len(names))
        terms = [Table(names, values) if names else values for names, values in sorted(known.items())]
        if len({name for names in known for name in names}) <= TABLE_BITS:
            terms = [reduce(lambda *two: self._worked_out(operator.add, *two), terms or [ZERO])]
        if not parts and len(terms) == 1:
            return terms[0]
        parts += map(self.text, filter(None, terms))
        whole = f"(+ {' '.join(parts)})" if parts[1:] else parts[0]
        return Unknown(self._define(whole) if whole[0] == "(" else whole, size + sum(map(size_of, terms)))

    def holds(self, relation: str, one: Term | Condition, other: Term | Condition) -> Condition:
        function = {">": operator.gt, "=": operator.eq, "or": operator.or_}[relation]
        if (known := self._worked_out(function, one, other)) is not None:
            return known
        return Unknown(self._define(f"({relation} {self.text(one)} {self.text(other)})", "Bool"), 1)

    def either(self, condition: Condition, term: Term, otherwise: Term = ZERO) -> Term:
        if isinstance(condition, bool) or term == otherwise:
            return term if condition else otherwise
        if (known := self._worked_out(lambda c, a, b: a if c else b, condition, term, otherwise)) is not None:
            return known
        name = self._define(f"(ite {' '.join(map(self.text, (condition, term, otherwise)))})")
        return Unknown(name, max(size_of(term), size_of(otherwise)))

    def larger(self, one: Term, other: Term) -> Term:
        return self.either(self.holds(">", one, other), one, other)

    def leaky(self, term: Term, slope: float) -> Term:
        return self.either(self.holds(">", term, ZERO), term, self.sum([(slope, term)]))

    def scaled(self, term: Term, count: Term, factors: Mapping[Fraction, Fraction]) -> Term:
        """The term times the factor for the value that the count has. A budget rules out other values."""
        if (known := self._worked_out(lambda t, c: t * factors.get(c, ZERO), term, count)) is not None:
            return known
        (_, first), *rest = factors.items()
        result = self.sum([(first, term)])
        for value, factor in rest:
            result = self.either(self.holds("=", count, value), self.sum([(factor, term)]), result)
        return result
