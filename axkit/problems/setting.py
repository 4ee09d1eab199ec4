"""A setting: a model, its data, a domain and a margin, in the hands of one solver."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from enum import Enum
from typing import Any, ClassVar

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.models.head import HeadModel
from axkit.problems import notices  # noqa: F401 - every solver says when it compiles
from axkit.problems.domains import Domain, Edges
from axkit.problems.in_graphs import IN_GRAPHS
from axkit.problems.variables import Kind, Variables
from axkit.problems.witness import Witness
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.problem import LinearProblem
from axsolve.network.shapes import layers_of
from axsolve.numerics.clock import deadline_after
from axsolve.observed.terms import is_linear
from axsolve.problem import Found, LimitError, Problem, rivals_of
from axsolve.search.groups import GroupedProblem, over_groups
from axsolve.search.smallest import smallest

UNKNOWN = -1  # the lower bound of a target that has no set, and no proof that none exists


def scope_of(model: Model, domain: Domain) -> str:
    """A graph classifier with a linear head has both scopes."""
    if model.noun == "graph" and isinstance(model, HeadModel):
        return "input" if isinstance(domain, Edges) else "head"
    return model.scope


def kind_of(model: Model, domain: Domain) -> type[Kind]:
    """The kind of variable that a domain has for a model."""
    scope = scope_of(model, domain)
    if (
        model.noun == "graph"
        and not isinstance(domain, Edges)
        and scope not in domain.kinds.keys() & {"head"}
    ):
        head = ", and at head scope in present" * isinstance(model, HeadModel)
        raise InputError(
            f"this graph classifier is explained in the domains nodes and edges{head}; got {domain}"
        )
    kind = domain.kind(scope)
    return IN_GRAPHS.get(kind, kind) if model.noun == "graph" else kind


class Shape(Enum):
    """The shape of a model's network, which decides who can solve it. Each value is what messages call it."""

    HEAD = "a linear head"
    LINEAR = "linear models"
    LINEAR_NETWORK = "a linear network"  # any other that is linear in the features
    ONE_RELU = "a ReLU layer"
    OTHER = "this network"
    OPAQUE = "a module that is not frozen"
    POOLED = "a graph classifier"
    OPAQUE_GRAPHS = "a graph classifier that is only run"

    @classmethod
    def of(cls, model: Model, domain: Domain, data: Any) -> "Shape":
        if scope_of(model, domain) == "head":
            return cls.HEAD
        if model.noun == "graph":
            return cls.POOLED if model.network_on(model.bind(data)) else cls.OPAQUE_GRAPHS
        if model.network is None:
            return cls.OPAQUE
        if found := layers_of(model.network):
            return (cls.LINEAR, cls.ONE_RELU)[len(found[0]) - 1]
        return cls.LINEAR_NETWORK if is_linear(model.network) else cls.OTHER


