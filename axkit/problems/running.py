"""Running work on many targets: in chunks, on every core or on a cluster, with progress and checkpoints."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from axkit.arrays import Ints
from axkit.problems.checkpoints import Checkpoints
from axkit.problems.chunks import Arrays, Chunk, Task
from axkit.problems.notices import Forecast
from axkit.problems.setting import Setting
from axkit.progress import progress
from axsolve.numerics.compiled import in_threads

Values = dict[str, Any]  # arrays and scalars by name. A None is left out on the way.


class _Place(NamedTuple):
    client: Any = None
    checkpoints: Path | None = None
    forecast: bool = True


_place = ContextVar("place", default=_Place())  # noqa: B039 - a tuple cannot change


@contextmanager
def running(*, client: Any = None, checkpoints: Path | None = None, forecast: bool = True) -> Iterator[None]:
    """Run the block's chunks on a Dask client; keep finished ones in a folder until the block ends well.

    A caller that makes its own `forecast` of the whole work turns off those of its parts.
    """
    outer = _place.get()
    token = _place.set(
        _Place(client or outer.client, checkpoints or outer.checkpoints, forecast and outer.forecast)
    )
    try:
        yield
    finally:
        _place.reset(token)
    if checkpoints:
        Checkpoints.clear(checkpoints)


def in_chunks(
    setting: Setting,
    task: Task,
    chunks: Iterable[Chunk | Callable[[], Chunk]],
    total: int,
    description: str,
    *,
    advice: str = "",
    written: bool = False,
) -> Iterator[tuple[Chunk, Arrays]]:
    """Each chunk with its result, in order. Only a few are in memory at a time.

    A chunk that is large or slow to make is given as a function. Its thread makes it, and keeps only targets.
    The forecast of long work ends with the `advice`, and has a size if the results are `written` to a file.
    """
    client, folder, forecasts = _place.get()  # now, not when the first result is asked for

    def results() -> Iterator[tuple[Chunk, Arrays]]:
        with ExitStack() as stack:
            work: Callable[[Chunk], Arrays] = partial(task, setting)
            threads = None
            if client is not None:
                from axkit.problems.cluster import on_workers

                work, threads = stack.enter_context(on_workers(client, setting, task))
            if folder is not None:
                work = partial(Checkpoints(folder, setting, task).once, work)
            advance = stack.enter_context(progress(description, total))
            count = len(chunks) if isinstance(chunks, list) else 0  # listed chunks are about equal in work
            forecast = Forecast(description, count or total, advice)

            def run(given: Chunk | Callable[[], Chunk]) -> tuple[Chunk, Arrays]:
                if not callable(given):
                    return given, work(given)
                return Chunk((chunk := given()).targets, {}), work(chunk)

            for chunk, result in stack.enter_context(closing(in_threads(run, chunks, threads))):
                advance(len(chunk.targets))
                if forecasts:
                    size = written * sum(array.nbytes for array in result.values())
                    forecast.advance(1 if count else len(chunk.targets), size)
                yield chunk, result

    return results()


def one_by_one(
    setting: Setting,
    work: Callable[..., Values],
    targets: Ints,
    given: Callable[[int], Values],
    description: str,
    **options: Any,
) -> Iterator[tuple[int, Values]]:
    """Each target with ``work(setting, target, **given(target), **options)``. Each is a chunk of its own."""

    def chunk(target: int) -> Chunk:
        return Chunk(np.array([target]), _as_arrays(given(target)))

    chunks = (partial(chunk, target) for target in targets.tolist())
    results = in_chunks(setting, partial(_one, work, **options), chunks, len(targets), description)
    return ((each.targets.item(), _as_values(result)) for each, result in results)


def _one(work: Callable[..., Values], setting: Setting, chunk: Chunk, **options: Any) -> Arrays:
    return _as_arrays(work(setting, chunk.targets.item(), **_as_values(chunk.given), **options))


def _as_arrays(values: Values) -> Arrays:
    return {name: np.asarray(value) for name, value in values.items() if value is not None}


def _as_values(arrays: Arrays) -> Values:
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}
