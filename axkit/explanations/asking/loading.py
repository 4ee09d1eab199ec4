"""Stored explanations, joined again to their model and graph."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.dataset import numbered
from axkit.errors import InputError
from axkit.explanations.files.archives import read_parts
from axkit.explanations.results.explanations import Explanations
from axkit.files import PathLike
from axkit.models.base import Model, checked_model
from axkit.problems.domains import as_domain
from axkit.problems.posing import pose


def load_explanations(path: PathLike, *, model: Model | None = None, graph: Any = None) -> Explanations:
    """Open a file that `explanations.save` wrote. Loading proves nothing: `verify_all` does.

    Given their `model` and `graph`, the explanations are checked to belong to them, and can be printed.
    """
    if (model is None) != (graph is None):
        raise InputError("pass both model and graph, or neither")
    explanations = Explanations(**read_parts(path))
    try:
        return explanations if model is None else attached(explanations, model, graph)
    except InputError as error:
        raise InputError(str(error), path) from error


def attached(explanations: Explanations, model: Model, graph: Any) -> Explanations:
    """The explanations with their model and graph at hand, in that graph's column order."""
    if not isinstance(explanations, Explanations):
        raise InputError(
            f"expected axkit's Explanations, got {type(explanations).__name__}; axkit.explain makes them, "
            "axkit.load_explanations reads them, and axkit.audit takes those of other explainers"
        )
    graph = checked_model(model).read(graph)
    if explanations.setting and explanations.setting.model is model and explanations.setting.graph is graph:
        return explanations
    model_print, graph_print = explanations.fingerprints
    if model_print != model.fingerprint:
        raise InputError(
            f"these explanations belong to another model ({model_print}, not {model.fingerprint})"
        )
    if graph_print != model.bind(graph).fingerprint:
        raise InputError(f"these explanations belong to another graph than {graph.name}")
    names = explanations.kind.feature_names_of(model, graph)
    if len(explanations.feature_names) != len(names):
        raise InputError("these explanations name other features than the model has")
    if explanations.feature_names != names:
        # By way of the model's order, as one of the two graphs may be bound by position.
        explanations = _renamed(explanations, model.feature_names or numbered(model.n_features))
        explanations = _renamed(explanations, names)
    setting = pose(model, graph, like=explanations)
    if np.any(setting.predictions[graph.targets(explanations.targets)] != explanations.predictions):
        raise InputError("these explanations are of other classes than the model predicts")
    return replace(explanations, setting=setting, caveat=model.caveat)


def new_columns(old: tuple[str, ...], new: tuple[str, ...]) -> Ints | None:
    """Where each old name stands among the new ones; None unless they are the same in another order."""
    if old == new or set(old) != set(new):
        return None
    position = {name: column for column, name in enumerate(new)}
    return np.array([position[name] for name in old])


def _renamed(explanations: Explanations, names: tuple[str, ...]) -> Explanations:
    """The explanations for other columns: moved if the names are the same, else as they stand."""
    if (moved := new_columns(explanations.feature_names, names)) is None:
        return replace(explanations, feature_names=names)
    arrays = explanations.domain.arrays().items()
    bounds = {
        name: array[..., np.argsort(moved)] if array.shape[-1:] == moved.shape else array
        for name, array in arrays
    }
    return replace(
        explanations,
        part=lru_cache(maxsize=1)(
            lambda number: explanations.kind.renumbered(explanations.part(number), moved)
        ),
        domain=as_domain(str(explanations.domain), bounds),
        feature_names=names,
    )
