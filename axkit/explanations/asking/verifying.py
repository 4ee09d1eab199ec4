"""Checking explanations, axkit's own or anyone's."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, starmap
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.explanations.asking.claims import as_claim, implied_domain, same_kind
from axkit.explanations.asking.loading import attached
from axkit.explanations.judging import judge
from axkit.explanations.records.claims import Claim
from axkit.explanations.records.verdicts import Judgement
from axkit.explanations.results.explanations import Explanation, Explanations
from axkit.explanations.results.verdicts import Verdict
from axkit.models.base import Model, checked_model
from axkit.problems.arguments import as_seconds, one_target
from axkit.problems.chunks import Arrays, Chunk
from axkit.problems.domains import Domain
from axkit.problems.posing import pose
from axkit.problems.running import in_chunks, running
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness
from axkit.progress import progress
from axsolve.fixed_sets import FixedSet, FixedSets

_UNTIL_FOUND = 1e9  # seconds; a search takes the same course again, so it ends where it did
_TRUTH = (False, True, None)  # as stored in a chunk's result


def verify(
    model: Model,
    graph: Any,
    node: int,
    pairs: Any,
    *,
    by: str | None = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Verdict:
    """Prove that some pairs, edges or nodes suffice for a prediction, or find an input that refutes it.

    The verdict covers the `domain` and nothing else; see `explain` for the terms. A pair that cannot move or
    cannot reach the node is harmless, but a set that holds one is not minimal.

    Parameters
    ----------
    pairs : k x 2 indices (node, feature) or (source, destination); k indices of nodes, rows or gates; an
        Explanation; or a mask or a PyG Explanation, whose positive entries are the set. A mask is (nodes or
        1) x (features or 1), or has a score for each node or for each column of the edge_index. A PyG
        Explanation of another class, node or graph is refused.
    by : "feature" if the set is k indices of whole features; an Explanation knows its own
    domain, budget, margin : an Explanation's own, or the domain that a mask implies; else as in `explain`
    time_limit : seconds of search, for models that need a search
    """
    graph, own = as_graph(graph, checked_model(model).noun), pairs if isinstance(pairs, Explanation) else None
    if (
        own
        and domain is None
        and own.domain.arrays()
        and own.feature_names != getattr(graph, "feature_names", own.feature_names)
    ):
        raise InputError("that explanation's box is for columns in another order; pass the domain")
    domain = implied_domain(model, graph, [pairs]) if domain is None and by is None else domain
    setting = pose(model, graph, domain, margin, budget=budget, by=by, like=own)
    claim = as_claim(setting, target := one_target(graph, node), pairs)
    with progress("Verifying", 1):
        found, witness = judge(setting, target, claim.members, as_seconds(time_limit))
    verdict = Verdict(setting, target, found)
    verdict.witness, verdict.of_mask = witness, claim.of_mask
    return verdict


def verify_all(
    model: Model,
    graph: Any,
    explanations: Explanations,
    *,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
    client: Any = None,
) -> Iterator[Verdict]:
    """The verdict on each of axkit's own explanations, in order, as they come. Sizes of -1 are skipped.

    The options are those of `verify`, and a Dask `client` whose workers do the work.
    """
    explanations = attached(explanations, model, graph)
    same_kind(setting := pose(model, graph, domain, margin, budget=budget, like=explanations), explanations)
    with running(client=client):
        return _verdicts(setting, explanations.parts(), len(explanations), True, as_seconds(time_limit))


def verify_claims(setting: Setting, claims: dict[int, Claim], time_limit: float | None) -> Iterator[Verdict]:
    """The same for the claims of a CSV file."""
    targets, sets = np.array(list(claims)), [FixedSet(c.members, c.size, None, 0) for c in claims.values()]
    parts = ((targets[start:stop], setting.pack(sets[start:stop])) for start, stop in setting.blocks(targets))
    return _verdicts(setting, parts, len(targets), False, time_limit)


def refute(setting: Setting, target: int, claimed: FixedSet, own: bool = False) -> Witness | None:
    """The witness against a set that a chunk has refuted, found again."""
    return judge(setting, target, _members(setting, target, claimed, own), _UNTIL_FOUND)[1]


def _members(setting: Setting, target: int, claimed: FixedSet, own: bool) -> Ints:
    """A table's rows stand as they were read, with their repeats and their "every node"."""
    with setting.within_limits(target):
        return claimed.members() if own else claimed.listed


def _verify_chunk(setting: Setting, chunk: Chunk, *, own: bool, time_limit: float | None) -> Arrays:
    part, count = FixedSets(**chunk.given), len(chunk.targets)
    worst_margins = setting.confirm(chunk.targets, part) if own else np.full(count, np.nan)
    sizes, sufficient, minimal = part.sizes.copy(), np.ones(count, np.int8), np.ones(count, np.int8)
    for t in np.flatnonzero(np.isnan(worst_margins) & (part.sizes >= 0)).tolist():
        target = chunk.targets[t]
        found, _ = judge(setting, target, _members(setting, target, part[t], own), time_limit)
        sizes[t], worst_margins[t] = found.size, found.worst_margin
        sufficient[t], minimal[t] = _TRUTH.index(found.sufficient), _TRUTH.index(found.minimal)
    return {"sizes": sizes, "sufficient": sufficient, "minimal": minimal, "worst_margins": worst_margins}


def _verdicts(
    setting: Setting, parts: Iterable[tuple[Ints, FixedSets]], total: int, own: bool, time_limit: float | None
) -> Iterator[Verdict]:
    def unpack(chunk: Chunk, result: Arrays) -> Iterator[Verdict]:
        part = FixedSets(**chunk.given)
        columns = (result[name].tolist() for name in ("sizes", "worst_margins", "sufficient", "minimal"))
        for t, (target, size, worst, *truths) in enumerate(
            zip(chunk.targets.tolist(), *columns, strict=True)
        ):
            if size >= 0:
                found = Judgement(size, worst, _TRUTH[truths[0]], _TRUTH[truths[1]])
                again = partial(refute, setting, target, part[t], own) if found.sufficient is False else None
                yield Verdict(setting, target, found, again)

    chunks = (Chunk(targets, vars(part)) for targets, part in parts)
    task = partial(_verify_chunk, own=own, time_limit=time_limit)
    return chain.from_iterable(starmap(unpack, in_chunks(setting, task, chunks, total, "Verifying")))