class Setting(ABC):
    """A solver subclasses this, declares what it honours, and supplies `_problem`. The rest are fast paths.

    Its constructor gets each of the domain's constraints as a keyword, and sets `logits` and `predictions`.
    """

    shapes: ClassVar[Set[Shape]] = frozenset()
    honours: ClassVar[Mapping[type[Kind], Set[str]]] = {}  # each kind, with the constraints it may come with
    method: ClassVar[str]  # names the deletion method. A released name keeps its results.
    linear: ClassVar[bool] = False  # whether each problem is a LinearProblem; else worst margins are bounds
    knows: ClassVar[str] = "proved"  # how its answers are known, as every result says it
    shown: ClassVar[str] = "proved"  # the same before an adjective, as in "proved minimal"
    undecided: ClassVar[str] = "time ran out"  # why it may leave a question open
    logits: Floats
    predictions: Ints

    def __init__(self, model: Model, graph: Any, domain: Domain, margin: float) -> None:
        self.model, self.graph, self.domain, self.margin = model, graph, domain, margin
        self.scope, self.kind = scope_of(model, domain), kind_of(model, domain)(model, graph)
        self.bound, self.columns = self.kind.bound, self.kind.order  # the data after `Model.bind`

    @abstractmethod
    def _problem(self, target: int) -> tuple[Problem, Ints]:
        """A target's problem, and a row for each variable, numbered as in the user's data."""

    @property
    def finest(self) -> "Setting":
        """The setting of the variables that a counterexample changes: this one, unless these are groups."""
        return self

    def spelt_out(self, target: int, members: Ints) -> Ints:
        """Some variables as those of `finest`."""
        return members

    def problem(self, target: int) -> tuple[Problem, Variables]:
        """One target's problem, with every variable listed."""
        with self.within_limits(target):
            problem, rows = self._problem(int(target))
        return problem, self.variables(target, rows)

    def linear_problem(self, target: int, purpose: str) -> tuple[LinearProblem, Variables]:
        """The same, for a purpose that only a linear one serves."""
        if not self.linear:
            raise InputError(
                f"{purpose} need a linear model or a linear head, but this is a {self.model.kind} model; "
                "distil it into a linear one first"
            )
        return self.problem(target)  # type: ignore[return-value]

    def grouped(self, target: int, problem: Problem, groups: Ints) -> GroupedProblem:
        """A target's problem over groups of its variables."""
        logits, prediction = self.logits[target], self.predictions[target]
        leads = logits[prediction] - logits[rivals_of(prediction, len(logits))]
        return over_groups(problem, groups, leads - self.margin)

    def witness(self, problem: Problem, variables: Variables, values: Floats) -> Witness:
        """A solver's values for the variables, followed by any absent pairs that they need added."""
        rows, old = variables.rows, problem.intervals.value
        if (added := problem.added(values)) is not None:
            rows = np.vstack([rows, self.kind.renumbered(added, self.columns)])
            old, values = np.append(old, np.zeros(len(added))), np.append(values, np.ones(len(added)))
        return Witness(self.kind, self.variables(variables.target, rows), old, values)

    def variables(self, target: int, rows: Ints) -> Variables:
        return Variables(self.kind, int(target), rows.reshape(-1, len(self.kind.columns)))

    def pack(self, sets: list[FixedSet]) -> FixedSets:
        return FixedSets.pack(sets, len(self.kind.columns))

    def nodes_by_distance(self, target: int) -> list[Ints]:
        """The nodes 0, 1, 2... hops from a target. Empty where variables lie at no distance."""
        return []

    def guarantee(self) -> str:
        """What a proof says, after "holds", and what it leaves out."""
        return f"{self.kind.promise(self.domain.promise)}. {self.exclusions()}"

    def exclusions(self) -> str:
        return self.kind.exclusions(self.finest.domain.exclusions)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), each a good unit of work for a thread."""
        return ((start, min(start + 8, len(targets))) for start in range(0, len(targets), 8))

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        """A minimal sufficient set for each target of a block."""
        sets = []
        for problem, variables in map(self.problem, targets):
            found = problem.explain(deadline_after(time_limit))
            sets.append(FixedSet.of(variables.rows[found.fixed], found.minimal) if found else self._no(found))
        return self.pack(sets)

    def _no(self, found: Found) -> FixedSet:
        return FixedSet.none(len(self.kind.columns))._replace(lower_bound=UNKNOWN * (found.exists is None))

    def smallest(self, target: int, seconds: float) -> FixedSet:
        """A smallest sufficient set or, where a gap is left, a small one and a lower bound."""
        (problem, variables), deadline = self.problem(target), deadline_after(seconds)
        if isinstance(problem, LinearProblem):
            found = cheapest(problem, deadline=deadline)._replace(minimal=True)
        elif found := problem.explain(deadline_after(seconds / 2)):
            bound = max(found.lower_bound, bool(found.minimal and found.fixed.any()))
            found = smallest(problem, found._replace(lower_bound=bound), deadline)
        if not found:
            return self._no(found)
        rows = variables.rows[found.fixed]
        return FixedSet(rows, len(rows), found.minimal, int(found.lower_bound))

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        """Per target of a block, the worst margin if its set is quickly proved minimal, else NaN."""
        return np.full(len(targets), np.nan)

    def quicker(self) -> str:
        """A sentence on how to explain many targets sooner."""
        return f"It is quicker with fewer {self.graph.noun}s (--nodes), or a limit on each (--time-limit)."

    def way_out(self) -> str:
        """What to do about a target that is too large."""
        return "use a smaller domain (rows is the smallest, then present), or fewer hops"

    @contextmanager
    def within_limits(self, target: int) -> Iterator[None]:
        """Say which target is too large, and what to do about it."""
        try:
            yield
        except LimitError as error:
            graph, way_out = self.graph, self.way_out()
            raise InputError(f"{graph.noun} {graph.ids[target]!r}: {error}; {way_out}", graph.name) from error
