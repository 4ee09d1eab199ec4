"""The picture of a TIF model's path, on its own."""

from axkit.data.collection import GraphCollection
from axkit.drawing.pictures import Figure
from axkit.errors import InputError
from axkit.models.base import Model


def tree_path(model: Model, collection: GraphCollection, graph: int) -> Figure:
    """One graph's path through a TIF model, from fine to coarse."""
    if (figure := model.figures(collection, graph).get("Path")) is None:
        raise InputError(f"only a tif model takes a path, and this is {model.kind}")
    return figure
