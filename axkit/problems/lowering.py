"""Lowerings: how a model's predictions on one data set become margin systems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.contract import ROW_NORMALISED, has_unit_rows
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.base import Model
from axkit.problems.domains import Domain, Present, Rows
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.numerics.clock import deadline_after
from axsolve.problem import LimitError, Problem

_LOWERED = "whichever other normalised values are set to 0 while the kept ones stay as they are"
_NOT_AGAIN = "Deleting a raw feature and normalising its row again is not covered."


class Posed(NamedTuple):
    """One target's margin system, and what its variables stand for."""

    system: Problem
    variables: Ints  # a row per variable: (node, feature) as the user's graph numbers them, or (item,)


class Lowering(ABC):
    """A model, its data, a domain and a margin. A subclass supplies `problem`, and may add fast paths."""

    method: str  # names the deletion method. A released name keeps its results.
    arity: int  # columns of `Posed.variables`
    noun: str  # what the variables are called on screen, in the plural
    zeroing = "remove"  # what setting a variable to 0 is called
    exact_margins = True  # False if a worst margin is only a lower bound
    logits: Floats
    predictions: Ints

    def __init__(self, model: Model, graph: Any, domain: Domain, margin: float) -> None:
        self.model, self.graph, self.domain, self.margin = model, graph, domain, margin
        self.bound = model.bind(graph)

    @abstractmethod
    def problem(self, target: int) -> Posed:
        """One target's system, with every variable listed."""

    @abstractmethod
    def counterexample(self, variables: Ints, witness: Floats) -> Any:
        """The input in which the variables take a witness's values."""

    @abstractmethod
    def outcome(self, target: int, changed: Any) -> tuple[Floats, int]:
        """A target's logits and class on an input such as `counterexample` returns."""

    def guarantee(self) -> str:
        """What a proof says, after "holds", and what it leaves out."""
        return f"{self.domain.promise}. {self.exclusions()}"

    def exclusions(self) -> str:
        return f"{self.held()} {self.domain.exclusions}".lstrip()

    def held(self) -> str:
        """A sentence on what stays fixed though a change to the raw input would move it; or nothing."""
        return ""

    def item_names(self, target: int) -> Any:
        """The name of each node or gate, by its number."""
        return self.graph.ids

    def item_captions(self, target: int) -> Any:
        """The same for a screen."""
        return self.item_names(target)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        """Runs of the targets, as (start, stop), each a good unit of work for a thread."""
        return ((start, min(start + 8, len(targets))) for start in range(0, len(targets), 8))

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        """An AXp for each target of a block."""
        selections = []
        for target in targets:
            system, variables = self.problem(target)
            reason = system.explain(deadline_after(time_limit))
            none = FixedSet.none(self.arity)
            selections.append(FixedSet.of(variables[reason.fixed], reason.minimal) if reason else none)
        return FixedSets.pack(selections, self.arity)

    def confirm(self, targets: Ints, selections: FixedSets) -> Floats:
        """Per target of a block, the worst margin if its selection is quickly proved an AXp, else NaN."""
        return np.full(len(targets), np.nan)


@contextmanager
def within_limits(graph: Any, target: int) -> Iterator[None]:
    """Say which target is too large, and what to do about it."""
    try:
        yield
    except LimitError as error:
        way_out = "use a smaller domain (rows is the smallest, then present), or fewer hops"
        raise InputError(f"{graph.noun} {graph.ids[target]!r}: {error}; {way_out}", graph.name) from error


class InputLowering(Lowering):
    """Input scope: the variables are (node, feature) pairs, or nodes in the rows domain.

    Solvers see the columns in the model's order, so the order of the user's columns cannot break a tie.
    """

    def __init__(self, model: Model, graph: Graph, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        self.columns = model.columns(graph)
        self.model_columns = None if self.columns is None else np.argsort(self.columns)
        self.operator = model.propagation.matrix(self.bound)
        self.inputs = domain.inputs(self.bound, self.columns)
        self.arity, self.noun = (1, "nodes") if isinstance(domain, Rows) else (2, "pairs")

    @cached_property
    def _normalised(self) -> bool:
        """Whether a change to one raw feature would also change the rest of its row."""
        return self.model.contract.features == ROW_NORMALISED or has_unit_rows(self.bound.features)

    @property
    def zeroing(self) -> str:  # type: ignore[override]
        return "zero" if self._normalised else "remove"

    def guarantee(self) -> str:
        usual = super().guarantee()
        return usual.replace(Present.promise, _LOWERED) if self._normalised else usual

    def held(self) -> str:
        return _NOT_AGAIN * self._normalised

    @abstractmethod
    def pair_problem(self, target: int) -> tuple[Problem, Ints]:
        """A target's system over pairs, and the pairs, in the model's columns."""

    @abstractmethod
    def row_problem(self, target: int) -> tuple[Problem, Ints]:
        """A target's system over factors on rows, and the node of each."""

    def problem(self, target: int) -> Posed:
        with within_limits(self.graph, target):
            system, variables = (self.row_problem if self.arity == 1 else self.pair_problem)(int(target))
        if self.arity == 2 and self.columns is not None:
            variables[:, 1] = self.columns[variables[:, 1]]
        return Posed(system, variables.reshape(-1, self.arity))

    def counterexample(self, variables: Ints, witness: Floats) -> sparse.csr_array:
        seen = self.bound.features if self.columns is None else self.bound.features[:, self.model_columns]
        if self.arity == 1:
            factors = np.ones(seen.shape[0])
            factors[variables[:, 0]] = witness
            changed = sparse.diags_array(factors, format="csr") @ seen
        else:
            covered, values = (
                sparse.csr_array((data, tuple(variables.T)), shape=seen.shape)
                for data in (np.ones(len(witness)), witness)
            )
            changed = seen - seen * covered + values
        self.model.allow_replay(changed)
        return changed

    def outcome(self, target: int, changed: sparse.csr_array) -> tuple[Floats, int]:
        features = changed if self.columns is None else changed[:, self.columns]
        logits, classes = self.model.classify(self.bound.replace(features=features))
        return logits[target], int(classes[target])
