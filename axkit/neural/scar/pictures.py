"""The reliability diagram: accuracy against confidence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from axkit.drawing.pictures import BLUE, GREY, INK, Figure
from axkit.neural.scar.confidence import Reliability


def scar_diagram(facts: Mapping[str, Any]) -> Figure:
    """A model beside its baselines, from ``notes["scar"]``. Bars over the diagonal mean under-confidence."""
    curves = {name: Reliability(**row["bins"]) for name, row in facts["figures"].items()}
    figure = Figure(figsize=(0.6 + 3 * len(curves), 4.2), layout="constrained")
    grid = figure.subplots(2, len(curves), sharex=True, sharey="row", height_ratios=[3, 1], squeeze=False)
    for (name, bins), top, bottom in zip(curves.items(), *grid, strict=True):
        width, filled = 1 / len(bins.counts), np.flatnonzero(bins.counts)
        middles = (filled + 0.5) * width
        top.bar(middles, np.take(bins.accuracy, filled), 0.9 * width, color=BLUE)
        top.plot([0, 1], [0, 1], "--", color=INK, linewidth=1, label="perfect calibration")
        top.set(xlim=(0, 1), ylim=(0, 1.02))
        top.set_title(f"{name}\nECE {bins.ece:.1%}", fontsize=10, parse_math=False)
        bottom.bar(middles, np.take(bins.counts, filled), 0.9 * width, color=GREY)
        bottom.set_xlabel("confidence")
    grid[0, 0].set_ylabel("accuracy")
    grid[1, 0].set_ylabel("predictions")
    grid[0, 0].legend(loc="upper left", frameon=False, fontsize=8)
    for axis in (grid[0, 0].xaxis, grid[0, 0].yaxis):
        axis.set_major_formatter("{x:.0%}")
    return figure
