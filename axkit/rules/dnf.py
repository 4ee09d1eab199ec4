"""Rule sets made of conjunctions: a DNF for each class, or a first-match list."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from axkit.files import PathLike
from axkit.rules import logic
from axkit.rules.conditions import Condition, Rule
from axkit.rules.header import Header
from axkit.rules.quantities import Kept
from axkit.rules.ruleset import RuleSet, budgets
from axkit.rules.view import View
from axkit.text import counted, first_few

REASON_CONDITIONS = 4


class Dnf(RuleSet[Rule]):
    """Conjunctions that each give a class. Where several fire, the first in the file wins.

    Unless the set is `ordered`, the rules of a class stand together and each is meant to hold by itself,
    so rules of two classes that both fire are a conflict.
    """

    def __init__(
        self, header: Header, rules: Iterable[Rule], source: PathLike | None = None, *, ordered: bool = False
    ) -> None:
        super().__init__(header, rules, source)
        self.ordered = ordered

    def _with(self, rules: Iterable[Rule], ordered: bool) -> "Dnf":
        other = Dnf(self.header, rules, self.source, ordered=ordered)
        other.trial = self.trial
        return other

    def fired(self, view: View) -> NDArray[np.bool_]:
        values, count = view.values(self.quantities), len(view.targets)
        fired = np.array([rule.holds(values, count) for rule in self.rules], bool).reshape(len(self), count)
        if self.ordered:
            fired[1:] &= ~np.logical_or.accumulate(fired[:-1])
        return fired

    def reasons(self, view: View) -> list[str]:
        values = view.values(self.quantities)
        texts = [[(str(c), c) for c in rule.conditions[: REASON_CONDITIONS + 1]] for rule in self.rules]

        def reason(row: int, position: int) -> str:
            if position < 0:
                return "no rule fires"
            if not (size := self.rules[position].size):
                return "no earlier rule fires" if self.ordered else "always"
            parts = [
                text + f" (is {c.shown(values[c.quantity][row])})" * (c.quantity.scale != "flag")
                for text, c in texts[position]
            ]
            return first_few(parts + [""] * (size - len(parts)), REASON_CONDITIONS)

        return [reason(row, position) for row, position in enumerate(self.deciding(view).tolist())]

    def shortened(self, view: View) -> "list[Dnf]":
        used = np.bincount(self.deciding(view) + 1, minlength=len(self) + 1)[1:]
        ranked = np.argsort(-used, kind="stable")
        return [
            self._with([self.rules[position] for position in sorted(ranked[:budget])], self.ordered)
            for budget in budgets(len(self), 2)[:-1]
        ]

    @property
    def summary(self) -> str:
        rules = counted(len(self), f"{'ordered ' * self.ordered}{self.kind} rule")
        return f"{rules} with {counted(self.size, 'condition')}"

    def simplified(self) -> "Dnf":
        """The same function without subsumed rules and redundant conditions, proved by a SAT solver."""
        simplify = logic.simplified_list if self.ordered else logic.simplified_formulas
        return self._with(simplify(self.rules), self.ordered)

    def as_ordered(self) -> "Dnf":
        """The same function as a first-match list, where conditions that earlier rules settle drop out."""
        if self.ordered:
            return self
        # Without overlaps any order will do, and learners number their rules in the one that saves most.
        rules = self.rules if self.overlaps() else sorted(self.rules, key=_number)
        return self._with(logic.simplified_list(rules), ordered=True)

    def overlaps(self) -> list[tuple[str, str]]:
        """The ids of rules of different classes that can fire together, judged by their predicates alone."""
        return [] if self.ordered else logic.overlaps(self.rules)

    def gap(self) -> tuple[Condition, ...] | None:
        """Conditions under which no rule fires, or None if some rule always does."""
        return logic.gap(self.rules)

    def on_raw_data(self) -> "Dnf":
        """The rules as a reader takes them: "the explanation holds it" becomes "it occurs there"."""

        def read(condition: Condition) -> Condition:
            quantity = condition.quantity
            return (
                replace(condition, quantity=quantity.on_raw_data) if isinstance(quantity, Kept) else condition
            )

        rules = [replace(rule, conditions=tuple(map(read, rule.conditions))) for rule in self.rules]
        return Dnf(replace(self.header, kind="grounded"), rules, self.source, ordered=self.ordered)


def _number(rule: Rule) -> tuple[int, str]:
    digits = re.sub(r"\D", "", rule.id)
    return len(digits), digits
