"""Explanation files."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from axsolve.selections import Selections

from axkit.archive import open_archive, write_archive
from axkit.errors import InputError
from axkit.files import PathLike
from axkit.models.base import Model
from axkit.models.domains import as_domain
from axkit.reasoning.claims import write_claims
from axkit.reasoning.explanations import Explanations

FORMAT_VERSION = 1
_PLAIN = ("scope", "margin", "method", "student_of")


def save_explanations(explanations: Explanations, path: PathLike) -> None:
    if Path(path).suffix.lower() == ".csv":
        write_claims(explanations, path)
        return
    header = {name: getattr(explanations, name) for name in (*_PLAIN, "feature_names")}
    header |= dict(
        zip(("model", "graph"), explanations.fingerprints, strict=True), domain=str(explanations.domain)
    )
    arrays = {
        "targets": explanations.targets,
        "predictions": explanations.predictions,
        **vars(explanations.selections),
    }
    arrays |= {f"domain.{name}": array for name, array in explanations.domain.arrays().items()}
    write_archive(path, "explanations", FORMAT_VERSION, header, arrays)


def load_explanations(path: PathLike, *, model: Model | None = None, graph: Any = None) -> Explanations:
    """Open a file that `explanations.save` wrote. Loading proves nothing: `verify_all` does.

    Given their `model` and `graph`, the explanations are checked to belong to them, and can be printed.
    """
    if (model is None) != (graph is None):
        raise InputError("pass both model and graph, or neither")
    with open_archive(path, "explanations", FORMAT_VERSION) as (header, arrays):
        bounds = {name.removeprefix("domain."): arrays[name] for name in arrays if name.startswith("domain.")}
        explanations = Explanations(
            targets=arrays["targets"],
            predictions=arrays["predictions"],
            selections=Selections(**{field.name: arrays[field.name] for field in fields(Selections)}),
            domain=as_domain(header["domain"], bounds),
            feature_names=tuple(header["feature_names"]),
            stored_fingerprints=(header["model"], header["graph"]),
            **{name: header[name] for name in _PLAIN},
        )
        explanations.selections.validate(len(explanations.feature_names))
        if not explanations.targets.shape == explanations.predictions.shape == explanations.sizes.shape:
            raise ValueError("its arrays differ in length")
        return explanations if model is None else attached(explanations, model, graph)


def attached(explanations: Explanations, model: Model, graph: Any) -> Explanations:
    """The explanations with their model and graph at hand, in that graph's column order."""
    if (
        explanations.lowering
        and explanations.lowering.model is model
        and explanations.lowering.graph is graph
    ):
        return explanations
    model_print, graph_print = explanations.fingerprints
    if model_print != model.fingerprint:
        raise InputError(
            f"these explanations belong to another model ({model_print}, not {model.fingerprint})"
        )
    if graph_print != model.bind(graph).fingerprint:
        raise InputError(f"these explanations belong to another graph than {graph.name}")
    selections, domain, names = explanations.selections, explanations.domain, explanations.feature_names
    if names != graph.feature_names and set(names) == set(graph.feature_names):
        position = {name: column for column, name in enumerate(graph.feature_names)}
        moved = np.array([position[name] for name in names])
        selections = selections.renumbered(moved)
        bounds = {
            name: array[..., np.argsort(moved)] if array.ndim else array
            for name, array in domain.arrays().items()
        }
        domain = as_domain(str(domain), bounds)
    lowering = model.lower(graph, domain, explanations.margin)
    if np.any(lowering.predictions[graph.targets(explanations.targets)] != explanations.predictions):
        raise InputError("these explanations are of other classes than the model predicts")
    return replace(
        explanations,
        selections=selections,
        domain=domain,
        feature_names=graph.feature_names,
        lowering=lowering,
    )
