"""Variables, and what every kind of them must say about itself. The kinds are in `kinds`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError
from axkit.text import first_few, plain
from axsolve.fixed_sets import pair_keys
from axsolve.numerics.exact import Mask

EVERY = -1  # in a column of a claim: every node, or every feature
SHOWN = 5  # names on a line
Names = Sequence[str]


class Unit:
    """What an answer counts and names, as rows of integers. By default, nodes."""

    plural = "nodes"
    columns: ClassVar[tuple[str, ...]] = ("node",)  # what each integer of a row numbers
    attribute: ClassVar[str] = "items"  # the attribute of a result that lists them

    def __init__(self, model: Any, graph: Any) -> None:
        self.model, self.graph = model, graph

    @property
    def noun(self) -> str:
        return self.plural.removesuffix("s")

    @classmethod
    def shown(cls, rows: np.ndarray) -> np.ndarray:
        """The rows as users get them: k integers, or k rows where there are several columns."""
        return rows if cls.columns[1:] else rows[:, 0]

    def names(self, target: int) -> tuple[Names, ...]:
        """For each column, the name of each number."""
        return (self.graph.ids,)

    def captions(self, target: int) -> Names:
        """The names of the last column for a screen, where variables are grouped by it."""
        return self.names(target)[-1]

    def in_brief(self, target: int, rows: Ints) -> str:
        """The first few, for people."""
        names = *self.names(target)[:-1], self.captions(target)
        listed = [" -> ".join(plain(own[i]) for own, i in zip(names, row, strict=True)) for row in rows]
        return first_few(listed, SHOWN)

    def spread(self, rows: Ints) -> str:
        """What to say after the number of these rows."""
        return ""


class Kind(Unit, ABC):
    """A kind of variable of one model on its data. It owns all that differs between the kinds."""

    zeroing = "remove"  # what setting one to 0 is called
    held = ""  # a sentence on what stays fixed though a change to the raw input would move it
    headings: ClassVar[tuple[str, ...]] = ("node", "feature")  # in a CSV file; any past `columns` stay empty
    selectors: ClassVar[tuple[str, ...]] = ("nodes",)  # for keep, avoid and costs; the first names itself

    @cached_property
    def bound(self) -> Any:
        """The data as the model sees them."""
        return self.model.bind(self.graph)

    @cached_property
    def order(self) -> Ints | None:
        """Where the user's data keep each of the model's features; None if in the model's own order."""
        return self.model.columns(self.graph)

    @classmethod
    def feature_names_of(cls, model: Any, graph: Any) -> tuple[str, ...]:
        """What the numbers in its column "feature" stand for."""
        return graph.feature_names

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return self.feature_names_of(self.model, self.graph)

    def per_feature(self, mask: np.ndarray) -> np.ndarray:
        """A mask whose last axis follows `feature_names`, as one that follows the graph's features."""
        return mask

    def told(self, rows: Ints, values: Floats) -> list[Any]:
        """A solver's values for these variables, as users would write them."""
        return values.tolist()

    def units(self) -> dict[str, tuple[Unit, list[int]]]:
        """What ``by=`` may be, the default first: each unit, and the columns of a variable that name it."""
        return {self.selectors[0].removesuffix("s"): (self, list(range(len(self.columns))))}

    @classmethod
    def renumbered(cls, rows: Any, features: Ints | None) -> Any:
        """Rows, or `FixedSets` of them, for data that keep feature j in the column ``features[j]``."""
        return rows

    def checked(self, target: int, rows: np.ndarray) -> Ints:
        """A user's indices, if each names something."""
        for what, column, names in zip(self.columns, rows.T, self.names(target), strict=True):
            if len(unknown := column[(column < 0) | (column >= len(names))]):
                raise InputError(f"unknown {what} {unknown[0]}: indices run from 0 to {len(names) - 1:,}")
        return rows.astype(np.int64)

    def number(self, target: int, column: str, name: str) -> int:
        """The index that a CSV file means by a name in one of the `columns`."""
        return self.graph.index(name)

    def named(self, target: int, cells: Sequence[str]) -> tuple[int, ...]:
        """The row that a CSV file means by a cell for each of the `columns`. An empty one is EVERY."""
        cells = cells[: len(self.columns)]
        listed = zip(self.columns, cells, strict=True)
        return tuple(self.number(target, column, cell) if cell else EVERY for column, cell in listed)

    def nodes_of(self, rows: Ints) -> Ints:
        """For each variable, a row of the nodes that it belongs to."""
        return rows[:, :1]

    def hops_of(self, rows: Ints, distances: Ints) -> Ints:
        """The hop of each variable, given each node's distance from the target."""
        return distances[rows[:, 0]]

    def mask_shapes(self, target: int) -> list[tuple[int, ...]]:
        """The shapes that a mask of scores may have, the fullest first."""
        count = len(self.names(target)[0])
        return [(count, self.graph.n_features), (count, 1)]

    def scored(self, target: int, mask: np.ndarray) -> tuple[Ints, Floats]:
        """The rows that a mask scores other than 0, and their scores. A node scores as its best feature."""
        best = mask.max(axis=1)
        return np.argwhere(best), best[best != 0]

    def listing(self) -> str:
        """What a user must pass to list some."""
        return f"k integers, the {self.plural}"

    def promise(self, usual: str) -> str:
        """What a proof says after "holds", given the domain's words for it."""
        return usual

    def exclusions(self, usual: str) -> str:
        """What it leaves out, likewise."""
        return f"{self.held} {usual}".lstrip()

    def at(self, target: int) -> Any:
        """This kind on the graph that a target's variables lie in."""
        return self

    def changed(self, target: int, rows: Ints, values: Floats) -> Any:
        """The `counterexample`, for a kind that needs the target to make it."""
        return self.counterexample(rows, values)

    def outcome(self, target: int, rows: Ints, values: Floats) -> tuple[Floats, int]:
        """A target's logits and class where these variables take these values."""
        return self.replay(target, self.changed(target, rows, values))

    @abstractmethod
    def counterexample(self, rows: Ints, values: Floats) -> Any:
        """The input in which these variables take these values."""

    @abstractmethod
    def replay(self, target: int, counterexample: Any) -> tuple[Floats, int]:
        """A target's logits and class on such an input."""


