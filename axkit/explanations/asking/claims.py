"""What users pass as a claim: indices, masks of scores and explanations, axkit's or PyG's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from axkit.archive import is_archive
from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError
from axkit.explanations.asking.loading import load_explanations, new_columns
from axkit.explanations.asking.pyg_claims import checked_mask, is_pyg, pyg_domain
from axkit.explanations.files.tables import listed_domain, read_claims
from axkit.explanations.records.claims import Claim
from axkit.explanations.results.explanations import Explanation, Explanations
from axkit.files import PathLike
from axkit.models.base import Model, checked_model
from axkit.problems.deletions import Deletion, Edge
from axkit.problems.posing import pose
from axkit.problems.setting import Setting
from axkit.problems.variables import Kind, distinct_keys


def as_claim(setting: Setting, target: int, given: Any) -> Claim:
    kind = setting.kind
    if isinstance(given, Claim):
        return given
    if isinstance(given, Explanation):
        if (given.target, given.prediction) != (target, setting.predictions[target]):
            place = f"{setting.graph.noun} {given.target}"
            raise InputError(f"that explanation is of class {given.prediction} at {place}")
        same_kind(setting, given)
        rows = kind.renumbered(given.members, new_columns(given.feature_names, kind.feature_names))
        return Claim(kind.checked(target, rows), max(given.size, 0))
    if is_pyg(given):
        mask, ends = checked_mask(setting, target, given)
        return _from_mask(kind, target, _as_array(mask), ends)
    array, none = _as_array(given), np.empty((0, len(kind.columns)), np.int64)
    if not array.size:
        return Claim(none, 0)
    if array.ndim and array.shape[1:] == kind.shown(none).shape[1:]:
        array = array.reshape(len(array), -1)
    listed = array.dtype.kind in "iu" and array.shape[1:] == none.shape[1:]
    # A 0 or 1 for every node is a mask: as indices it would be mostly repeats.
    flags = (
        listed
        and not isinstance(kind, Edge)
        and len(array) == len(kind.names(target)[0])
        and np.isin(array, (0, 1)).all()
        and len(distinct_keys(array.astype(np.int64))) < len(array)
    )
    return (
        Claim(kind.checked(target, array), len(array))
        if listed and not flags
        else _from_mask(kind, target, array)
    )


def implied_domain(model: Model, graph: Any, claims: Iterable[Any]) -> str | None:
    """The domain of deletions that the first of some claims to tell is about. None leaves the usual one."""
    checked_model(model).columns(graph)
    if model.scope != "input" and model.noun == "node":
        return None
    return next(filter(None, (_implied(model, graph, claim) for claim in claims)), None)


def _implied(model: Model, graph: Any, given: Any) -> str | None:
    if isinstance(given, Explanation):
        return str(given.domain) if issubclass(given.kind, Deletion) or model.noun == "graph" else None
    if model.noun == "graph":
        return pyg_domain(given) if is_pyg(given) and model.scope == "input" else None
    if is_pyg(given):
        return pyg_domain(given) or _implied(model, graph, getattr(given, "node_mask", None))
    shape = (len(given),) if isinstance(given, list) else tuple(getattr(given, "shape", ()))
    if shape == (graph.n_nodes, 1) and model.domain == "edges":
        return "nodes"
    n_edges = graph.adjacency.nnz if graph.listed_edges is None else len(graph.listed_edges)
    fitting = [name for name, count in (("edges", n_edges), ("nodes", graph.n_nodes)) if shape == (count,)]
    if not fitting or (mask := _as_array(given)).ndim != 1 or not mask.size:
        return None
    if len(fitting) > 1:
        raise InputError("this graph has as many edges as nodes, so say which the mask scores: give a domain")
    return fitting[0] if mask.dtype.kind in "bf" or np.isin(mask, (0, 1)).all() else None


def same_kind(setting: Setting, own: Explanation | Explanations) -> None:
    """Refuse axkit's own explanations in a domain with another kind of variable."""
    if own.kind is not setting.domain.kind(setting.scope):
        raise InputError(f"the {setting.domain} and {own.domain} domains have different variables")


def _as_array(given: Any) -> np.ndarray:
    try:
        if hasattr(given, "to_dense"):  # a tensor
            given = as_array(given.to_dense())
        elif sparse.issparse(given):
            given = given.toarray()
        return np.asarray(given if hasattr(given, "__array__") or isinstance(given, int) else list(given))
    except (TypeError, ValueError) as error:
        raise InputError(f"expected indices or a mask, got {given!r:.60}") from error


def _from_mask(kind: Kind, target: int, mask: np.ndarray, ends: np.ndarray | None = None) -> Claim:
    """`ends` are the edges that an edge mask scores, if it came with them."""
    if not (shapes := kind.mask_shapes(target) if ends is None else [(len(ends),)]):
        raise InputError(
            f"expected {kind.listing()}; got {mask.dtype} of shape {mask.shape}. A mask follows an "
            "edge_index, so pass the PyG Data as the graph, or the whole Explanation"
        )
    if mask.dtype.kind not in "biuf" or mask.shape not in shapes:
        masks = " or ".join(" x ".join(f"{side:,}" for side in shape) for shape in shapes)
        raise InputError(
            f"expected {kind.listing()}, or a mask of {masks}; got {mask.dtype} of shape {mask.shape}"
        )
    if not np.isfinite(mask).all():
        raise InputError("a mask must be finite, but this one holds NaN or infinity")
    rows, scores = kind.scored(target, mask, ends) if isinstance(kind, Edge) else kind.scored(target, mask)
    return Claim.scored(rows, scores.astype(float))._replace(of_mask=isinstance(kind, Deletion))


def claims_in(
    path: PathLike,
    model: Model,
    graph: Any,
    domain: Any,
    margin: float | None,
    budget: int | None = None,
    by: str | None = None,
) -> tuple[Any, Setting]:
    """What a file of either kind holds, axkit's Explanations or a `Claim` by target, and what it is about."""
    if is_archive(path):
        own = load_explanations(path, model=model, graph=graph)
        return own, pose(model, graph, domain, margin, budget=budget, by=by, like=own)
    domain = listed_domain(path) if domain is None else domain
    setting = pose(model, graph, domain, margin, budget=budget, by=by)
    return read_claims(path, setting), setting
