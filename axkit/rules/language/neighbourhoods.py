"""What lies around some target nodes, computed without touching the rest of the graph."""

import numpy as np

from axkit.arrays import Ints

BLOCK_VALUES = 4_000_000  # dense values in flight
CHUNK_TARGETS = 512  # targets whose neighbourhoods are listed at once


def chunks(targets: Ints) -> list[Ints]:
    """The targets in runs small enough to list their neighbourhoods. Never an empty list."""
    return np.split(targets, range(CHUNK_TARGETS, len(targets), CHUNK_TARGETS))
