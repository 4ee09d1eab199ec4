"""Sets of variables that someone claims are sufficient: as indices, as masks and in CSV files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.data.converters.from_pyg import as_array
from axkit.data.tables.csv_files import read_table, write_table
from axkit.errors import InputError, guess, some, warn
from axkit.explanations.explanations import Explanation, Explanations
from axkit.explanations.pyg_claims import checked_mask, is_pyg
from axkit.files import PathLike
from axkit.problems.lowering import Lowering
from axkit.text import counted
from axsolve.fixed_sets import MAX_PAIRS, pair_keys
from axsolve.numerics.exact import Mask

EVERY = -1  # in a pair: every node, or every feature
_COLUMNS = ("target", "node", "feature")


class Claim(NamedTuple):
    """A ranking of pairs or items, the best first. The first `size` of them are the claimed set."""

    ranking: Ints
    size: int

    @classmethod
    def scored(cls, rows: Ints, scores: Floats) -> "Claim":
        """Rows that score above 0 are in the set; those at 0 are not ranked. Ties keep their order."""
        order = np.argsort(-scores, kind="stable")
        return cls(rows[order[scores[order] != 0]], int(np.sum(scores > 0)))

    @property
    def members(self) -> Ints:
        return self.ranking[: self.size]


def as_claim(lowering: Lowering, target: int, given: Any) -> Claim:
    """A user's pairs or items, mask of scores or PyG Explanation, checked."""
    if isinstance(given, Explanation):
        if (given.target, given.prediction) != (target, lowering.predictions[target]):
            place = f"{lowering.graph.noun} {given.target}"
            raise InputError(f"that explanation is of class {given.prediction} at {place}")
        return Claim(_own_rows(lowering, target, given), max(given.size, 0))
    if is_pyg(given):
        return _from_mask(lowering, target, _as_array(checked_mask(lowering, target, given)))
    array = _as_array(given)
    if array.ndim == 1 == lowering.arity or not array.size:
        array = array.reshape(-1, lowering.arity)
    listed = array.dtype.kind in "iu" and array.shape[1:] == (lowering.arity,)
    # A 0 or 1 for every node is a mask: as indices it would be mostly repeats.
    flags = (
        listed
        and len(array) == len(lowering.item_names(target))
        and np.isin(array, (0, 1)).all()
        and len(distinct_keys(array.astype(np.int64))) < len(array)
    )
    if not array.size or (listed and not flags):
        return Claim(_checked_rows(lowering, target, array), len(array))
    return _from_mask(lowering, target, array)


def _own_rows(lowering: Lowering, target: int, explanation: Explanation) -> Ints:
    """An Explanation's members, with its features where this graph keeps them."""
    rows, own, names = explanation.members, explanation.feature_names, lowering.graph.feature_names
    if rows.shape[1] != lowering.arity:
        raise InputError(f"the {lowering.domain} and {explanation.domain} domains have different variables")
    if lowering.arity == 2 and own != names and set(own) == set(names):
        position = {name: column for column, name in enumerate(names)}
        rows[:, 1] = np.array([position[name] for name in own])[rows[:, 1]]
    return _checked_rows(lowering, target, rows)


def _as_array(given: Any) -> np.ndarray:
    try:
        if hasattr(given, "to_dense"):  # a tensor
            given = as_array(given.to_dense())
        elif sparse.issparse(given):
            given = given.toarray()
        return np.asarray(given if hasattr(given, "__array__") or isinstance(given, int) else list(given))
    except (TypeError, ValueError) as error:
        raise InputError(f"expected indices or a mask, got {given!r:.60}") from error


def _checked_rows(lowering: Lowering, target: int, rows: np.ndarray) -> Ints:
    counts = {"node": len(lowering.item_names(target)), "feature": lowering.graph.n_features}
    for column, (what, count) in zip(rows.T, counts.items(), strict=False):
        if len(unknown := column[(column < 0) | (column >= count)]):
            raise InputError(f"unknown {what} {unknown[0]}: indices run from 0 to {count - 1:,}")
    return rows.astype(np.int64)


def _from_mask(lowering: Lowering, target: int, mask: np.ndarray) -> Claim:
    """A side of length 1 stands for every node, or every feature. A whole row scores as its best feature."""
    nodes, features = len(lowering.item_names(target)), lowering.graph.n_features
    shapes = [(nodes, features), (nodes, 1)] + [(1, features)] * (lowering.arity == 2)
    if mask.dtype.kind not in "biuf" or mask.shape not in shapes:
        listed = (
            "k x 2 integers (node, feature)" if lowering.arity == 2 else f"k integers, the {lowering.noun}"
        )
        masks = " or ".join(f"{height:,} x {width:,}" for height, width in shapes)
        raise InputError(f"expected {listed}, or a mask of {masks}; got {mask.dtype} of shape {mask.shape}")
    if not np.isfinite(mask).all():
        raise InputError("a mask must be finite, but this one holds NaN or infinity")
    if lowering.arity == 1:
        mask = mask.max(axis=1, keepdims=True)
    rows = np.column_stack(np.divmod(np.flatnonzero(mask != 0), mask.shape[1]))
    scores = mask[tuple(rows.T)].astype(float)
    rows[:, np.not_equal(mask.shape, (nodes, features))] = EVERY
    return Claim.scored(rows[:, : lowering.arity], scores)


