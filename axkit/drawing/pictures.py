"""What every picture shares: Matplotlib, the palette, a layout for graphs, and saving."""

import warnings
from base64 import b64encode
from io import BytesIO
from typing import IO, Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.files import PathLike, as_path, replacing

try:
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D as Line2D
    from matplotlib.patches import FancyArrowPatch as FancyArrowPatch
except ImportError as error:
    raise InputError("pictures need Matplotlib; install axkit with its report extra") from error

BLUE, ORANGE, RED, GREY, QUIET, INK = "#2f6db3", "#d9731a", "#c22f3a", "#c4c9d0", "#5b6572", "#1f2630"


class Picture(Figure):
    """A figure that shows itself in a notebook, even where pyplot is not in use."""

    def _repr_png_(self) -> bytes:
        _write(self, file := BytesIO(), "png")
        return file.getvalue()


def picture_format(path: PathLike) -> str:
    if (suffix := as_path(path).suffix.lower()) not in (".png", ".svg", ".pdf"):
        raise InputError("expected a name that ends in .png, .svg or .pdf", path)
    return suffix[1:]


def _write(figure: Figure, file: IO[bytes], kind: str) -> None:
    # An SVG keeps its text as text, so the viewer's fonts draw scripts that Matplotlib's lack.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "axkit"}), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)


def save_picture(figure: Figure, path: PathLike) -> None:
    kind = picture_format(path)
    with replacing(path) as file:
        _write(figure, file, kind)


def data_uri(figure: Figure) -> str:
    """The figure as the source of an HTML image."""
    _write(figure, file := BytesIO(), "svg")
    return "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()


def layout(adjacency: Any, *, lengths: bool = False) -> Floats:
    """Points whose distances approach those along the edges: stress majorisation from classical scaling.

    An edge is 1 long or, with `lengths`, as long as its entry.
    """
    count = adjacency.shape[0]
    if count < 3:
        return np.column_stack([np.arange(count), np.zeros(count)]).astype(float)
    distance = shortest_path(sparse.csr_array(adjacency if lengths else adjacency != 0), directed=False)
    distance[np.isinf(distance)] = distance[np.isfinite(distance)].max() / 2 + 2
    points = scaled_classically(distance)
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # twins must not start on one spot
    return majorised(
        points, distance, np.divide(1, distance**2, out=np.zeros_like(distance), where=distance > 0)
    )


def scaled_classically(distance: Floats) -> Floats:
    centring = np.eye(len(distance)) - 1 / len(distance)
    values, vectors = np.linalg.eigh(-centring @ distance**2 @ centring / 2)
    return vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))


def majorised(points: Floats, distance: Floats, weight: Floats) -> Floats:
    """The points moved to lessen the weighted squares of their errors in distance."""
    solve = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight)
    for _ in range(100):
        pull = weight * distance / np.maximum(np.linalg.norm(points[:, None] - points, axis=2), 1e-9)
        points = solve @ (pull.sum(axis=1, keepdims=True) * points - pull @ points)
    return points


def draw_edges(axes: Axes, adjacency: Any, points: Floats) -> None:
    """The edges between some points, on bare axes."""
    edges = sparse.triu(abs(adjacency) + abs(adjacency.T), 1).tocoo()
    segments = np.stack([points[edges.row], points[edges.col]], axis=1)
    axes.add_collection(LineCollection(list(segments), colors=GREY, linewidths=0.9, zorder=1))
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1)
    axes.axis("off")


def hop_weight_bars(weights: dict[str, list[float]]) -> Figure:
    """The weight of each power of S; the last set stands out."""
    figure = Figure(figsize=(5.2, 2.5), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(weights)
    for i, (name, values) in enumerate(weights.items()):
        hops = np.arange(len(values))
        axes.bar(
            hops - 0.4 + (i + 0.5) * width,
            values,
            width,
            color=BLUE if i == len(weights) - 1 else GREY,
            label=name,
        )
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="hop", ylabel="weight", xticks=hops)
    axes.legend(frameon=False, fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
