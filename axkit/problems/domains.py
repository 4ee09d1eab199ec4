"""Domains: which variables there are, what each may do if it is left free, and what binds them together."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Frozen, Ints, fingerprint, frozen_floats
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.problems.arguments import as_whole
from axkit.problems.cells import Cell, as_columns, has_ranges, table_of
from axkit.problems.deletions import Edge, Node
from axkit.problems.features import Feature, WholeColumn
from axkit.problems.kinds import REMOVED, Gate, Pair, Row
from axkit.problems.variables import Kind
from axkit.text import counted
from axsolve.network.inputs import Inputs
from axsolve.network.propagation import entry_rows
from axsolve.problem import Intervals

MAX_ADDITIONS = 1000
_MAX_DENSE = 50_000_000  # pairs of a sparse graph that a box may spell out


class Domain(Frozen, ABC):
    """A domain equals its text: ``e.domain == "present"``."""

    name: ClassVar[str]  # its text without the numbers
    #: The kind of its variables at each scope that it serves.
    kinds: ClassVar[Mapping[str, type[Kind]]] = {"input": Pair}
    #: All that `inputs` does not show. Only a solver that honours each of these is given the domain.
    constraints: Mapping[str, Any] = {}
    budget: int | None = None  # the most variables that may be deleted at once
    #: What a proof in this domain says, after "holds".
    promise: str
    #: What it leaves out.
    exclusions: ClassVar[str] = "Changed edges are not covered."

    @abstractmethod
    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        """The features with their intervals. `columns` gives each one's position in the user's graph."""

    def kind(self, scope: str) -> type[Kind]:
        if scope not in self.kinds:
            raise InputError(
                f"at {scope} scope the variables are gates, whose only domain is present; got {self}"
            )
        return self.kinds[scope]

    def largest_terms(self, graph: Graph, columns: Ints | None, weights: Floats) -> Floats:
        """Nodes x outputs: a bound on ``|X| @ |weights|`` within the domain."""
        matrix = (inputs := self.inputs(graph, columns)).matrix
        stored, absent = (
            np.maximum(np.abs(each.one_end), np.abs(each.other_end)) for each in (inputs.stored, inputs.zeros)
        )
        extremes = sparse.csr_array((stored, matrix.indices, matrix.indptr), shape=matrix.shape)
        return extremes @ np.abs(weights) + absent @ np.abs(weights)

    def of(self, model: Any, graph: Graph) -> "Domain":
        """This domain with what it takes from a model."""
        return self

    def within(self, budget: int | None) -> "Domain":
        """This domain with a budget, if one is given."""
        if budget is not None:
            raise InputError(f"a budget counts deletions, so it needs the domain edges or nodes; got {self}")
        return self

    def arguments(self) -> dict[str, Floats]:
        """The bounds that define it, by name."""
        return {}

    def arrays(self) -> dict[str, Floats]:
        """What a file must store beside the text."""
        return self.arguments() if any(bound.ndim for bound in self.arguments().values()) else {}

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Domain | str) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def _down_to_zero(graph: Graph, zeros_rise_to: float) -> Inputs:
    values, zeros = graph.features.data, np.zeros(graph.n_features)
    stored = Intervals(values, values, np.zeros(len(values)))
    return Inputs(graph.features, stored, Intervals(zeros, zeros, zeros + zeros_rise_to))


class Present(Domain):
    """A free value may shrink anywhere between itself and 0. Zeros stay zero."""

    name, promise = "present", REMOVED
    kinds: ClassVar = {"input": Pair, "head": Gate}
    exclusions = "Added features or edges are not covered."

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        return _down_to_zero(graph, 0.0)


class Rows(Present):
    """A free node's whole feature row may be scaled by any factor between 0 and 1."""

    name = "rows"
    kinds: ClassVar = {"input": Row}
    promise = "however far the other nodes' features are scaled down"


class PresentPlus(Domain):
    """As `Present`, and besides, any `additions` absent pairs may rise from 0 to at most 1.

    The variables are those of `Present`, so an absent pair cannot be fixed.
    """

    name = "present+k"
    exclusions = "More additions, added values outside 0 to 1 and changed edges are not covered."

    def __init__(self, additions: int) -> None:
        if not 1 <= additions <= MAX_ADDITIONS:
            raise InputError(f"present+K needs K from 1 to {MAX_ADDITIONS:,}, got {additions}")
        self.additions, self.constraints = additions, {"additions": additions}
        added = "any one absent feature is" if additions == 1 else f"any {additions:,} absent features are"
        self.promise = f"{REMOVED}, even if {added} added"

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        return _down_to_zero(graph, 0.0)

    def largest_terms(self, graph: Graph, columns: Ints | None, weights: Floats) -> Floats:
        added = np.sort(np.abs(weights), axis=0)[-self.additions :].sum(axis=0)
        return super().largest_terms(graph, columns, weights) + added

    def __str__(self) -> str:
        return f"present+{self.additions}"


