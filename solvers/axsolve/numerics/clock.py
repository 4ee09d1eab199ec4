"""The clock of time limits. It stands still while Numba compiles, so a first run searches as long as any."""

import time
from math import inf

from numba.core import event

NO_SEARCH = 0.0  # a deadline that has always passed


class _Clock(event.Listener):
    """Compilations nest, but Numba's lock keeps them to one thread at a time. Any thread may read."""

    def __init__(self) -> None:
        self._depth = 0
        self._state = 0.0, inf  # the seconds skipped and the moment of stopping, read and replaced as one

    def now(self) -> float:
        skipped, stopped = self._state
        return min(time.monotonic(), stopped) - skipped

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._state = self._state[0], time.monotonic()
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self._state = time.monotonic() - self.now(), inf


_clock = _Clock()
event.register("numba:compile", _clock)
now = _clock.now


def deadline_after(seconds: float | None) -> float:
    """The moment, on `now`, at which a time limit ends."""
    return inf if seconds is None else now() + seconds