def as_members(lowering: Lowering, target: int, given: Any) -> Ints:
    """The set that a user claims, as checked rows."""
    return as_claim(lowering, target, given).members


def distinct_keys(rows: Ints) -> Ints:
    """The rows' keys, sorted, once each. On millions of rows this is far quicker than `np.unique`."""
    keys = np.sort(pair_keys(rows))
    return keys[np.diff(keys, prepend=EVERY) != 0]


def locate(variables: Ints, members: Ints) -> tuple[Mask, int]:
    """Which variables the members fix, and how many members are no variable: they cannot move or matter."""
    whole = np.any(members == EVERY, axis=1)
    keys = distinct_keys(members[~whole])
    wanted = pair_keys(variables)
    fixed = np.append(keys, EVERY)[np.searchsorted(keys, wanted)] == wanted
    idle = len(keys) - int(fixed.sum())
    for column in range(members.shape[1]):
        fixed |= np.isin(variables[:, column], members[whole, column])
    return fixed, idle


def ranked(variables: Ints, ranking: Ints) -> Ints:
    """The variables that a ranking names, each at its first mention."""
    ranks = np.full(len(variables), len(ranking))
    keys, firsts = np.unique(pair_keys(ranking + 1), return_index=True)
    for whole in ([], [0], [1])[: 2 * variables.shape[1] - 1] if len(keys) else ():
        named = variables.astype(np.int64)
        named[:, whole] = EVERY
        wanted = pair_keys(named + 1)
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        ranks = np.where(keys[at] == wanted, np.minimum(ranks, firsts[at]), ranks)
    return np.argsort(ranks, kind="stable")[: np.count_nonzero(ranks < len(ranking))]


def read_claims(path: PathLike, lowering: Lowering) -> dict[int, Ints]:
    """The members claimed for each target in a CSV file; see `read_rankings`."""
    return {target: claim.members for target, claim in read_rankings(path, lowering).items()}


def read_rankings(path: PathLike, lowering: Lowering) -> dict[int, Claim]:
    """Each target's claim in a CSV file of ``target,node,feature``, ranked by ``score`` or else as listed.

    An empty node means that feature at every node, and an empty feature every feature of that node.
    A row with only a target adds nothing, so alone it is the empty explanation. A ``class`` column, if there
    is one, must name the predicted class.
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

    def parsed(target_id: str, node: str, feature: str, claimed: str) -> tuple[int, int, int]:
        target = graph.index(target_id)
        if claimed and claimed != (predicted := lowering.model.class_names[lowering.predictions[target]]):
            raise InputError(f"the row explains class {claimed!r}, but the model predicts {predicted!r}")
        if feature and lowering.arity == 1:
            raise InputError(f"the variables here are {lowering.noun}, so the feature must be empty")
        if feature and feature not in features:
            hint = guess(feature, graph.feature_names) or f"; features are {some(features)}"
            raise InputError(f"unknown feature {feature!r}{hint}")
        return target, index(target, node) if node else EVERY, features[feature] if feature else EVERY

    rows, scores = [], []
    for block in read_table(path, _COLUMNS, ["score", "class"]).blocks():
        scores.append(block.weights("score"))
        for row, cells in enumerate(zip(*map(block.texts, (*_COLUMNS, "class")), strict=True)):
            try:
                rows.append(parsed(*cells))
            except InputError as error:
                raise block.error(str(error), row) from None
    if not rows:
        raise InputError("there is no explanation to verify", path)
    table = np.array(rows, np.int64)
    names_something = np.any(table[:, 1:] != EVERY, axis=1)
    score = np.concatenate(scores) * names_something
    if left_out := int(np.sum(score[names_something] <= 0)):
        warn(f"a claimed set holds what scores above 0, which leaves out {counted(left_out, 'row')}", path)
    own_rows = defaultdict(list)
    for row, (target, _, _) in enumerate(rows):
        own_rows[target].append(row)
    return {t: Claim.scored(table[own, 1 : 1 + lowering.arity], score[own]) for t, own in own_rows.items()}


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

    write_table(path, _COLUMNS, rows())
