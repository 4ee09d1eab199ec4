"""What the queries return."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.explanations import query_wording
from axkit.explanations.explanations import doubts
from axkit.explanations.preferences import Question, as_seconds, as_whole, for_users
from axkit.explanations.verification import spelled_out
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Mask
from axsolve.problem import UNDECIDED, Found
from axsolve.search.enumeration import Enumerator
from axsolve.search.relevance import Roles

TIME_LIMIT = 10.0  # seconds per query, by default


class _Answer:
    def __init__(self, question: Question, exists: bool | None) -> None:
        lowering, self._question, self.exists = question.lowering, question, exists
        self.target, self.prediction = question.target, int(lowering.predictions[question.target])
        self.scope, self.domain, self.margin = lowering.model.scope, lowering.domain, lowering.margin
        self.caveat = lowering.model.caveat

    def _repr(self, figures: str) -> str:
        name, ending = type(self).__name__, doubts(self._question.lowering.model.student_of, self.caveat)
        return f"<{name} for {self.target}: {figures}, scope {self.scope}, domain {self.domain}{ending}>"


class Finding(_Answer):
    """A set that answers a question about one prediction. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, margin : what was asked
    exists : True; False if there is proved to be no such set; None if undecided
    size : the number of pairs, features or nodes, as `by` asks; -1 without a set
    cost, lower_bound : its cost, and one that no such set goes below; it is proved cheapest if they are equal
    minimal : True if nothing but what had to be kept can be dropped; None if that is not proved
    decided : False if the search was cut short, so that the set may not be the best it could find
    """

    _change: ClassVar[bool]

    def __init__(self, question: Question, found: Found, members: Mask, witness: Floats | None) -> None:
        super().__init__(question, found.exists)
        self._found, self._members, self._units = found, members, question.touched(members)
        self._witness = None if witness is None else spelled_out(question.problem, witness)
        self.minimal, self.decided = found.minimal, found.finished
        self.size = int(self._units.sum()) if found.exists else -1
        kept = float(question.unit_costs[self._units & ~question.open].sum())
        self.cost = kept + float(question.costs[found.fixed ^ self._change].sum()) if found else np.inf
        self.lower_bound = np.inf if found.exists is False else kept + found.lower_bound

    @property
    def pairs(self) -> Ints:
        """Every (node, feature) pair in the set: k x 2."""
        if self._question.lowering.arity != 2:
            raise AttributeError("the variables here are not pairs; use .items")
        return self._question.problem.variables[self._members]

    @property
    def items(self) -> Ints:
        """The whole features, nodes or gates in the set: k integers."""
        if self._question.by == "pair":
            raise AttributeError("this set is one of pairs; use .pairs")
        return self._question.units[self._units, 0]

    @cached_property
    def counterexample(self) -> Any:
        """A whole sparse feature matrix (at head scope, a gate vector) that ends the prediction, or None."""
        return None if self._witness is None else self._question.lowering.counterexample(*self._witness)

    def enumerate(self, *, limit: int | None = 10, time_limit: float | None = None) -> "Enumeration[Self]":
        """This set and then other minimal ones for the same question, each found when it is asked for.

        Cheap ones tend to come first. It stops at `limit` sets, or after `time_limit` (10) seconds of search.
        """
        most = np.inf if limit is None else as_whole(limit, "limit")
        return Enumeration(self, most, as_seconds(time_limit, TIME_LIMIT))

    def __bool__(self) -> bool:
        return self.exists is True

    def __repr__(self) -> str:
        return self._repr(f"size {self.size:,}, minimal={self.minimal}" if self else f"exists={self.exists}")


class Reason(Finding):
    """A sufficient set. If none exists, `counterexample` changes only what had to be avoided."""

    _change = False

    def __init__(self, question: Question, found: Found) -> None:
        choices, members, witness = question.choices, np.zeros_like(question.kept), None
        if found:
            members = choices.spread(found.fixed)
        elif found.exists is False:
            witness = choices.base.check(~question.avoided).witness
        super().__init__(question, found, members, witness)

    def __str__(self) -> str:
        return query_wording.describe_reason(self)


class Contrast(Finding):
    """A set whose change ends the prediction. `counterexample` is the changed input."""

    _change = True

    def __init__(
        self, question: Question, found: Found, witness: Floats | None = None, towards: int | None = None
    ) -> None:
        choices, self.towards = question.choices, towards
        if found and witness is None:
            witness = choices.base.check(choices.spread(found.fixed)).witness
            found = found if witness is not None else UNDECIDED
        members = np.zeros_like(question.kept) if witness is None else witness != choices.base.intervals.value
        super().__init__(question, found, members, witness)

    @cached_property
    def becomes(self) -> int | None:
        """The class on the changed input. After a tie, or under a `margin`, that can be the old one."""
        return self._question.lowering.outcome(self.target, self.counterexample)[1] if self else None

    def enumerate(self, *, limit: int | None = 10, time_limit: float | None = None) -> "Enumeration[Self]":
        if self.towards is not None:
            raise InputError(
                "changes can be enumerated only without towards; each says what class it leads to"
            )
        return super().enumerate(limit=limit, time_limit=time_limit)

    def __str__(self) -> str:
        return query_wording.describe_contrast(self)


Kind = TypeVar("Kind", bound=Finding)


class Enumeration(Generic[Kind]):
    """An iterator over minimal sets.

    `complete` turns True once all are proved to have been given. `decided` turns False if time runs out.
    """

    def __init__(self, first: Kind, limit: float, seconds: float) -> None:
        self.complete, self.decided = first.exists is False, first.exists is not None
        self._sets = self._search(first, limit, seconds)

    def _search(self, first: Kind, limit: float, seconds: float) -> Iterator[Kind]:
        question, found = first._question, first._found
        if not found or not limit:
            return
        enumerator, given = (
            Enumerator(question.choices, question.costs, found.fixed, change=first._change),
            0,
        )
        finding: Any = first
        kind: Any = type(first)
        while finding:
            self.decided &= finding.minimal is True
            yield finding
            if (given := given + 1) >= limit:
                return
            start = now()
            found = enumerator.next(start + seconds)
            finding = (
                kind(question, found._replace(lower_bound=first._found.lower_bound)) if found.exists else None
            )
            seconds -= now() - start
        self.complete = self.decided = self.decided and found.exists is False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Kind:
        return next(self._sets)

    def __repr__(self) -> str:
        return f"<Enumeration: complete={self.complete}, decided={self.decided}>"


class Relevance(_Answer):
    """The role of pairs, features or nodes in one prediction's minimal explanations. ``print`` it to read it.

    Each attribute lists k x 2 pairs, or k features, nodes or gates. What cannot move or cannot reach the
    target is in no explanation, and in no list.

    Attributes
    ----------
    necessary : proved to be in every explanation
    relevant : proved to be in some, the necessary ones included
    irrelevant : proved to be in none
    undecided : those of which one of the two questions is open
    exists : whether the target has an explanation at all
    """

    def __init__(self, question: Question, asked: Mask, exists: bool | None, roles: Roles) -> None:
        super().__init__(question, exists)
        self.asked = int(asked.sum())
        settled = (roles.necessary | roles.dispensable) & (roles.relevant | roles.irrelevant)
        strongest = np.argsort(-question.choices.harm, kind="stable")
        self.necessary, self.relevant, self.irrelevant, self.undecided = (
            for_users(question.units[strongest[(asked & mask)[strongest]]])
            for mask in (roles.necessary, roles.relevant, roles.irrelevant, ~settled)
        )

    def __str__(self) -> str:
        return query_wording.describe_relevance(self)

    def __repr__(self) -> str:
        return self._repr(", ".join(f"{len(getattr(self, role)):,} {role}" for role in query_wording.ROLES))