class Boolean(Domain):
    """A free value may be 0 or 1."""

    name, constraints = "boolean", {"binary": True}
    promise = "whichever other features are added or removed"

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        if not graph.is_boolean:
            entry = int(np.argmax(graph.features.data != 1))
            raise InputError(
                "the boolean domain needs features of 0 or 1, but "
                f"{_describe(graph, graph.features, entry)}; "
                "use the present domain, or train with --binarize",
                graph.name,
            )
        return _down_to_zero(graph, 1.0)


def _describe(graph: Graph, matrix: sparse.csr_array, entry: int) -> str:
    node, feature = graph.ids[entry_rows(matrix)[entry]], graph.feature_names[matrix.indices[entry]]
    return f"feature {feature!r} of node {node!r} is {matrix.data[entry]:g}"


class Box(Domain):
    """A free value may be anywhere between two bounds, which must hold the input itself.

    Each bound is a number, one number per feature, or a nodes x features matrix.
    """

    promise = "for any values of the other features within the box"
    exclusions = "Values outside it and changed edges are not covered."
    name = "box"

    def __init__(self, lower: Any, upper: Any) -> None:
        self.lower, self.upper = (
            frozen_floats(bound.toarray() if sparse.issparse(bound) else bound, "the bounds of a box")
            for bound in (lower, upper)
        )
        try:
            crossed = np.any(self.lower > self.upper)
        except ValueError:
            raise InputError(
                f"a box's bounds differ in shape: {self.lower.shape} and {self.upper.shape}"
            ) from None
        if crossed:
            raise InputError("a box needs lower <= upper everywhere")

    @staticmethod
    def around(radius: Any) -> "Box":
        """Each value x may be anywhere from ``x - radius`` to ``x + radius``, both rounded to float64."""
        return _Around(radius)

    def _ends(self, values: Floats, lower: Floats, upper: Floats) -> Intervals:
        return Intervals(values, lower, upper)

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        matrix, shape = graph.features, graph.features.shape
        try:
            bounds = [np.broadcast_to(bound, shape) for bound in (self.lower, self.upper)]
        except ValueError:
            raise InputError(
                f"a box needs a number, {shape[1]:,} numbers or a {shape[0]:,} x {shape[1]:,} matrix "
                f"for each bound, got shapes {self.lower.shape} and {self.upper.shape}"
            ) from None
        columns = np.arange(shape[1]) if columns is None else columns
        zeros = np.zeros(shape[1])
        shared = self._ends(zeros, *(bound[:1, columns].sum(axis=0) for bound in bounds))
        if max(self.lower.ndim, self.upper.ndim) == 2 or np.any(
            (shared.one_end > 0) | (shared.other_end < 0)
        ):
            # The zeros of a feature do not share an interval that holds 0, so each is stored with its own.
            if shape[0] * shape[1] > max(_MAX_DENSE, 2 * matrix.nnz):
                raise InputError(
                    f"this box needs an interval for each of {shape[0] * shape[1]:,} pairs; "
                    "give one per feature, each holding 0",
                    graph.name,
                )
            pattern = sparse.csr_array(np.ones(shape, bool))
            matrix = sparse.csr_array(
                (matrix.toarray().ravel(), pattern.indices, pattern.indptr), shape=shape
            )
            shared = Intervals(zeros, zeros, zeros)
        rows = entry_rows(matrix)
        stored = self._ends(matrix.data, *(bound[rows, columns[matrix.indices]] for bound in bounds))
        if len(
            outside := np.flatnonzero((stored.value < stored.one_end) | (stored.value > stored.other_end))
        ):
            entry = outside[0]
            interval = f"[{stored.one_end[entry]:g}, {stored.other_end[entry]:g}]"
            raise InputError(f"{_describe(graph, matrix, entry)}, outside its box {interval}", graph.name)
        return Inputs(matrix, stored, shared)

    def arguments(self) -> dict[str, Floats]:
        return {"lower": self.lower, "upper": self.upper}

    def __str__(self) -> str:
        arguments = self.arguments().values()
        if self.arrays():
            return f"{self.name}:custom-{fingerprint(*arguments)}"
        return ":".join([self.name, *(repr(float(number)).removesuffix(".0") for number in arguments)])


class _Around(Box):
    """A box whose bounds are offsets from each value."""

    promise = "for any values of the other features within the radius"
    name = "around"

    def __init__(self, radius: Any) -> None:
        radius = frozen_floats(radius, "a radius")
        if np.any(radius < 0):
            raise InputError(f"a radius cannot be negative, got {radius.min():g}")
        super().__init__(-radius, radius)

    def _ends(self, values: Floats, lower: Floats, upper: Floats) -> Intervals:
        return Intervals(values, values + lower, values + upper)

    def arguments(self) -> dict[str, Floats]:
        return {"radius": self.upper}


