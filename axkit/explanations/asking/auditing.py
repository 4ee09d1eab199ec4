"""Auditing other explainers: how far their masks and rankings are from a proof."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.given import as_graph
from axkit.errors import InputError
from axkit.explanations.asking.claims import as_claim, claims_in, implied_domain
from axkit.explanations.asking.loading import attached
from axkit.explanations.asking.pyg_claims import is_pyg, pyg_targets
from axkit.explanations.asking.verifying import refute
from axkit.explanations.judging import judge
from axkit.explanations.records.verdicts import Judgement
from axkit.explanations.results.explanations import Explanations
from axkit.explanations.results.verdicts import Audit, Audits, Verdict
from axkit.models.base import Model, checked_model
from axkit.problems.arguments import SEARCH_SECONDS, as_seconds, as_whole
from axkit.problems.domains import Domain
from axkit.problems.posing import pose
from axkit.problems.running import Values, one_by_one, running
from axkit.problems.setting import Setting
from axkit.problems.variables import EVERY, distinct_keys
from axsolve.fixed_sets import FixedSet
from axsolve.numerics.clock import deadline_after
from axsolve.numerics.exact import Mask
from axsolve.problem import Found
from axsolve.search.deletion import shortest_prefix
from axsolve.search.groups import singly

METHOD = "repair-1"


def audit(
    model: Model,
    graph: Any,
    claims: Any,
    *,
    top: Any = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
    client: Any = None,
) -> Audits:
    """Judge another explainer's masks or rankings, and find what to add and what to drop.

    A mask ranks by score, and its set is what scores above 0; what scores exactly 0 is not ranked. A list of
    pairs or edges is both a set and a ranking, the best first. `top` and the prefix count only what can move
    and reach the target, so an explainer is not charged for ranking others. A node in the domain rows ranks
    at its best feature; ties go by node, then feature. A bare edge mask needs the PyG Data, or a graph from
    `Graph.from_pyg`.

    Parameters
    ----------
    claims : a dict from node to anything that `verify` takes; a PyG Explanation or a list of them; axkit's
        Explanations; or the path of a file that ``axkit verify`` takes
    top : take the best so many as the set: one number or a dict by node, in the mask's own units (pairs,
        whole features, whole nodes or edges); or Explanations, whose numbers of variables to match
    domain, budget, margin : as in `verify`
    time_limit : seconds of search per node, for each of verdict, prefix, repair and trim; 1 by default
    client : a Dask client whose workers do the work
    """
    seconds = as_seconds(time_limit, SEARCH_SECONDS)
    checked_model(model).columns(graph := as_graph(graph, model.noun))
    if isinstance(claims, str | os.PathLike):
        claims, setting = claims_in(claims, model, graph, domain, margin, budget)
        domain = setting.domain
    own = attached(claims, model, graph) if isinstance(claims, Explanations) else None
    by_target = _by_target(graph, claims if own is None else own)
    if domain is None and own is None:
        domain = implied_domain(model, graph, by_target.values())
    setting = pose(model, graph, domain, margin, budget=budget, like=own)
    options: dict[str, Any] = {"seconds": seconds, "own_units": not isinstance(top, Explanations)}
    tops = _tops(top, list(by_target))

    def given(target: int) -> Values:
        return as_claim(setting, target, by_target[target])._asdict() | {"top": tops[target]}

    audits, repaired = {}, {}
    with running(client=client):
        targets = np.array(list(by_target), np.int64)
        for target, found in one_by_one(setting, _audit, targets, given, "Auditing", **options):
            audits[target] = _as_audit(setting, target, found)
            if "final" in found:
                repaired[target] = FixedSet.of(found["final"], found["final_minimal"] or None)
    sets = setting.pack(list(repaired.values()))
    return Audits(Explanations.of(setting, np.array(list(repaired), np.int64), [sets], METHOD), audits)


def _by_target(graph: Any, claims: Any) -> dict[int, Any]:
    if isinstance(claims, Explanations):
        claims = {each.target: each for each in claims if each.size >= 0}
    elif is_pyg(claims) or (isinstance(claims, list | tuple) and all(map(is_pyg, claims))):
        listed = [claims] if is_pyg(claims) else claims
        if graph.noun == "graph" and len(listed) == len(graph):  # one for each, in order
            return dict(enumerate(listed))
        if graph.noun == "graph" and len(listed) == 1 and getattr(listed[0], "batch", None) is not None:
            return dict.fromkeys(pyg_targets(listed[0]) or range(len(graph)), listed[0])
        if not all(map(pyg_targets, listed)):
            raise InputError(
                f"a PyG Explanation without an index does not say its {graph.noun}; "
                f"pass {{{graph.noun}: explanation}}"
            )
        claims = {target: each for each in listed for target in pyg_targets(each)}
        if len(claims) < sum(len(set(pyg_targets(each))) for each in listed):
            raise InputError("several of these explanations are of the same node; audit them one at a time")
    if not isinstance(claims, Mapping):
        raise InputError(f"expected a dict from node to its mask or pairs, got {type(claims).__name__}")
    return dict(zip(graph.targets(list(claims)).tolist(), claims.values(), strict=True))


def _tops(top: Any, targets: list[int]) -> dict[int, int | None]:
    if isinstance(top, Explanations):
        top = dict(zip(top.targets.tolist(), top.sizes.clip(0).tolist(), strict=True))
    if not isinstance(top, Mapping):
        return dict.fromkeys(targets, None if top is None else as_whole(top, "top"))
    if missing := [target for target in targets if target not in top]:
        raise InputError(f"top has no size for node {missing[0]}")
    return {target: as_whole(top[target], "top") for target in targets}


def _audit(
    setting: Setting,
    target: int,
    ranking: Ints,
    size: int,
    of_mask: bool,
    seconds: float,
    own_units: bool,
    top: int | None = None,
) -> Values:
    problem, variables = setting.problem(target)
    order = variables.ranked(ranking)
    members = ranking[:size]
    if top is not None:
        members = variables.best(ranking, top) if own_units else variables.rows[order[:top]]
    (verdict, _), (claimed, _) = judge(setting, target, members, seconds), variables.locate(members)
    prefix, shortest = shortest_prefix(problem, order, deadline_after(seconds))

    def fewest(fixed: Mask, free: Mask) -> Found:
        """A sufficient set with few of the variables that are neither fixed nor free."""
        choices = setting.grouped(target, problem, singly(fixed, free))
        found = choices.cheapest_reason(np.ones(choices.n_variables), deadline_after(seconds))
        return found._replace(fixed=choices.spread(found.fixed)) if found else found

    whole = Found(claimed, True) if verdict.sufficient else fewest(claimed, np.zeros_like(claimed))
    result = verdict._asdict() | {"prefix": prefix, "claimed": variables.rows[claimed], "of_mask": of_mask}
    if not whole:
        return result | {"decided": shortest and whole.finished}
    repair = whole.fixed & ~claimed
    trimmed = fewest(repair, ~whole.fixed)
    final = (trimmed or whole).fixed
    keys = distinct_keys(members[np.all(members != EVERY, axis=1)])
    named = setting.variables(target, np.column_stack(np.divmod(keys, 1 << 32)[: len(setting.kind.columns)]))
    idle = named.rows[~named.locate(variables.rows)[0]]
    return result | {
        "repair": variables[repair].shown,
        "trim": setting.kind.shown(np.vstack([variables.rows[claimed & ~final], idle])),
        "decided": shortest and whole.finished and trimmed.finished,
        "final": variables.rows[final],
        "final_minimal": bool(whole.minimal and trimmed.minimal),
    }


def _as_audit(setting: Setting, target: int, found: Values) -> Audit:
    judgement = Judgement(**{name: found[name] for name in Judgement._fields if name in found})
    again = partial(refute, setting, target, FixedSet(found["claimed"], judgement.size, None, 0))
    verdict = Verdict(setting, target, judgement, again)
    verdict.of_mask = found["of_mask"]
    return Audit(verdict, found.get("prefix"), found.get("repair"), found.get("trim"), found["decided"])
