import numpy as np
import pytest

from axsolve.numerics.compiled import equal_runs, in_threads, kernel_array


def test_threads_keep_the_order_of_the_blocks():
    assert list(in_threads(lambda block: block**2, range(50), 3)) == [block**2 for block in range(50)]


def test_a_kernel_array_is_contiguous_and_leaves_its_source_writable():
    source = np.arange(6.0)
    assert not kernel_array(source).flags.writeable and source.flags.writeable
    assert kernel_array(source[::2]).flags.c_contiguous


@pytest.mark.parametrize("count", [0, 1, 40, 1000])
def test_runs_cover_the_items_in_order_and_share_the_work(count):
    work = np.random.default_rng(0).random(count)
    runs = list(equal_runs(work, 20))
    assert [item for start, stop in runs for item in range(start, stop)] == list(range(count))
    assert all(start < stop and work[start:stop].sum() < 21 for start, stop in runs)
