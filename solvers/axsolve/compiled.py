"""How kernels are compiled, and how blocks of work reach the threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

Block = TypeVar("Block")
Result = TypeVar("Result")

# Strict IEEE arithmetic in program order, as the error bounds assume.
kernel: Any = numba.njit(cache=True, nogil=True, error_model="numpy")
# For kernels that allocate nothing. Counting references to their arrays would cost more than their work.
leaf: Any = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False, forceinline=True)
# For a sum whose error bound holds in any order, so that it may use vector instructions.
reordering: Any = numba.njit(cache=True, nogil=True, _nrt=False, fastmath={"reassoc"})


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


def in_threads(
    work: Callable[[Block], Result], blocks: Iterable[Block], threads: int | None = None
) -> Iterator[Result]:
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
