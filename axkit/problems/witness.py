"""A witness: values of the variables at which a prediction loses its lead."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from axkit.arrays import Floats, Ints
from axkit.problems.deletions import Deletion
from axkit.problems.variables import Kind, Variables
from axsolve.numerics.exact import Mask


@dataclass(frozen=True, eq=False)
class Witness:
    kind: Kind
    variables: Variables
    old: Floats
    new: Floats
    claim: Variables | None = field(default=None, kw_only=True)  # the set that it refutes, if any

    @cached_property
    def counterexample(self) -> Any:
        """The whole changed input."""
        return self.kind.changed(self.variables.target, self.variables.rows, self.new)

    @property
    def removed(self) -> Ints | None:
        """The edges or nodes that it deletes, where those are the variables."""
        if not isinstance(self.kind, Deletion):
            return None
        _ = self.counterexample  # making it lets the model take that graph, whoever builds it
        return self.moves()[0].shown

    def replay(self) -> tuple[Floats, int]:
        """The target's logits and class there."""
        return self.kind.outcome(self.variables.target, self.variables.rows, self.new)

    def moves(self) -> tuple[Variables, list[Any], list[Any]]:
        """The variables that change, with their old and new values."""
        moved = self.new != self.old
        old, new = (self.kind.told(self.variables.rows[moved], each[moved]) for each in (self.old, self.new))
        return self.variables[moved], old, new

    def actions(self) -> Iterator[tuple[str, Mask]]:
        """The variables that change, under the verb for what happens to them."""
        old, new = self.old != 0, self.new != 0
        for verb, chosen in {self.kind.zeroing: ~new, "add": ~old, "move": old & new}.items():
            if (moved := chosen & (self.new != self.old)).any():
                yield verb, moved
