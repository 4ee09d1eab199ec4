"""Edge weights, whichever library they come from."""

from typing import Any

from scipy import sparse

from axkit.arrays import Ints
from axkit.errors import some, warn


def note_unused(names: list[str]) -> None:
    """Warn that these numbers on the edges were not taken as weights."""
    if names:
        warn(
            f"every edge weighs 1, as {some(names, 6)} is not used; "
            f"pass weight={names[0]!r} to use it, or weight=None"
        )


def summed(ends: Ints, weights: Any, n_nodes: int) -> sparse.csr_array:
    return sparse.csr_array((weights, (ends[0], ends[1])), shape=(n_nodes, n_nodes))
