"""Rule sets made of conjunctions: a DNF for each class, or a first-match list."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats
from axkit.rules.language.classifier import Classifier, budgets
from axkit.rules.language.conditions import Condition
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.quantities import Count, Kept, Quantity
from axkit.text import counted, first_few

REASON_CONDITIONS = 4


class Dnf(Classifier):
    """Conjunctions that each give a class. Where several fire, the first in the file wins.

    Unless the set is `ordered`, the rules of a class stand together and each is meant to hold by itself,
    so rules of two classes that both fire are a conflict.
    """

    @property
    def has_otherwise(self) -> bool:
        """Whether the last rule has no conditions, and so takes the targets that the others leave."""
        return len(self) > 1 and not self.rules[-1].size

    def values(self, evaluator: Evaluator) -> dict[Quantity, Floats]:
        """The rules' quantities. A count that reaches its largest threshold may be given as inf."""
        enough: dict[Count, int] = {}
        for condition in (each for rule in self.rules for each in rule.conditions):
            if isinstance(quantity := condition.quantity, Count):
                enough[quantity] = max(enough.get(quantity, 0), int(condition.threshold))
        others = evaluator.values(one for one in self.quantities if one not in enough)
        return others | evaluator.up_to(enough)

    def fired(self, evaluator: Evaluator) -> NDArray[np.bool_]:
        values, count = self.values(evaluator), len(evaluator.targets)
        fired = np.array([rule.holds(values, count) for rule in self.rules], bool).reshape(len(self), count)
        if self.ordered:
            fired[1:] &= ~np.logical_or.accumulate(fired[:-1])
        elif self.has_otherwise:
            fired[-1] = ~fired[:-1].any(axis=0)
        return fired

    def reasons(self, evaluator: Evaluator) -> list[str]:
        values = self.values(evaluator)
        texts = [[(str(c), c) for c in rule.conditions[: REASON_CONDITIONS + 1]] for rule in self.rules]

        def reason(row: int, position: int) -> str:
            if position < 0:
                return "no rule fires"
            if not (size := self.rules[position].size):
                return "no earlier rule fires" if self.ordered or self.has_otherwise else "always"
            parts = [
                text + f" (is {c.shown(values[c.quantity][row])})" * (c.quantity.scale != "flag")
                for text, c in texts[position]
            ]
            return first_few(parts + [""] * (size - len(parts)), REASON_CONDITIONS)

        return [reason(row, position) for row, position in enumerate(self.deciding(evaluator).tolist())]

    def shortened(self, evaluator: Evaluator) -> "list[Dnf]":
        used = np.bincount(self.deciding(evaluator) + 1, minlength=len(self) + 1)[1:]
        ranked = np.argsort(-used, kind="stable")
        return [
            replace(self, rules=[self.rules[position] for position in sorted(ranked[:budget])])
            for budget in budgets(len(self), 2)[:-1]
        ]

    @property
    def summary(self) -> str:
        rules = counted(len(self), f"{'ordered ' * self.ordered}{self.header.kind} rule")
        return f"{rules} with {counted(self.size, 'condition')}" + f" and {self.terms:,} terms" * (
            self.terms > self.size
        )

    def on_raw_data(self) -> "Dnf":
        """The rules as a reader takes them: "the explanation holds it" becomes "it occurs there"."""

        def read(condition: Condition) -> Condition:
            if isinstance(quantity := condition.quantity, Kept):
                return replace(condition, quantity=quantity.on_raw_data(self.header))
            return condition

        rules = [replace(rule, conditions=tuple(map(read, rule.conditions))) for rule in self.rules]
        return replace(self, header=replace(self.header, kind="grounded"), rules=rules)
