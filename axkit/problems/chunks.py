"""The unit of work that threads, checkpoints and clusters pass around."""

from functools import partial
from typing import Any, NamedTuple

from numpy.typing import NDArray

from axkit.arrays import Ints

Arrays = dict[str, NDArray[Any]]
# ``task(setting, chunk)``: module-level functions, with JSON values as the bound keywords.
Task = partial[Arrays]


class Chunk(NamedTuple):
    """Some targets. It depends on neither the number of threads nor that of workers."""

    targets: Ints
    given: Arrays  # whatever else the task needs for them
