"""The roundest threshold that does about as well as the best."""

import math
from collections.abc import Iterator

import numpy as np

from axkit.arrays import Floats

DATE_RANGE = (-719_162, 2_932_896)  # the years 1 to 9999, in days


def _round_numbers(middle: float, width: float, *, date: bool) -> Iterator[float]:
    """Numbers ever closer to `middle`, and ever less round."""
    if date and DATE_RANGE[0] < middle < DATE_RANGE[1]:
        for unit in "YMDhms":
            start = np.datetime64(round(middle * 86_400), "s").astype(f"datetime64[{unit}]")
            yield from (
                float((start + more - np.datetime64(0, "s")) / np.timedelta64(1, "D")) for more in (0, 1)
            )
    yield 0.0
    for power in range(math.ceil(math.log10(max(abs(middle), width))), -300, -1):
        for step in (100, 50, 25):
            yield float(f"{round(middle / float(f'{step}e{power - 2}')) * step}e{power - 2}")


def roundest(low: float, high: float, *, date: bool = False) -> float:
    """The roundest number or date from `low` to `high`, which differ."""
    found = _round_numbers(low / 2 + high / 2, high - low, date=date)
    return next((number for number in found if low <= number <= high), high)


def best_range(values: Floats, gains: Floats, slack: float) -> tuple[float, float] | None:
    """Two values between which a cut leaves the most gain above it, within `slack`; None if all are one."""
    levels, places = np.unique(values, return_inverse=True)
    if len(levels) < 2:
        return None
    above = np.bincount(places, gains)[:0:-1].cumsum()[::-1]  # of a cut after each level but the last
    best, poor = above.argmax(), np.flatnonzero(above < above.max() - slack)
    return float(levels[poor[poor < best].max(initial=-1) + 1]), float(
        levels[poor[poor > best].min(initial=len(above))]
    )
