"""Verifying many explanations, a chunk at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from axkit.archive import is_archive
from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.explanations.claims import read_claims
from axkit.explanations.explanations import Explanations
from axkit.explanations.preferences import as_seconds
from axkit.explanations.storage import attached, load_explanations
from axkit.explanations.verification import Verdict, judge, question_of
from axkit.files import PathLike
from axkit.models.base import Model
from axkit.problems.checkpoints import Arrays
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering, within_limits
from axkit.problems.running import Chunk, in_chunks, running
from axsolve.fixed_sets import FixedSet, FixedSets

_UNTIL_FOUND = 1e9  # seconds; a search takes the same course again, so it ends where it did
_TRUTH = (False, True, None)  # as stored in a chunk's result


def verify_all(
    model: Model,
    graph: Any,
    explanations: Explanations,
    *,
    domain: str | Domain | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
    client: Any = None,
) -> Iterator[Verdict]:
    """The verdict on each of axkit's own explanations, in order, as they come. Sizes of -1 are skipped.

    The options are those of `verify`, and a Dask `client` whose workers do the work.
    """
    explanations = attached(explanations, model, graph)
    as_seconds(time_limit, 0)
    lowering = model.lower(graph, *question_of(explanations, domain, margin))
    if len(explanations) and explanations.part(0).listed.shape[1] != lowering.arity:
        raise InputError(f"the {lowering.domain} and {explanations.domain} domains have different variables")
    with running(client=client):
        return _verdicts(lowering, explanations.parts(), len(explanations), True, time_limit)


def verify_file(
    model: Model,
    graph: Any,
    path: PathLike,
    domain: str | None,
    margin: float | None,
    time_limit: float | None,
) -> tuple[Lowering, Iterator[Verdict], int]:
    """The question asked of a file of either kind, its verdicts, and how many targets it has no set for."""
    if is_archive(path):
        own = load_explanations(path, model=model, graph=graph)
        verdicts = verify_all(model, graph, own, domain=domain, margin=margin, time_limit=time_limit)
        return model.lower(graph, *question_of(own, domain, margin)), verdicts, int(np.sum(own.sizes < 0))
    lowering = model.lower(graph, *question_of(None, domain, margin))
    claims = read_claims(path, lowering)
    targets = np.array(list(claims))
    sets = [FixedSet(members, len(members), None, 0) for members in claims.values()]
    parts = (
        (targets[start:stop], FixedSets.pack(sets[start:stop])) for start, stop in lowering.blocks(targets)
    )
    return lowering, _verdicts(lowering, parts, len(targets), False, time_limit), 0


def _members(lowering: Lowering, target: int, selection: FixedSet, own: bool) -> Ints:
    """A table's rows stand as they were read, with their repeats and their "every node"."""
    with within_limits(lowering.graph, target):
        return selection.members() if own else selection.listed


def _verify_chunk(lowering: Lowering, chunk: Chunk, *, own: bool, time_limit: float | None) -> Arrays:
    part, count = FixedSets(**chunk.given), len(chunk.targets)
    worst_margins = lowering.confirm(chunk.targets, part) if own else np.full(count, np.nan)
    sizes, sufficient, minimal = part.sizes.copy(), np.ones(count, np.int8), np.ones(count, np.int8)
    for t in np.flatnonzero(np.isnan(worst_margins) & (part.sizes >= 0)).tolist():
        target = chunk.targets[t]
        verdict = judge(lowering, target, _members(lowering, target, part[t], own), time_limit)
        sizes[t], worst_margins[t] = verdict.size, verdict.worst_margin
        sufficient[t], minimal[t] = _TRUTH.index(verdict.sufficient), _TRUTH.index(verdict.minimal)
    return {"sizes": sizes, "sufficient": sufficient, "minimal": minimal, "worst_margins": worst_margins}


class _Refuted(Verdict):
    """A refutation from a chunk. Its witness would be large to keep, so it is found again if asked for."""

    def __init__(self, lowering: Lowering, target: int, size: int, worst_margin: float, members: Any) -> None:
        super().__init__(lowering, target, size, False, False, worst_margin)
        self._members = members
        del self._witness

    @cached_property
    def _witness(self) -> Any:  # type: ignore[override]
        return judge(self._lowering, self.target, self._members(), _UNTIL_FOUND)._witness


def _verdicts(
    lowering: Lowering,
    parts: Iterable[tuple[Ints, FixedSets]],
    total: int,
    own: bool,
    time_limit: float | None,
) -> Iterator[Verdict]:
    chunks = (Chunk(targets, vars(part)) for targets, part in parts)
    results = in_chunks(
        lowering, partial(_verify_chunk, own=own, time_limit=time_limit), chunks, total, "Verifying"
    )

    def unpack(chunk: Chunk, result: Arrays) -> Iterator[Verdict]:
        part = FixedSets(**chunk.given)
        columns = (result[name].tolist() for name in ("sizes", "sufficient", "minimal", "worst_margins"))
        for t, (target, size, sufficient, minimal, worst) in enumerate(
            zip(chunk.targets.tolist(), *columns, strict=True)
        ):
            if size >= 0 and _TRUTH[sufficient] is False:
                yield _Refuted(
                    lowering, target, size, worst, partial(_members, lowering, target, part[t], own)
                )
            elif size >= 0:
                yield Verdict(lowering, target, size, _TRUTH[sufficient], _TRUTH[minimal], worst)

    return (verdict for chunk, result in results for verdict in unpack(chunk, result))
