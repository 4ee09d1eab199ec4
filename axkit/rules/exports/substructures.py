"""The substructures of rules for graphs, flattened for the exports that run."""

from collections import Counter
from typing import Any, NamedTuple

from axkit.rules.language.classifier import Classifier
from axkit.rules.language.substructures import Subtree


class Pattern(NamedTuple):
    """A node is its root if it has this type, this many neighbours, and enough that root each branch."""

    type: str | None
    degree: int | None  # None for any
    branches: dict[int, int]  # by the number of a pattern one level less deep, how many


def flattened(rules: Classifier) -> dict[Subtree, Pattern]:
    """Those that the rules count and their branches, the shallow first. They are numbered in this order."""
    quantities: Any = rules.quantities
    found = level = [quantity.subtree for quantity in quantities]
    while level := [branch for one in level for branch in dict.fromkeys(one.branches or ())]:
        found = found + level
    number = {one: at for at, one in enumerate(sorted(dict.fromkeys(found), key=lambda one: one.depth))}
    return {
        one: Pattern(
            one.root,
            None if one.branches is None or one.open else len(one.branches),
            {number[branch]: copies for branch, copies in Counter(one.branches).items()},
        )
        for one in number
    }


def names_types(rules: Classifier) -> bool:
    """Whether the rules name types, and none by a number. A number in the data is then a code left unread."""
    names = [name for quantity in rules.quantities for name in quantity.features]
    return bool(names) and not any(name[:1].isdigit() for name in names)
