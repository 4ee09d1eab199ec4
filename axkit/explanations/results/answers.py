"""What the queries return."""

from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

import numpy as np

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.explanations.records.answers import FindingRecord, RelevanceRecord
from axkit.explanations.wording.answers import describe_contrast, describe_reason, describe_relevance
from axkit.problems.arguments import QUERY_SECONDS, as_seconds, as_whole
from axkit.problems.question import Question
from axsolve.numerics.clock import now
from axsolve.problem import UNDECIDED, Found
from axsolve.search.enumeration import Enumerator


class Finding(FindingRecord):
    """A set that answers a question about one prediction. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, budget, margin : what was asked
    exists : True; False if there is proved to be no such set; None if undecided
    pairs : every (node, feature) pair in the set: k x 2
    edges : in their place, in the domain edges: k x 2 (source, destination)
    items : the whole features, nodes or gates in it: k integers
    counterexample, removed : an input that ends the prediction, as in a verdict
    size : the number of pairs, features or nodes, as `by` asks; -1 without a set
    cost, lower_bound : its cost, and one that no such set goes below; it is proved cheapest if they are equal
    minimal : True if nothing but what had to be kept can be dropped; None if that is not proved
    decided : False if the search was cut short, so that the set may not be the best it could find
    """

    def enumerate(self, *, limit: int | None = 10, time_limit: float | None = None) -> "Enumeration[Self]":
        """This set and then other minimal ones for the same question, each found when it is asked for.

        Cheap ones tend to come first. It stops at `limit` sets, or after `time_limit` (10) seconds of search.
        """
        if self.towards is not None:
            raise InputError(
                "changes can be enumerated only without towards; each says what class it leads to"
            )
        most = np.inf if limit is None else as_whole(limit, "limit")
        return Enumeration(self, most, as_seconds(time_limit, QUERY_SECONDS))

    def __repr__(self) -> str:
        figures = f"size {self.size:,}, minimal={self.minimal}" if self else f"exists={self.exists}"
        return self._repr(f"{type(self).__name__} for", figures)


class Reason(Finding):
    """A sufficient set. If none exists, `counterexample` changes only what had to be avoided."""

    is_change = False

    def __init__(self, question: Question, found: Found) -> None:
        choices, members, witness = question.choices, np.zeros_like(question.kept), None
        if found:
            members = choices.spread(found.fixed)
        elif found.exists is False:
            witness = choices.base.check(~question.avoided).witness
            witness = None if witness is None else choices.base.spared(witness)
        super().__init__(question, found, members, witness)

    def __str__(self) -> str:
        return describe_reason(self)


class Contrast(Finding):
    """A set whose change ends the prediction. `counterexample` is the changed input."""

    is_change = True

    def __init__(
        self, question: Question, found: Found, witness: Floats | None = None, towards: int | None = None
    ) -> None:
        choices, self.towards = question.choices, towards
        if found and witness is None:
            witness = choices.base.check(choices.spread(found.fixed)).witness
            found, witness = (UNDECIDED, None) if witness is None else (found, choices.base.spared(witness))
        members = np.zeros_like(question.kept) if witness is None else witness != choices.base.intervals.value
        if found and not found.minimal:  # the witness may do with less
            found = found._replace(fixed=~question.touched(members)[question.open])
        super().__init__(question, found, members, witness)

    def __str__(self) -> str:
        return describe_contrast(self)


Each = TypeVar("Each", bound=Finding)


class Enumeration(Generic[Each]):
    """An iterator over minimal sets.

    `complete` turns True once all are proved to have been given. `decided` turns False if time runs out.
    """

    def __init__(self, first: Each, limit: float, seconds: float) -> None:
        self.complete, self.decided = first.exists is False, first.exists is not None
        self._sets = self._search(first, limit, seconds)

    def _search(self, first: Each, limit: float, seconds: float) -> Iterator[Each]:
        question, found = first.question, first.found
        if not found or not limit:
            return
        enumerator = Enumerator(question.choices, question.costs, found.fixed, change=first.is_change)
        make: Any = type(first)
        finding, given = first, 0
        while found:
            self.decided &= finding.minimal is True
            yield finding
            if (given := given + 1) >= limit:
                return
            start = now()
            found = enumerator.next(start + seconds)
            if found and not (finding := make(question, found._replace(lower_bound=first.found.lower_bound))):
                break
            seconds -= now() - start
        self.complete = self.decided = self.decided and found.exists is False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Each:
        return next(self._sets)

    def __repr__(self) -> str:
        return f"<Enumeration: complete={self.complete}, decided={self.decided}>"


class Relevance(RelevanceRecord):
    """The role of pairs, features or nodes in one prediction's minimal explanations. ``print`` it to read it.

    Each attribute lists k x 2 pairs or edges, or k features, nodes or gates. What cannot move or cannot
    reach the target is in no explanation, and in no list.

    Attributes
    ----------
    necessary : proved to be in every explanation
    relevant : proved to be in some, the necessary ones included
    irrelevant : proved to be in none
    undecided : those of which one of the two questions is open
    exists : whether the target has an explanation at all
    """

    def __str__(self) -> str:
        return describe_relevance(self)

    def __repr__(self) -> str:
        return self._repr(
            "Relevance for", ", ".join(f"{len(each):,} {role}" for role, each in self.roles.items())
        )
