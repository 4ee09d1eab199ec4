"""A diagram of nodes and links, with labels that keep out of each other's way."""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.drawing.pictures import INK, QUIET, RED, FancyArrowPatch, Line2D, LineCollection, Picture

_FONT, _LETTERS = 8, 28
_MOST_AVOIDED = 100  # links of one kind that labels keep off
_BEND = 0.12  # of an arrow whose reverse is drawn too
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)])


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


class Frame(NamedTuple):
    """The size of a picture in points, as is every length here."""

    width: float = 400
    height: float = 320
    margins: tuple[float, float] = (90, 100)  # what the nodes leave free, across and down
    longest: float = 90  # a unit of the layout is not magnified beyond this
    stretch: float = 1.4  # the most of one axis against the other

    def scale(self, points: Floats) -> Floats:
        room = np.subtract((self.width, self.height), self.margins)
        scale = room / np.maximum(np.ptp(points, axis=0), room / self.longest)
        return np.minimum(scale, self.stretch * scale.min())


_USUAL = Frame()


class Diagram:
    """Nodes at the points of a layout, with these areas. `arrows` are a directed graph's links: k x 2.

    What is drawn with a `meaning` enters the legend.
    """

    def __init__(
        self, points: Floats, areas: Floats, arrows: Ints | None = None, frame: Frame = _USUAL
    ) -> None:
        self._size = width, height = frame.width, frame.height
        self.figure = Picture(figsize=(width / 72, height / 72))
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        self._axes.axis("off")
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        self._points = (points - middle) * frame.scale(points) + [width / 2, 0.49 * height]
        self._areas, self._radii = areas, np.sqrt(areas) / 2
        self._arrows = None if arrows is None else set(map(tuple, arrows.tolist()))
        self._keys: list[Any] = []
        # What labels avoid, as boxes: x, y, half the width, half the height, and the cost of covering one.
        self._taken = [(*at, r, r, r / 2) for at, r in zip(self._points, self._radii, strict=True)]

    def dots(self, nodes: Any, colour: str, meaning: str = "") -> None:
        self._scatter(self._points[nodes], self._areas[nodes], meaning, c=colour, edgecolors="white")

    def rings(self, nodes: Any, colour: str, meaning: str, gap: float = 3) -> None:
        self._radii[nodes] += gap
        style = {"c": "none", "edgecolors": colour, "linewidths": 1.8}
        self._scatter(self._points[nodes], 4 * self._radii[nodes] ** 2, meaning, **style)

    def crosses(self, ends: Ints, meaning: str) -> None:
        """On nodes (k x 1) or on the middle of links (k x 2)."""
        places = np.array(
            [self._along(row[0], row[1], 0.5) if row[1:] else self._points[row[0]] for row in ends.tolist()]
        ).reshape(-1, 2)
        self._taken += [(*at, 4, 4, 5) for at in places]
        self._scatter(
            places,
            90 if len(ends) <= 12 else 45,
            meaning,
            marker="X",
            c=RED,
            edgecolors="white",
            linewidths=0.8,
        )

    def _scatter(self, places: Floats, areas: Any, meaning: str, **style: Any) -> None:
        if len(places):
            self._axes.scatter(places[:, 0], places[:, 1], s=areas, zorder=3, **style)
            self._keys += [self._axes.scatter([], [], s=50, label=meaning, **style)] * bool(meaning)

    def links(
        self, ends: Ints, colour: str, width: float, meaning: str = "", *, dashed: bool = False
    ) -> None:
        style: dict[str, Any] = {"color": colour, "linewidth": width, "linestyle": "--" if dashed else "-"}
        loops = ends[:, 0] == ends[:, 1]
        lines = [self._along(node, node, np.linspace(0, 1, 30)[:, None]) for node in ends[loops, 0]]
        if self._arrows is None:
            lines += list(self._points[ends[~loops]])
        else:
            for source, target in ends[~loops].tolist():
                bend = f"arc3,rad={self._bend(source, target)}"
                arrow = FancyArrowPatch(
                    self._points[source],
                    self._points[target],
                    mutation_scale=6 + 2.5 * width,
                    arrowstyle="-|>",
                    connectionstyle=bend,
                    shrinkA=self._radii[source],
                    shrinkB=self._radii[target],
                    **style,
                )
                self._axes.add_artist(arrow)
        self._axes.add_collection(LineCollection(lines, zorder=1, **style), autolim=False)
        for (source, target), share in product(ends[:_MOST_AVOIDED].tolist(), np.linspace(0.1, 0.9, 9)):
            self._taken.append((*self._along(source, target, share), 1, 1, width**2 / 12))
        self._keys += [Line2D([], [], label=meaning, **style)] * bool(meaning and len(ends))

    def _bend(self, source: int, target: int) -> float:
        return _BEND * ((target, source) in (self._arrows or ()))

    def _along(self, source: int, target: int, share: Any) -> Floats:
        """A point on a link. A loop is a circle above its node."""
        start, step = self._points[source], self._points[target] - self._points[source]
        if source == target:
            turn = 2 * np.pi * share
            return start + 8 * (np.sin(turn) * np.array([1, 0]) + (1 - np.cos(turn)) * np.array([0, 1]))
        return (
            start + share * step + 2 * share * (1 - share) * self._bend(source, target) * step[::-1] * [1, -1]
        )

    def name(self, nodes: Iterable[int], names: Iterable[str], letters: int = _LETTERS) -> None:
        """Label nodes, each on its emptiest side."""
        for node, name in zip(nodes, names, strict=True):
            half = self._half(text := _cut(name, letters))
            self._place(text, self._points[node] + _SIDES * (half + self._radii[node] + 1), INK)

    def note(self, ends: Ints, texts: Iterable[str], colour: str) -> None:
        """Label links."""
        for (source, target), text in zip(ends.tolist(), texts, strict=True):
            spots = product((0.5, 0.35, 0.65), _SIDES * (self._half(text) + 3))
            self._place(text, np.array([self._along(source, target, t) + side for t, side in spots]), colour)

    def inscribe(self, node: int | np.integer, text: str, colour: str, size: float) -> None:
        self._text(self._points[node] - [0, 0.09 * size], text, fontsize=size, color=colour)

    def _half(self, text: str) -> Floats:
        return _FONT * np.array([0.29 * len(text) + 0.1, 0.62])

    def _place(self, text: str, spots: Floats, colour: str) -> None:
        half, taken = self._half(text), np.array(self._taken)
        spots = spots.clip(half, self._size - half)
        covered = np.all(np.abs(spots[:, None] - taken[:, :2]) < half + taken[:, 2:4], axis=2)
        spot = spots[np.argmin(covered @ taken[:, 4])]
        self._taken.append((*spot, *half, 20))
        box = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
        self._text(spot, text, fontsize=_FONT, color=colour, bbox=box)

    def _text(self, at: Any, text: str, **style: Any) -> None:
        self._axes.text(at[0], at[1], text, ha="center", va="center", parse_math=False, zorder=4, **style)

    def finished(self, title: str, subtitle: str) -> Picture:
        width, height = self._size
        self._text((width / 2, height - 10), _cut(title, 70), fontsize=9.5, color=INK)
        self._text((width / 2, height - 23), subtitle, fontsize=8, color=QUIET)
        spacing = {"columnspacing": 1.2, "handletextpad": 0.4, "borderaxespad": 0.1}
        self._axes.legend(
            handles=self._keys, loc="lower center", ncols=4, frameon=False, fontsize=8, **spacing
        )
        return self.figure
