"""Sets of variables that someone claims are sufficient: from Python, and in CSV files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from axsolve.exact import Mask
from axsolve.selections import MAX_PAIRS, pair_keys

from axkit.arrays import Ints
from axkit.data.tables import read_table, write_table
from axkit.errors import InputError, some
from axkit.files import PathLike
from axkit.models.lowering import Lowering
from axkit.reasoning.explanations import Explanations

EVERY = -1  # in a pair read from a file: every node, or every feature


def as_members(lowering: Lowering, target: int, given: Any) -> Ints:
    """A user's pairs or items as checked rows."""
    expected = "k x 2 integers (node, feature)" if lowering.arity == 2 else f"k integers, the {lowering.noun}"
    try:
        members = np.asarray(given if hasattr(given, "__array__") else list(given))
    except (TypeError, ValueError) as error:
        raise InputError(f"expected {expected}, got {given!r:.60}") from error
    if not members.size:
        return np.empty((0, lowering.arity), np.int64)
    if members.ndim == 1 == lowering.arity:
        members = members[:, None]
    if members.dtype.kind not in "iu" or members.shape[1:] != (lowering.arity,):
        raise InputError(f"expected {expected}, got {members.dtype} of shape {members.shape}")
    counts = {"node": len(lowering.item_names(target)), "feature": lowering.graph.n_features}
    for column, (what, count) in zip(members.T, counts.items(), strict=False):
        if len(unknown := column[(column < 0) | (column >= count)]):
            raise InputError(f"unknown {what} {unknown[0]}: indices run from 0 to {count - 1:,}")
    return members.astype(np.int64)


def locate(variables: Ints, members: Ints) -> tuple[Mask, int]:
    """Which variables the members fix, and how many members are no variable: they cannot move or matter."""
    whole = np.any(members == EVERY, axis=1)
    keys = np.unique(pair_keys(members[~whole]))
    fixed = np.isin(pair_keys(variables), keys, assume_unique=True)
    idle = len(keys) - int(fixed.sum())
    for column in range(members.shape[1]):
        fixed |= np.isin(variables[:, column], members[whole, column])
    return fixed, idle


def read_claims(path: PathLike, lowering: Lowering) -> dict[int, Ints]:
    """The members claimed for each target in a CSV file of ``target,node,feature``.

    An empty node means that feature at every node, and an empty feature every feature of that node.
    A row with only a target adds nothing, so alone it is the empty explanation.
    """
    graph = lowering.graph
    features = {name: column for column, name in enumerate(graph.feature_names)}

    @cache
    def items(target: int) -> dict[str, int]:
        return {name: item for item, name in enumerate(lowering.item_names(target))}

    def index(target: int, node: str) -> int:
        if lowering.item_names(target) is graph.ids:
            return graph.index(node)
        if node not in items(target):
            raise InputError(
                f"unknown node {node!r}; this target's {lowering.noun} are {some(items(target))}"
            )
        return items(target)[node]

    claims: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    for line, (target_id, node, feature) in read_table(path, ["target", "node", "feature"]):
        try:
            target = graph.index(target_id)
            members = claims[target]
            if feature and lowering.arity == 1:
                raise InputError(f"the variables here are {lowering.noun}, so the feature must be empty")
            if feature and feature not in features:
                raise InputError(f"unknown feature {feature!r}; features are {some(features)}")
            if node or feature:
                members.append(
                    (index(target, node) if node else EVERY, features[feature] if feature else EVERY)
                )
        except InputError as error:
            raise InputError(str(error), path, line) from None
    if not claims:
        raise InputError("there is no explanation to verify", path)
    return {
        target: np.array(rows, np.int64).reshape(-1, 2)[:, : lowering.arity]
        for target, rows in claims.items()
    }


def write_claims(explanations: Explanations, path: PathLike) -> None:
    """Write what `read_claims` reads. Targets with no explanation are left out."""
    if (lowering := explanations.lowering) is None:
        raise InputError(
            "a CSV file needs ids and names; pass the model and graph to load_explanations", path
        )
    if (total := int(explanations.sizes.sum())) > MAX_PAIRS:
        way_out = "name fewer nodes, or use another file name for the compact format"
        raise InputError(f"{total:,} rows are past the limit of {MAX_PAIRS:,}; {way_out}", path)
    ids, features = lowering.graph.ids, lowering.graph.feature_names

    def rows() -> Iterator[tuple[str, str, str]]:
        for explanation in explanations:
            target, names = ids[explanation.target], lowering.item_names(explanation.target)
            if explanation.size == 0:
                yield target, "", ""
            for item, *feature in explanation.members.tolist():
                yield target, names[item], features[feature[0]] if feature else ""

    write_table(path, ["target", "node", "feature"], rows())
