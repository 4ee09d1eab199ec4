"""What users pass as a claim: indices, masks of scores and explanations, axkit's or PyG's."""

from typing import Any

import numpy as np
from scipy import sparse

from axkit.archive import is_archive
from axkit.data.converters.from_pyg import as_array
from axkit.errors import InputError
from axkit.explanations.asking.loading import load_explanations, new_columns
from axkit.explanations.asking.pyg_claims import checked_mask, is_pyg
from axkit.explanations.files.tables import read_claims
from axkit.explanations.records.claims import Claim
from axkit.explanations.results.explanations import Explanation, Explanations
from axkit.files import PathLike
from axkit.models.base import Model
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
        rows = kind.renumbered(given.members, new_columns(given.feature_names, setting.graph.feature_names))
        return Claim(kind.checked(target, rows), max(given.size, 0))
    if is_pyg(given):
        return _from_mask(kind, target, _as_array(checked_mask(setting, target, given)))
    array, none = _as_array(given), np.empty((0, len(kind.columns)), np.int64)
    if not array.size:
        return Claim(none, 0)
    if array.ndim and array.shape[1:] == kind.shown(none).shape[1:]:
        array = array.reshape(len(array), -1)
    listed = array.dtype.kind in "iu" and array.shape[1:] == none.shape[1:]
    # A 0 or 1 for every node is a mask: as indices it would be mostly repeats.
    flags = (
        listed
        and len(array) == len(kind.names(target)[0])
        and np.isin(array, (0, 1)).all()
        and len(distinct_keys(array.astype(np.int64))) < len(array)
    )
    return (
        Claim(kind.checked(target, array), len(array))
        if listed and not flags
        else _from_mask(kind, target, array)
    )


def same_kind(setting: Setting, own: Explanation | Explanations) -> None:
    """Refuse axkit's own explanations in a domain with another kind of variable."""
    if own.kind is not type(setting.kind):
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


def _from_mask(kind: Kind, target: int, mask: np.ndarray) -> Claim:
    if mask.dtype.kind not in "biuf" or mask.shape not in kind.mask_shapes(target):
        masks = " or ".join(" x ".join(f"{side:,}" for side in shape) for shape in kind.mask_shapes(target))
        raise InputError(
            f"expected {kind.listing()}, or a mask of {masks}; got {mask.dtype} of shape {mask.shape}"
        )
    if not np.isfinite(mask).all():
        raise InputError("a mask must be finite, but this one holds NaN or infinity")
    rows, scores = kind.scored(target, mask)
    return Claim.scored(rows, scores.astype(float))


def claims_in(path: PathLike, model: Model, graph: Any, domain: Any, margin: float | None) -> Any:
    """What a file of either kind holds: axkit's Explanations, or a `Claim` by target."""
    if is_archive(path):
        return load_explanations(path, model=model, graph=graph)
    return read_claims(path, pose(model, graph, domain, margin))
