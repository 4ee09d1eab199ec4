"""Rooted substructures of a graph, as quantities that rules count.

A substructure is a Weisfeiler-Lehman subtree. ``N`` is any node of type N. ``N(O, O, C)`` is such a node
whose neighbours are exactly two O and a C. ``O(N(O, O, C))`` also says what the neighbours' neighbours are.
``N(O, O, ...)`` has at least these neighbours.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.errors import InputError
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.header import Header
from axkit.rules.language.quantities import Quantity
from axkit.rules.language.tokens import Tokens
from axkit.text import quoted

MAX_DEPTH = 2
_ANY = "*"  # a node that has no type
_MOST_COPIES = 100_000


@dataclass(frozen=True, eq=False)
class Subtree:
    """A node's type and, unless the description ends here, all its neighbours; if `open`, some of them."""

    root: str | None
    branches: "tuple[Subtree, ...] | None" = None
    open: bool = False

    @classmethod
    def of(cls, root: str | None, branches: "Sequence[Subtree]", open: bool = False) -> "Subtree":
        """The subtree with its branches in their one order."""
        return cls(root, tuple(sorted(branches, key=str, reverse=True)), open)

    @classmethod
    def parse(cls, tokens: Tokens, depth: int = MAX_DEPTH) -> "Subtree":
        read = tokens.name if tokens.at("name") else tokens.word
        root = None if tokens.take(_ANY) else read("a type")
        if not tokens.take("("):
            return cls(root)
        if not depth:
            raise InputError(f"a substructure can be at most {MAX_DEPTH} levels deep")
        branches: list[Subtree] = []
        while not tokens.take(")"):
            if branches:
                tokens.expect(",", ")")
            if branches and tokens.take("."):
                for symbol in "..)":
                    tokens.expect(symbol)
                if depth < MAX_DEPTH or any(branch.depth for branch in branches):
                    raise InputError("a substructure with '...' can be only one level deep")
                return cls.of(root, branches, open=True)
            room = _MOST_COPIES - len(branches)
            copies = tokens.whole("the number of copies", room) if tokens.at("number") else 1
            branches += [cls.parse(tokens, depth - 1)] * copies
        if len({branch.depth for branch in branches}) > 1:
            raise InputError("in a substructure, list the neighbours of every branch or of none")
        return cls.of(root, branches)

    @cached_property
    def depth(self) -> int:
        return 0 if self.branches is None else 1 + max((branch.depth for branch in self.branches), default=0)

    @property
    def types(self) -> set[str]:
        own = set() if self.root is None else {self.root}
        return own.union(*(branch.types for branch in set(self.branches or ())))

    def captioned(self, captions: Mapping[str, str]) -> "Subtree":
        """The same with its types under the names that screens give them."""
        root = None if self.root is None else captions.get(self.root, self.root)
        if self.branches is None:
            return Subtree(root)
        return Subtree.of(root, [branch.captioned(captions) for branch in self.branches], self.open)

    @cached_property
    def _text(self) -> str:
        name = self.root
        root = _ANY if name is None else name if name.isascii() and name.isidentifier() else quoted(name)
        if self.branches is None:
            return root
        runs = [(text, len(list(run))) for text, run in groupby(map(str, self.branches))]
        listed = ", ".join(f"{n} {text}" if n > 4 else ", ".join([text] * n) for text, n in runs)
        return f"{root}({listed}{', ...' * self.open})"

    def __str__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subtree) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def neighbours(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Row v: the nodes with an edge to v. Loops and weights do not count."""
    links = sparse.csr_array(adjacency.T != 0)
    return sparse.csr_array(sparse.triu(links, 1) + sparse.tril(links, -1))


def colourings(data: GraphCollection, depth: int) -> list[tuple[list[Subtree], Ints]]:
    """For each depth from 0: the distinct subtrees, and which of them is rooted at each node."""
    links, roots = neighbours(data.adjacency), [*data.type_names, None]
    levels = [([Subtree(root) for root in roots], data.node_types % len(roots))]
    for _ in range(depth):
        branches, colours = levels[-1]
        around = colours[links.indices].tolist()
        numbers: dict[tuple[int, ...], int] = {}
        ends = pairwise(links.indptr.tolist())
        keys = (
            (root, *sorted(around[a:b])) for root, (a, b) in zip(data.node_types.tolist(), ends, strict=True)
        )
        refined = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
        subtrees = [Subtree.of(roots[root], [branches[b] for b in rest]) for root, *rest in numbers]
        levels.append((subtrees, refined))
    return levels


def _marks(columns: Ints, width: int) -> sparse.csc_array:
    return sparse.csc_array(
        (np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns), width)
    )


def roots_of(data: GraphCollection, wanted: Sequence[Subtree]) -> sparse.csc_array:
    """Nodes x substructures: 1 where the node is the root of one."""
    levels = colourings(data, max((one.depth for one in wanted if not one.open), default=0))
    numbers = [{subtree: at for at, subtree in enumerate(subtrees)} for subtrees, _ in levels]
    marks = [_marks(colours, len(subtrees)) for subtrees, colours in levels]
    around = sparse.csc_array(neighbours(data.adjacency) @ marks[0])

    def reaching(table: sparse.csc_array, column: int | None, least: int = 1) -> Ints:
        part = slice(0) if column is None else slice(*table.indptr[column : column + 2])
        return table.indices[part][table.data[part] >= least]

    def roots(one: Subtree) -> Ints:
        if not one.open:
            return reaching(marks[one.depth], numbers[one.depth].get(one))
        found = reaching(marks[0], numbers[0].get(Subtree(one.root)))
        for branch, copies in Counter(one.branches).items():
            found = found[np.isin(found, reaching(around, numbers[0].get(branch), copies))]
        return found

    columns = [np.zeros(0, np.int32), *map(roots, wanted)]
    ends = np.cumsum(list(map(len, columns)))
    return sparse.csc_array((np.ones(ends[-1]), np.concatenate(columns), ends), (data.n_nodes, len(wanted)))


def counts(data: GraphCollection, roots: sparse.csc_array) -> sparse.csr_array:
    """Graphs x substructures: how many of these roots each graph has."""
    return sparse.csr_array(_marks(data.graph_of, data.n_graphs).T @ roots)


@dataclass(frozen=True)
class Nodes(Quantity):
    """``nodes(N(O, O, C))``: how many of a graph's nodes are the root of this substructure."""

    function = "nodes"
    scale = "count"
    noun = "graph"

    subtree: Subtree

    @classmethod
    def parse(cls, tokens: Tokens) -> Self:
        return cls(Subtree.parse(tokens))

    def arguments(self) -> str:
        return str(self.subtree)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(sorted(self.subtree.types))

    @classmethod
    def evaluate(cls, quantities: Sequence[Self], evaluator: Evaluator) -> Floats:
        data = evaluator.data
        if untyped := set().union(*(one.features for one in quantities)) - set(data.type_names):
            raise InputError(f"{min(untyped)!r} is a feature of these graphs, but not a node type", data.name)
        return counts(data, roots_of(data, [one.subtree for one in quantities]))[evaluator.targets].toarray()

    def meaning(self, header: Header) -> Hashable:
        return header.directed
