"""Running work on many targets: in blocks, on every core, with progress."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from axsolve.compiled import in_threads

from axkit.arrays import Ints
from axkit.models.lowering import Lowering
from axkit.progress import progress

Result = TypeVar("Result")


def in_blocks(
    lowering: Lowering, targets: Ints, work: Callable[[int, int], Result], description: str
) -> Iterator[Result]:
    """``work(start, stop)`` for runs of the targets, in order."""
    blocks = list(lowering.blocks(targets))
    with progress(description, len(targets)) as advance:
        for (start, stop), result in zip(blocks, in_threads(lambda block: work(*block), blocks), strict=True):
            advance(stop - start)
            yield result
