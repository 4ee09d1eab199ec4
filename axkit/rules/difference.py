"""Comparing two DNF rule sets."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from textwrap import shorten
from typing import Any

import numpy as np

from axkit.errors import InputError
from axkit.models.base import Model
from axkit.rules.files.writing import rule_line
from axkit.rules.language.conditions import Condition, Rule
from axkit.rules.language.dnf import Dnf
from axkit.rules.logic import Encoding
from axkit.text import counted, plain

_SHOWN = 6  # lines of each list
_WIDTH = 110


@dataclass(frozen=True, repr=False)
class Difference:
    """Whether two rule sets give the same class, or both none, under every assignment of their predicates."""

    equivalent: bool
    removed: tuple[str, ...]  # rules of the first set that the second lacks, whatever their ids
    added: tuple[str, ...]
    assignment: tuple[str, ...] = ()  # conditions under which the sets differ, none of them needless
    classes: tuple[str | None, ...] = ()  # what each set gives then
    noun: str = "node"
    target: str | None = None  # the id of a real target that meets the assignment
    differing: int | None = None  # how many targets of the data the sets differ on

    def as_dict(self) -> dict[str, Any]:
        """Everything, as JSON values."""
        return asdict(self)

    def __str__(self) -> str:
        lines = ["Equivalent: proved for every assignment of their predicates."]
        if not self.equivalent:
            first, second = ("no class" if name is None else plain(name) for name in self.classes)
            lines = [
                f"Different: the first gives {first} and the second {second}{' when' * bool(self.assignment)}"
            ]
            # What is reached says more than the many thresholds that are not.
            lines += _screenful(sorted(self.assignment, key=lambda text: " < " in text or text[:4] == "not "))
            if self.target is not None:
                count = counted(self.differing or 0, self.noun)
                lines.append(
                    f"{self.noun.capitalize()} {plain(self.target)} is such a case. They differ on {count}."
                )
            elif self.differing == 0:
                lines.append(f"They agree on every {self.noun} of these data.")
            else:
                lines.append(f"No real {self.noun} need be such a case; give data to look for one.")
        for title, sign, rules in (("Removed", "-", self.removed), ("Added", "+", self.added)):
            lines += [f"{title} {counted(len(rules), 'rule')}:"] * bool(rules)
            lines += _screenful(rules, sign)
        return "\n".join(lines)

    __repr__ = __str__


def _screenful(texts: Sequence[str], sign: str = " ") -> list[str]:
    lines = [
        text if len(text) <= _WIDTH else shorten(text, _WIDTH, placeholder=" ...") for text in texts[:_SHOWN]
    ]
    rest = [f"  and {len(texts) - _SHOWN:,} more; --json lists all"] * (len(texts) > _SHOWN)
    return [f"{sign} {line}" for line in lines] + rest


class _Side:
    """One rule set in the encoding that both share."""

    def __init__(self, rules: Dnf, encoding: Encoding) -> None:
        self.rules = rules
        self.conditions: dict[int, Condition] = {}  # by literal, negations too
        self.identities: dict[Rule, Hashable] = {}
        fires = []
        for rule in rules:
            literals = [encoding.literal(c, c.quantity.meaning(rules.header)) for c in rule.conditions]
            for literal, condition in zip(literals, rule.conditions, strict=True):
                self.conditions |= {literal: condition, -literal: ~condition}
            self.identities[rule] = rule.class_name, frozenset(literals)
            fires.append(encoding.all_of(literals))
        self.gives: dict[str | None, int] = {None: -encoding.any_of(fires)}
        self.gives.update(encoding.first_match(rules.rules, fires).items())

    def lacking_in(self, other: "_Side") -> tuple[str, ...]:
        theirs = set(other.identities.values())
        return tuple(rule_line(rule) for rule, identity in self.identities.items() if identity not in theirs)

    def run(self, graph: Any, model: Model | None) -> tuple[Any, Any]:
        """The name of each target's class, and the quantities' values."""
        evaluator = self.rules.evaluator(graph, model)
        names = np.array([*self.rules.header.class_names, None], object)
        return names[self.rules.predict(evaluator)], self.rules.values(evaluator)


def difference(first: Dnf, second: Dnf, graph: Any, model: Model | None) -> Difference:
    """See `RuleSet.diff`."""
    if (kind := first.header.noun) != (noun := second.header.noun):
        raise InputError(
            f"the first rules classify {kind}s and the second {noun}s, so they cannot be compared"
        )
    encoding = Encoding()
    old, new = _Side(first, encoding), _Side(second, encoding)
    outcomes = {
        (one, other): encoding.all_of([old.gives[one], new.gives[other]])
        for one in old.gives
        for other in new.gives
        if one != other
    }
    changes = old.lacking_in(new), new.lacking_in(old)
    if not encoding.possible(encoding.any_of(outcomes.values())):
        return Difference(True, *changes)

    classes = next(pair for pair, literal in outcomes.items() if encoding.possible(literal))
    facts: list[int] = []
    target, differing = None, None
    if graph is not None:
        (old_names, old_values), (new_names, new_values) = old.run(graph, model), new.run(graph, model)
        rows = np.flatnonzero(old_names != new_names)
        if differing := len(rows):
            classes, target = (old_names[rows[0]], new_names[rows[0]]), graph.ids[rows[0]]
            for side, values in ((old, old_values), (new, new_values)):
                own = {quantity: column[rows[0]] for quantity, column in values.items()}
                facts += [literal for literal, condition in side.conditions.items() if condition.holds(own)]
    conditions = new.conditions | old.conditions
    ambiguous = set(old.conditions.values()) & set(new.conditions.values())

    def text(literal: int) -> str:
        shared = literal in old.conditions and literal in new.conditions
        whose = f"  (as the {'first' if literal in old.conditions else 'second'} computes it)"
        return str(conditions[literal]) + whose * (conditions[literal] in ambiguous and not shared)

    assignment = tuple(map(text, encoding.witness(outcomes[classes], conditions, facts) or ()))
    return Difference(False, *changes, assignment, classes, first.header.noun, target, differing)
