"""How kernels are compiled, and how blocks of work reach the threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numba
import numba.extending
import numpy as np
from numpy.typing import DTypeLike, NDArray

Block = TypeVar("Block")
Result = TypeVar("Result")

# Numba checks a cached kernel against its own file only, not against those of the kernels it calls. So the
# cache is named after all the sources that it can call, and no edit or upgrade can leave old code running.
_PACKAGE = Path(__file__).parents[1]
_SHARED = ("numerics", "network", "search")


@cache
def _digest(folder: str) -> str:
    files = sorted(file for each in {folder, *_SHARED} for file in (_PACKAGE / each).rglob("*.py"))
    return sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]


def _compiler(**options: Any) -> Any:
    def compiled(function: Any) -> Any:
        function.__qualname__ += f"_{_digest(function.__module__.removeprefix('axsolve.').partition('.')[0])}"
        jit = partial(numba.njit, nogil=True, error_model="numpy", **options)
        try:
            return jit(cache=True)(function)
        except RuntimeError:  # Numba can write neither beside the code nor at home: compile in each run
            return jit()(function)

    return compiled


# Strict IEEE arithmetic in program order, as the error bounds assume.
kernel = _compiler()
# For kernels that allocate nothing. Counting references to their arrays would cost more than their work.
leaf = _compiler(_nrt=False, forceinline=True)
# For a sum whose error bound holds in any order, so that it may use vector instructions.
reordering = _compiler(_nrt=False, fastmath={"reassoc"})
# For a large kernel that allocates nothing.
borrowing = _compiler(_nrt=False)

# For what only such kernels call. It is cached in them, and compiles far faster with no way in from Python.
_inner: Any = partial(
    numba.njit, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy"
)
inner = _inner()
small = _inner(forceinline=True)
unordered = _inner(fastmath={"reassoc"})
# Pasted into its caller, so it may return part of an array, and what it calls is not optimised again.
pasted = _inner(inline="always")
# Emits LLVM instructions. Callers leave out its first parameter, which a type checker cannot know.
intrinsic: Any = numba.extending.intrinsic


def kernel_array(values: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A contiguous read-only view. Numba compiles anew for each layout, so kernels get just this one."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def thread_count() -> int:
    """NUMBA_NUM_THREADS, or what `numba.set_num_threads` chose; by default, every core."""
    try:
        numba.threading_layer()
    except ValueError:  # Numba's pool is not running, and starting it would reset torch's thread count
        return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return numba.get_num_threads()


def equal_runs(work: NDArray[np.float64], most: float) -> Iterator[tuple[int, int]]:
    """Runs of items, as (start, stop), of about equal `work`: at `most` so much, and several if small."""
    total = work.sum()
    count = max(int(total // most) + 1, min(8, len(work) // 16))
    ends = np.cumsum(work).searchsorted(np.arange(1, count) * total / count)
    return pairwise(sorted({0, *ends.tolist(), len(work)}))


def in_threads(
    work: Callable[[Block], Result], blocks: Iterable[Block], threads: int | None = None
) -> Generator[Result, None, None]:
    """`work` on each block, in order, only a few ahead. Kernels release the GIL, so they run side by side."""
    threads = threads or thread_count()
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(work, block))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
