"""Running work on many targets: in chunks, on every core or on a cluster, with progress and checkpoints."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from axkit.arrays import Ints
from axkit.problems.checkpoints import Arrays, Checkpoints
from axkit.problems.lowering import Lowering
from axkit.progress import progress
from axsolve.numerics.compiled import in_threads

Result = TypeVar("Result")


class Chunk(NamedTuple):
    """A unit of work. It depends on neither the number of threads nor that of workers."""

    targets: Ints
    given: Arrays  # whatever else the task needs for these targets


# ``task(lowering, chunk)``: a module-level function, with JSON values as its bound keywords.
Task = partial[Arrays]


class _Setting(NamedTuple):
    client: Any = None
    checkpoints: Path | None = None


_setting = ContextVar("setting", default=_Setting())  # noqa: B039 - a tuple cannot change


@contextmanager
def running(*, client: Any = None, checkpoints: Path | None = None) -> Iterator[None]:
    """Run the block's chunks on a Dask client; keep finished ones in a folder until the block ends well."""
    outer = _setting.get()
    token = _setting.set(_Setting(client or outer.client, checkpoints or outer.checkpoints))
    try:
        yield
    finally:
        _setting.reset(token)
    if checkpoints:
        Checkpoints.clear(checkpoints)


def in_chunks(
    lowering: Lowering, task: Task, chunks: Iterable[Chunk], total: int, description: str
) -> Iterator[tuple[Chunk, Arrays]]:
    """Each chunk with its result, in order. Only a few are in memory at a time."""
    client, folder = _setting.get()  # now, not when the first result is asked for

    def results() -> Iterator[tuple[Chunk, Arrays]]:
        with ExitStack() as stack:
            work: Callable[[Chunk], Arrays] = partial(task, lowering)
            threads = None
            if client is not None:
                from axkit.problems.cluster import on_workers

                work, threads = stack.enter_context(on_workers(client, lowering, task))
            if folder is not None:
                work = partial(Checkpoints(folder, lowering, task).once, work)
            advance = stack.enter_context(progress(description, total))
            done = in_threads(lambda chunk: (chunk, work(chunk)), chunks, threads)
            for chunk, result in stack.enter_context(closing(done)):
                advance(len(chunk.targets))
                yield chunk, result

    return results()


def in_blocks(
    lowering: Lowering, targets: Ints, work: Callable[[int, int], Result], description: str
) -> Iterator[Result]:
    """``work(start, stop)`` for runs of the targets, in order, on this machine."""
    blocks = list(lowering.blocks(targets))
    with progress(description, len(targets)) as advance:
        for (start, stop), result in zip(blocks, in_threads(lambda block: work(*block), blocks), strict=True):
            advance(stop - start)
            yield result
