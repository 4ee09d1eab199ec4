"""Explanation files, which are written and read a part at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from axkit.archive import Archive, write_archive
from axkit.data.dataset import numbered
from axkit.errors import InputError
from axkit.explanations.claims import write_claims
from axkit.explanations.explanations import PER_TARGET, Explanations, outline_of
from axkit.files import PathLike, as_path, discard_unfinished
from axkit.models.base import Model, checked_model
from axkit.problems.domains import as_domain
from axsolve.fixed_sets import FixedSets

FORMAT_VERSION = 1
_PLAIN = ("scope", "margin", "method", "student_of")
_PER_PART = ("listed_ends", "run_nodes", "run_lengths", "features", "band_ends", "cuts", "node_ends", "nodes")
_READ_WHOLE = 2**27  # bytes; a larger file stays open, and its parts are read as they are needed


def is_table(path: PathLike) -> bool:
    return as_path(path).suffix.lower() == ".csv"


def save_explanations(explanations: Explanations, path: PathLike) -> None:
    if is_table(path):
        write_claims(explanations, path)
    else:
        write_parts(path, explanations, (part.packed() for _, part in explanations.parts()))


def write_parts(path: PathLike, heading: Explanations, parts: Iterable[Mapping[str, Any]]) -> None:
    """Write packed parts as they come. The heading gives all that is known beforehand."""
    header = {name: getattr(heading, name) for name in (*_PLAIN, "feature_names", "caveat")}
    header["model"], header["graph"] = heading.fingerprints
    header["domain"] = str(heading.domain)

    def arrays() -> Iterator[tuple[str, Any]]:
        yield from ((f"domain.{name}", array) for name, array in heading.domain.arrays().items())
        yield from (("targets", heading.targets), ("predictions", heading.predictions))
        outlines = []
        for number, part in enumerate(parts):
            yield from ((f"{number}.{name}", part[name]) for name in _PER_PART)
            outlines.append({name: part[name] for name in PER_TARGET})
        yield from outline_of(outlines).items()

    discard_unfinished(path)
    write_archive(path, "explanations", FORMAT_VERSION, header, arrays())


def load_explanations(path: PathLike, *, model: Model | None = None, graph: Any = None) -> Explanations:
    """Open a file that `explanations.save` wrote. Loading proves nothing: `verify_all` does.

    Given their `model` and `graph`, the explanations are checked to belong to them, and can be printed.
    """
    if (model is None) != (graph is None):
        raise InputError("pass both model and graph, or neither")
    archive = Archive(path, "explanations", FORMAT_VERSION)
    with archive.reading():
        header, ends = archive.header, archive["part_ends"]
        outline = {name: archive[name] for name in ("targets", "predictions", *PER_TARGET)}
        if (
            ends[0] != 0
            or np.any(np.diff(ends) < 0)
            or {array.shape for array in outline.values()} != {(ends[-1],)}
        ):
            raise ValueError("its arrays differ in length")

        @lru_cache(maxsize=1)
        def part(number: int) -> FixedSets:
            with archive.reading():
                stored = {name: archive[f"{number}.{name}"] for name in _PER_PART}
                own = {name: outline[name][ends[number] : ends[number + 1]] for name in PER_TARGET}
                selections = FixedSets.unpacked(stored | own)
                selections.validate(len(header["feature_names"]))
                return selections

        small = Path(path).stat().st_size <= _READ_WHOLE
        bounds = {
            name.removeprefix("domain."): archive[name] for name in archive if name.startswith("domain.")
        }
        explanations = Explanations(
            **outline,
            part_ends=ends,
            part=list(map(part, range(len(ends) - 1))).__getitem__ if small else part,
            domain=as_domain(header["domain"], bounds),
            feature_names=tuple(header["feature_names"]),
            stored_fingerprints=(header["model"], header["graph"]),
            caveat=str(header.get("caveat", "")),
            **{name: header[name] for name in _PLAIN},
        )
        return explanations if model is None else attached(explanations, model, graph)


def attached(explanations: Explanations, model: Model, graph: Any) -> Explanations:
    """The explanations with their model and graph at hand, in that graph's column order."""
    if not isinstance(explanations, Explanations):
        raise InputError(
            f"expected axkit's Explanations, got {type(explanations).__name__}; axkit.explain makes them, "
            "axkit.load_explanations reads them, and axkit.audit takes those of other explainers"
        )
    checked_model(model)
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
    if len(explanations.feature_names) != graph.n_features:
        raise InputError("these explanations name other features than the model has")
    if explanations.feature_names != graph.feature_names:
        # By way of the model's order, as one of the two graphs may be bound by position.
        explanations = _renamed(explanations, model.feature_names or numbered(model.n_features))
        explanations = _renamed(explanations, graph.feature_names)
    lowering = model.lower(graph, explanations.domain, explanations.margin)
    if np.any(lowering.predictions[graph.targets(explanations.targets)] != explanations.predictions):
        raise InputError("these explanations are of other classes than the model predicts")
    return replace(explanations, lowering=lowering, caveat=model.caveat)


def _renamed(explanations: Explanations, names: tuple[str, ...]) -> Explanations:
    """The explanations for other columns: moved if the names are the same, else as they stand."""
    if set(names) != set(explanations.feature_names):
        return replace(explanations, feature_names=names)
    position = {name: column for column, name in enumerate(names)}
    moved = np.array([position[name] for name in explanations.feature_names])
    arrays = explanations.domain.arrays().items()
    bounds = {
        name: array[..., np.argsort(moved)] if array.shape[-1:] == moved.shape else array
        for name, array in arrays
    }
    return replace(
        explanations,
        part=lru_cache(maxsize=1)(lambda number: explanations.part(number).renumbered(moved)),
        domain=as_domain(str(explanations.domain), bounds),
        feature_names=names,
    )
