from types import SimpleNamespace

import numba
import pytest
from numba.extending import overload

from axsolve.numerics import clock


@pytest.fixture
def wall(monkeypatch):
    """The time of day, which only the test moves."""
    wall = SimpleNamespace(seconds=100.0, monotonic=lambda: wall.seconds)
    monkeypatch.setattr(clock, "time", wall)
    monkeypatch.setattr(clock._clock, "_state", clock._clock._state)
    return wall


@pytest.mark.parametrize("fails", [False, True])
def test_compiling_takes_nothing_from_a_time_limit(fails, wall):
    deadline, left = clock.deadline_after(5), []

    def slow_to_compile():
        raise NotImplementedError

    @overload(slow_to_compile)
    def implementation():
        wall.seconds += 60
        left.append(deadline - clock.now())
        return None if fails else lambda: 1

    wall.seconds += 2
    kernel = numba.njit(lambda: slow_to_compile())
    if fails:
        with pytest.raises(numba.TypingError):
            kernel()
    else:
        assert kernel() == 1
    assert left and left == pytest.approx([3] * len(left))
    wall.seconds += 1
    assert deadline - clock.now() == pytest.approx(2)