class Observed(Domain):
    """A free number may be anywhere in the range that training met, and a free category any one category.

    Either may be missing if it was so in training. A range widens to hold a cell's own value.
    """

    name, kinds = "observed", {"input": Cell}
    exclusions = "Values outside those, and changed edges, are not covered."

    def __init__(self, *, box: tuple[Floats, Floats] | None = None, seen: str = "training") -> None:
        self._box = box  # known once it has a model
        self.promise = f"whatever the other values are, within each column's range or categories in {seen}"

    def of(self, model: Any, graph: Graph) -> Domain:
        seen = "training" if has_ranges(model) else "these data"
        if np.array_equal(*(box := as_columns(table_of(model, model.bind(graph))).box)):
            raise InputError(f"no column varies in {seen}; use the domain edges or nodes", graph.name)
        return Observed(box=box, seen=seen)

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        """A box that holds the domain: it lets several categories be set at once."""
        assert self._box is not None
        (low, high), values, at = self._box, graph.features.data, graph.features.indices
        stored = Intervals(values, np.minimum(values, low[at]), np.maximum(values, high[at]))
        return Inputs(graph.features, stored, Intervals(0 * low, np.minimum(low, 0), np.maximum(high, 0)))

    def as_box(self, graph: Graph, columns: Ints | None) -> Box:
        """That box, for the graph as the model sees it. Where all columns are numbers it is the domain."""
        assert self._box is not None
        rows, (low, high) = graph.features.toarray(), self._box
        order = np.arange(len(low)) if columns is None else np.argsort(columns)
        return Box(np.minimum(rows, low)[:, order], np.maximum(rows, high)[:, order])


class Edges(Domain):
    """A free edge may be deleted, and the network runs on what is left. At most `budget` are, if given."""

    name, exclusions = "edges", "Added edges and changed features are not covered."
    kinds: ClassVar[Mapping[str, type[Kind]]] = {"input": Edge}

    def __init__(self, budget: int | None = None) -> None:
        self.budget = budget = None if budget is None else as_whole(budget, "budget")
        self.constraints = {} if budget is None else {"budget": budget}
        most = "" if budget is None else f", up to {counted(budget, self.name[:-1])} in all"
        self.promise = f"whichever other {self.name} are deleted{most}"

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        values, zeros = graph.features.data, np.zeros(graph.n_features)
        return Inputs(graph.features, Intervals(values, values, values), Intervals(zeros, zeros, zeros))

    def within(self, budget: int | None) -> Domain:
        return self if budget is None else type(self)(budget)

    def __str__(self) -> str:
        return self.name if self.budget is None else f"{self.name}, budget {self.budget}"


class Nodes(Edges):
    """A free node may be deleted with its edges. The target stays."""

    name = "nodes"
    exclusions = "Deleting edges between the nodes that stay, additions and changed features are not covered."
    kinds: ClassVar = {"input": Node}


class ByFeature(Domain):
    """Another domain, in which a feature is fixed at every node or at none."""

    name, ending = "by feature", ", by feature"

    def __init__(self, pairs: Domain) -> None:
        if pairs.kinds["input"] not in (Pair, Cell):
            raise InputError(f"the {pairs} domain has no features to explain by; give one such as present")
        self.pairs, self.constraints = pairs, pairs.constraints
        self.promise = pairs.promise

    def inputs(self, graph: Graph, columns: Ints | None) -> Inputs:
        return self.pairs.inputs(graph, columns)

    def kind(self, scope: str) -> type[Kind]:
        if scope != "input":
            raise InputError(
                f"at {scope} scope the variables are gates, so there are no features to explain by"
            )
        return WholeColumn if self.pairs.kind(scope) is Cell else Feature

    def arguments(self) -> dict[str, Floats]:
        return self.pairs.arguments()

    def __str__(self) -> str:
        return f"{self.pairs}{self.ending}"


def in_units(domain: Domain, by: str | None) -> Domain:
    """The domain with single pairs or whole features as its variables. None leaves it as it is."""
    if by is None:
        return domain
    if by not in ("pair", "feature"):
        raise InputError(
            f'by must be "pair" or "feature", got {by!r:.60}; for whole nodes use the domain rows'
        )
    pairs = domain.pairs if isinstance(domain, ByFeature) else domain
    return ByFeature(pairs) if by == "feature" else pairs


_BY_NAME: dict[str, Any] = {each.name: each for each in (Present, Observed, Boolean, Rows, Box, _Around)}


def as_domain(domain: str | Domain, arrays: dict[str, Floats] | None = None) -> Domain:
    """A domain from its text and, for a box with many bounds, its `arrays`."""
    if isinstance(domain, Domain):
        return domain
    if str(domain).endswith(ByFeature.ending):
        return ByFeature(as_domain(str(domain).partition(ByFeature.ending)[0], arrays))
    name, *numbers = str(domain).strip().lower().split(":")
    if not numbers and (plus := re.fullmatch(r"present *\+ *([0-9]{1,18})", name)):
        return PresentPlus(int(plus[1])) if int(plus[1]) else Present()
    if not numbers and (deleted := re.fullmatch(r"(edges|nodes)(?:, budget ([0-9]+))?", name)):
        return (Edges if deleted[1] == "edges" else Nodes)(int(deleted[2]) if deleted[2] else None)
    try:
        return _BY_NAME[name](**arrays) if arrays else _BY_NAME[name](*map(float, numbers))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"unknown domain {domain!r}; expected present, present+K (such as present+1), boolean, rows, "
            "observed, box:LOW:HIGH, around:RADIUS, edges or nodes"
        ) from None
