import numpy as np

from axsolve.numerics.compiled import in_threads, kernel_array


def test_threads_keep_the_order_of_the_blocks():
    assert list(in_threads(lambda block: block**2, range(50), 3)) == [block**2 for block in range(50)]


def test_a_kernel_array_is_contiguous_and_leaves_its_source_writable():
    source = np.arange(6.0)
    assert not kernel_array(source).flags.writeable and source.flags.writeable
    assert kernel_array(source[::2]).flags.c_contiguous
