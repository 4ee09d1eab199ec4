"""The answers to queries."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.explanations.records.common import About, Witnessed
from axkit.problems.question import Question
from axsolve.numerics.exact import Mask
from axsolve.problem import Found
from axsolve.search.relevance import Roles


class FindingRecord(Witnessed):
    """`members` are the variables in the set, and `chosen` marks its units among the question's."""

    is_change: ClassVar[bool]
    towards: int | None = None

    def __init__(self, question: Question, found: Found, members: Mask, values: Floats | None) -> None:
        super().__init__(setting := question.setting, question.target)
        self.question, self.found = question, found
        self.members, self.chosen = question.variables[members], question.touched(members)
        self.listed = {each.kind.attribute: each for each in (self.members, question.units[self.chosen])}
        self.witness = (
            None if values is None else setting.witness(question.problem, question.variables, values)
        )
        self.exists, self.minimal, self.decided = found.exists, found.minimal, found.finished
        self.size = int(self.chosen.sum()) if found.exists else -1
        kept = float(question.unit_costs[self.chosen & ~question.open].sum())
        self.cost = kept + float(question.costs[found.fixed ^ self.is_change].sum()) if found else np.inf
        self.lower_bound = np.inf if found.exists is False else kept + float(found.lower_bound)

    def __getattr__(self, name: str) -> Ints:
        """The set's variables or its units, under the attribute that their kind names."""
        if name not in (listed := vars(self).get("listed", {})):
            raise AttributeError(f"this set has no attribute {name!r}; use .{' or .'.join(listed)}")
        return listed[name].shown

    @cached_property
    def becomes(self) -> int | None:
        """The class after a change. After a tie, or under a `margin`, that can be the old one."""
        return self.witness.replay()[1] if self and self.witness else None

    def __bool__(self) -> bool:
        return self.exists is True


class RelevanceRecord(About):
    """`roles` holds the units of each role, the strongest first."""

    def __init__(self, question: Question, asked: Mask, exists: bool | None, roles: Roles) -> None:
        super().__init__(question.setting, question.target)
        self.question, self.asked, self.exists = question, int(asked.sum()), exists
        settled = (roles.necessary | roles.dispensable) & (roles.relevant | roles.irrelevant)
        masks = {name: getattr(roles, name) for name in ("necessary", "relevant", "irrelevant")}
        order = np.argsort(-question.choices.harm, kind="stable")
        self.roles = {
            name: question.units[order[(asked & mask)[order]]]
            for name, mask in (masks | {"undecided": ~settled}).items()
        }
        self.necessary, self.relevant, self.irrelevant, self.undecided = (
            each.shown for each in self.roles.values()
        )
