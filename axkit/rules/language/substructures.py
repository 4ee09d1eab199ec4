"""Rooted substructures of a graph, as quantities that rules count.

A substructure is a Weisfeiler-Lehman subtree. ``N`` is any node of type N. ``N(O, O, C)`` is such a node
whose neighbours are exactly two O and a C. ``O(N(O, O, C))`` also says what the neighbours' neighbours are.
"""

from collections.abc import Hashable, Sequence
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
    """A node's type and, unless the description ends here, all its neighbours."""

    root: str | None
    branches: "tuple[Subtree, ...] | None" = None

    @classmethod
    def of(cls, root: str | None, branches: "Sequence[Subtree]") -> "Subtree":
        """The subtree with its branches in their one order."""
        return cls(root, tuple(sorted(branches, key=str, reverse=True)))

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

    @cached_property
    def _text(self) -> str:
        name = self.root
        root = _ANY if name is None else name if name.isascii() and name.isidentifier() else quoted(name)
        if self.branches is None:
            return root
        runs = [(text, len(list(run))) for text, run in groupby(map(str, self.branches))]
        return f"{root}({', '.join(f'{n} {text}' if n > 4 else ', '.join([text] * n) for text, n in runs)})"

    def __str__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subtree) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def colourings(data: GraphCollection, depth: int) -> list[tuple[list[Subtree], Ints]]:
    """For each depth from 0: the distinct subtrees, and which of them is rooted at each node.

    A node's neighbours are those with an edge to it. Loops and weights do not count.
    """
    links = sparse.csr_array(data.adjacency.T != 0)
    links = sparse.csr_array(sparse.triu(links, 1) + sparse.tril(links, -1))
    roots = [*data.type_names, None]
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


def counts(data: GraphCollection, subtrees: list[Subtree], colours: Ints) -> sparse.csr_array:
    """Graphs x subtrees: how many nodes of each graph root each subtree."""
    ones = np.ones(data.n_nodes)
    return sparse.csr_array((ones, (data.graph_of, colours)), shape=(data.n_graphs, len(subtrees)))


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
        values = np.zeros((len(evaluator.targets), len(quantities)))
        wanted = [one.subtree for one in quantities]
        for depth, (subtrees, colours) in enumerate(colourings(data, max(one.depth for one in wanted))):
            column = {subtree: i for i, subtree in enumerate(subtrees)}
            here = [i for i, one in enumerate(wanted) if one.depth == depth and one in column]
            table = counts(data, subtrees, colours)[evaluator.targets]
            values[:, here] = table[:, [column[wanted[i]] for i in here]].toarray()
        return values

    def meaning(self, header: Header) -> Hashable:
        return header.directed
