import numba
import numpy as np
import pytest

from axsolve.numerics import lanes


@numba.njit
def worked_out(a, b, factor, out):
    left, right = lanes.load(a, 1), lanes.load(b, 0)
    lanes.store(out, 2, lanes.positive_part(left * lanes.each(factor) - right) + right)
    return lanes.all_above(right, factor)


def test_each_lane_rounds_as_numpy_does():
    random, answers = np.random.default_rng(0), set()
    for _ in range(200):
        a, b, factor, out = random.normal(size=9), random.normal(size=8), random.normal() - 1, np.zeros(11)
        answers.add(above := worked_out(a, b, factor, out))
        assert above == (b > factor).all()
        assert out.tolist() == [0, 0, *(np.maximum(a[1:] * factor - b, 0) + b), 0]
    assert answers == {False, True}
    assert not worked_out(a, np.append(np.ones(7), np.nan), 0.0, out)


@pytest.mark.parametrize(("dtype", "width"), [(np.float64, 24), (np.float32, 32)])
def test_padded_rows_are_whole_cache_lines(dtype, width):
    padded = lanes.padded(np.ones((3, 17), dtype))
    assert (padded.shape, padded.ctypes.data % 64, padded[:, :17].all()) == ((3, width), 0, True)
    assert not padded[:, 17:].any()
