"""What is said on standard error before a long wait."""

import sys
from math import inf
from time import monotonic

from numba.core import event

from axsolve.numerics.clock import now

_SAMPLE, _LONG = 2, 20  # seconds: of work to judge from, and of work left that is worth a notice


class CompilingNotice(event.Listener):
    """Numba tells of a kernel only if it is not in the cache. The general solver takes far the longest."""

    def __init__(self) -> None:
        self._announced, self._until = 0, -inf  # the last wait, and when it was to end

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__
        seconds = 45 if module.startswith("axsolve.general.") else 15 * module.startswith("axsolve.")
        if seconds > self._announced or (seconds and monotonic() > self._until):
            self._announced, self._until = seconds, monotonic() + seconds
            print(f"Compiling a solver for its first use; this can take {seconds} seconds.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", CompilingNotice())


class Forecast:
    """Says once how long some work will take, if its first steps show that to be long."""

    def __init__(self, description: str, total: int, advice: str = "") -> None:
        self._description, self._total, self._advice = description, total, advice
        self._start, self._done, self._written, self._told = now(), 0, 0, False

    def advance(self, amount: int, written: int = 0) -> None:
        """Count some work, and the bytes that it adds to a file."""
        self._done, self._written = self._done + amount, self._written + written
        spent, scale = now() - self._start, self._total / max(self._done, 1)
        if not self._told and spent >= _SAMPLE and spent * (scale - 1) >= _LONG:
            self._told = True
            time = _about(spent * scale, {"hours": 3600, "minutes": 60, "seconds": 1})
            size = _about(self._written * scale, {"GB": 10**9, "MB": 10**6, "kB": 10**3})
            file = f" and write about {size}" * bool(self._written)
            print(
                f"{self._description} will take about {time}{file}. {self._advice}".rstrip(), file=sys.stderr
            )


def _about(amount: float, units: dict[str, int]) -> str:
    """Two digits of the largest unit that there are two of."""
    unit = next((name for name, size in units.items() if amount >= 2 * size), list(units)[-1])
    return f"{float(f'{amount / units[unit]:.2g}'):,g} {unit}"
