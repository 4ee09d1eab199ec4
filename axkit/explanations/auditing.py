"""Auditing other explainers: how far their masks and rankings are from a proof."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from axkit.archive import is_archive
from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.explanations.audit_wording import describe_audit, summarise_audits
from axkit.explanations.claims import (
    EVERY,
    Claim,
    as_claim,
    distinct_keys,
    locate,
    ranked,
    read_rankings,
)
from axkit.explanations.explanations import Explanations, doubts
from axkit.explanations.preferences import as_seconds, as_whole, choices_for, for_users
from axkit.explanations.pyg_claims import is_pyg, pyg_targets
from axkit.explanations.storage import attached, load_explanations
from axkit.explanations.verification import Verdict, judge, question_of
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering
from axkit.problems.running import in_blocks
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.numerics.clock import deadline_after
from axsolve.numerics.exact import Mask
from axsolve.problem import Found
from axsolve.search.deletion import shortest_prefix
from axsolve.search.groups import singly

METHOD = "repair-1"
TIME_LIMIT = 1.0  # seconds per target and step, by default


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """One claimed explanation, and what would make it a proof. ``print`` it to read it.

    Attributes
    ----------
    verdict : on the claimed set; it names the target, scope and domain
    prefix : how many of the best-ranked variables suffice; None if all of them are not proved to
    repair : what to add to make the set sufficient; None if no set is proved to be
    trim : what can then be dropped from the claimed set, which leaves a minimal explanation
    decided : whether the prefix is proved shortest and the result minimal. For a linear model it also says
        that no repair is smaller, and after it no trim larger.
    """

    verdict: Verdict
    prefix: int | None
    repair: Ints | None
    trim: Ints | None
    decided: bool
    _lowering: Lowering

    def __str__(self) -> str:
        return describe_audit(self._lowering, self)

    def __repr__(self) -> str:
        verdict = self.verdict
        add, drop = (None if rows is None else len(rows) for rows in (self.repair, self.trim))
        return (
            f"<Audit of {verdict.target}: sufficient={verdict.sufficient}, prefix={self.prefix}, add {add}, "
            f"drop {drop}, scope {verdict.scope}, domain {verdict.domain}"
            f"{doubts(self._lowering.model.student_of, verdict.caveat)}>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Audits:
    """Audits by target: ``audits[node]``. ``print`` it for a summary.

    `repaired` holds the explanations after repair and trim, for the targets that have a repair.
    """

    repaired: Explanations
    _by_target: dict[int, Audit]

    def __getitem__(self, target: int) -> Audit:
        return self._by_target[target]

    def __iter__(self) -> Iterator[Audit]:
        return iter(self._by_target.values())

    def __len__(self) -> int:
        return len(self._by_target)

    def __str__(self) -> str:
        return summarise_audits(self)

    def __repr__(self) -> str:
        return (
            f"<Audits of {len(self):,} targets, {sum(bool(each.verdict) for each in self):,} sufficient, "
            f"scope {self.repaired.scope}, domain {self.repaired.domain}"
            f"{doubts(self.repaired.student_of, self.repaired.caveat)}>"
        )


def audit(
    model: Model,
    graph: Any,
    claims: Any,
    *,
    top: Any = None,
    domain: str | Domain | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Audits:
    """Judge another explainer's masks or rankings, and find what to add and what to drop.

    A mask ranks by score, and its set is what scores above 0; what scores exactly 0 is not ranked. A list of
    pairs is both a set and a ranking, the best first. `top` and the prefix count only pairs that can move and
    reach the target, so an explainer is not charged for ranking others.

    Parameters
    ----------
    claims : a dict from node to anything that `verify` takes; a PyG Explanation or a list of them; axkit's
        Explanations; or the path of a file that ``axkit verify`` takes
    top : take the best so many as the set: one number, a dict by node, or Explanations whose sizes to match
    domain, margin : those of axkit's own Explanations, else the defaults of `explain`
    time_limit : seconds of search per node, for each of verdict, prefix, repair and trim; 1 by default
    """
    model, seconds = checked_model(model), as_seconds(time_limit, TIME_LIMIT)
    if isinstance(claims, str | os.PathLike) and is_archive(claims):
        claims = load_explanations(claims, model=model, graph=graph)
    own = attached(claims, model, graph) if isinstance(claims, Explanations) else None
    lowering = model.lower(graph, *question_of(own, domain, margin))
    given = _by_target(lowering, claims if own is None else own)
    targets = np.array(list(given), np.int64)
    tops = _tops(top, list(given))

    def one(target: int) -> tuple[Audit, FixedSet | None]:
        claim = given[target]
        claim = claim if isinstance(claim, Claim) else as_claim(lowering, target, claim)
        return _audit(lowering, target, claim, tops[target], seconds)

    def work(start: int, stop: int) -> list[tuple[Audit, FixedSet | None]]:
        return list(map(one, targets[start:stop].tolist()))

    results = list(chain.from_iterable(in_blocks(lowering, targets, work, "Auditing")))
    repaired = {each.verdict.target: selection for each, selection in results if selection is not None}
    selections = FixedSets.pack(list(repaired.values()), lowering.arity)
    explanations = Explanations.of(lowering, np.array(list(repaired), np.int64), [selections], METHOD)
    return Audits(explanations, {each.verdict.target: each for each, _ in results})


def _by_target(lowering: Lowering, claims: Any) -> dict[int, Any]:
    if isinstance(claims, str | os.PathLike):
        return read_rankings(claims, lowering)
    if isinstance(claims, Explanations):
        claims = {each.target: each for each in claims if each.size >= 0}
    elif is_pyg(claims) or (isinstance(claims, list | tuple) and all(map(is_pyg, claims))):
        listed = [claims] if is_pyg(claims) else claims
        if not all(map(pyg_targets, listed)):
            raise InputError(
                "a PyG Explanation without an index does not say its node; pass {node: explanation}"
            )
        claims = {target: each for each in listed for target in pyg_targets(each)}
        if len(claims) < sum(len(set(pyg_targets(each))) for each in listed):
            raise InputError("several of these explanations are of the same node; audit them one at a time")
    if not isinstance(claims, Mapping):
        raise InputError(f"expected a dict from node to its mask or pairs, got {type(claims).__name__}")
    return dict(zip(lowering.graph.targets(list(claims)).tolist(), claims.values(), strict=True))


def _tops(top: Any, targets: list[int]) -> dict[int, int | None]:
    if isinstance(top, Explanations):
        top = dict(zip(top.targets.tolist(), top.sizes.clip(0).tolist(), strict=True))
    if not isinstance(top, Mapping):
        return dict.fromkeys(targets, None if top is None else as_whole(top, "top"))
    if missing := [target for target in targets if target not in top]:
        raise InputError(f"top has no size for node {missing[0]}")
    return {target: as_whole(top[target], "top") for target in targets}


def _audit(
    lowering: Lowering, target: int, claim: Claim, top: int | None, seconds: float
) -> tuple[Audit, FixedSet | None]:
    system, variables = lowering.problem(target)
    order = ranked(variables, claim.ranking)
    members = claim.members if top is None else variables[order[:top]]
    verdict, (claimed, _) = judge(lowering, target, members, seconds), locate(variables, members)
    prefix, shortest = shortest_prefix(system, order, deadline_after(seconds))

    def fewest(fixed: Mask, free: Mask) -> Found:
        """A sufficient set with few of the variables that are neither fixed nor free."""
        choices = choices_for(lowering, target, system, singly(fixed, free))
        found = choices.cheapest_reason(np.ones(choices.n_variables), deadline_after(seconds))
        return found._replace(fixed=choices.spread(found.fixed)) if found else found

    whole = Found(claimed, True) if verdict else fewest(claimed, np.zeros_like(claimed))
    if not whole:
        return Audit(verdict, prefix, None, None, shortest and whole.finished, lowering), None
    repair = whole.fixed & ~claimed
    trimmed = fewest(repair, ~whole.fixed)
    final = (trimmed or whole).fixed
    keys = distinct_keys(members[np.all(members != EVERY, axis=1)])
    idle = np.column_stack(np.divmod(keys, 1 << 32)[: lowering.arity])
    idle = idle[~locate(idle, variables)[0]]
    trim = np.vstack([variables[claimed & ~final], idle])
    decided = shortest and whole.finished and trimmed.finished
    result = Audit(verdict, prefix, for_users(variables[repair]), for_users(trim), decided, lowering)
    return result, FixedSet.of(variables[final], (whole.minimal and trimmed.minimal) or None)