def distinct_keys(rows: Ints) -> Ints:
    """The rows' keys, sorted, once each. On millions of rows this is far quicker than `np.unique`."""
    keys = np.sort(pair_keys(rows))
    return keys[np.diff(keys, prepend=EVERY) != 0]


@dataclass(frozen=True, eq=False)
class Variables:
    """Some of one target's variables: a kind, and a row for each, numbered as in the user's data."""

    kind: Unit
    target: int
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Any) -> "Variables":
        return replace(self, rows=self.rows[chosen])

    @property
    def shown(self) -> Ints:
        return self.kind.shown(self.rows)

    def cells(self, width: int = 0) -> Iterator[list[str]]:
        """Each one's names, a column each, and then empty cells up to a width."""
        names = self.kind.names(self.target)
        empty = [""] * (width - len(names))
        return (
            [str(own[i]) for own, i in zip(names, row, strict=True)] + empty for row in self.rows.tolist()
        )

    def named(self) -> list[Any]:
        """For machines: `shown`, with names for numbers."""
        return self.kind.shown(np.array(list(self.cells()), object).reshape(self.rows.shape)).tolist()

    def in_brief(self) -> str:
        """For people: the first few."""
        return self.kind.in_brief(self.target, self.rows)

    def locate(self, members: Ints) -> tuple[Mask, int]:
        """Which of these the members fix, and how many members are none: they cannot move or matter."""
        whole = np.any(members == EVERY, axis=1)
        keys, wanted = distinct_keys(members[~whole]), pair_keys(self.rows)
        fixed = np.append(keys, EVERY)[np.searchsorted(keys, wanted)] == wanted
        idle = len(keys) - int(fixed.sum())
        for own, named in zip(self.rows.T, members[whole].T, strict=True):
            fixed |= np.isin(own, named)
        return fixed, idle

    def ranked(self, ranking: Ints) -> Ints:
        """The positions of those that a ranking names, each at its first mention."""
        ranks = self._mentions(ranking)
        return np.argsort(ranks, kind="stable")[: np.count_nonzero(ranks < len(ranking))]

    def best(self, ranking: Ints, count: int) -> Ints:
        """The first entries of a ranking that each name some more of these. One may be a whole feature."""
        ranks = self._mentions(ranking)
        return ranking[np.unique(ranks[ranks < len(ranking)])[:count]]

    def _mentions(self, ranking: Ints) -> Ints:
        """Where a ranking first names each of these, or else its length."""
        ranks = np.full(len(self), len(ranking))
        keys, firsts = np.unique(pair_keys(ranking + 1), return_index=True)
        for whole in (slice(0), *range(len(self.kind.columns))) if len(keys) else ():
            named = self.rows.astype(np.int64)
            named[:, whole] = EVERY
            wanted = pair_keys(named + 1)
            at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            ranks = np.where(keys[at] == wanted, np.minimum(ranks, firsts[at]), ranks)
        return ranks
