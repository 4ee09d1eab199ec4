"""Certificates: explanations with proofs that others can check without axkit."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from axcheck.digest import canonical
from axkit.arrays import Ints
from axkit.certificates import network_queries, smtlib
from axkit.certificates.evidence import check_domain, evidence, field_of
from axkit.errors import InputError, some
from axkit.explanations.asking.claims import as_claim
from axkit.explanations.asking.loading import attached
from axkit.explanations.results.explanations import Explanations
from axkit.explanations.wording.common import target_figures
from axkit.files import PathLike, replacing
from axkit.models.base import Model
from axkit.problems.arguments import SEARCH_SECONDS, as_seconds
from axkit.problems.cells import Cell
from axkit.problems.domains import Domain, Observed
from axkit.problems.posing import pose
from axkit.problems.running import Values, one_by_one, running
from axkit.problems.setting import Setting, Shape
from axkit.problems.solvers.linear import LinearSetting
from axkit.text import counted
from axsolve.linear.covering.cheapest import cheapest
from axsolve.numerics.clock import deadline_after
from axsolve.numerics.exact import Mask

FORMAT_VERSION = 2
MAX_BYTES = 100_000_000  # what axcheck reads
MAX_CLAIM_CELLS = 10_000_000  # variables times classes in one claim, and edges walked for it, as in axcheck
MAX_CELLS = 50_000_000  # variables times classes in a whole certificate
MAX_PROOF_CELLS = 200_000_000  # the same over the steps of one proof, as in axcheck
_SMT_BYTES_PER_CELL = 50  # a low estimate, to refuse early


class _Claim(NamedTuple):
    target: int
    fixed: Mask
    sufficient: bool | None = None
    minimal: bool = False
    lower_bound: int = 0
    proof: bytes = b"[]"  # its steps, as JSON


def default_question(
    model: Model, graph: Any, domain: str | Domain | None, budget: int | None, margin: float | None
) -> Setting:
    """What to certify. Unless edges are asked for, a linear model gets a domain that axcheck covers."""
    setting = pose(model, graph, domain, margin, budget=budget)
    unasked = domain is None and budget is None and setting.domain.name == "edges"
    if unasked and Shape.of(model, setting.domain, setting.graph) is Shape.LINEAR:
        return pose(model, graph, "present", margin)
    return setting


def certifiable(setting: Setting) -> Setting:
    """The same question in a domain that checkers know. Over numbers alone, observed is a box."""
    domain, kind = setting.domain, setting.kind
    if setting.finest is not setting:
        raise InputError("certificates do not cover whole features; axkit verify proves such claims")
    if not (isinstance(domain, Observed) and isinstance(kind, Cell)):
        return setting
    if kind.layout.flags.any():
        raise InputError(
            "certificates do not cover categories or missing values in the observed domain; axkit verify "
            "proves such claims, and the domains edges and nodes can be certified"
        )
    return pose(setting.model, setting.graph, domain.as_box(setting.bound, setting.columns), setting.margin)


def checked_suffix(path: PathLike, setting: Setting | None = None) -> str:
    """The extension of a certificate's file name, if that format can hold claims in this setting."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file name, got {type(path).__name__}")
    if (suffix := Path(path).suffix.lower()) not in (".json", ".smt2"):
        raise InputError("the name must end in .json (for axcheck) or .smt2 (for an SMT solver)", path)
    if setting and not setting.linear:
        network_queries.check_writable(setting)
        if suffix == ".json":
            raise InputError(
                "axcheck covers linear models over their features, and linear heads; for this model in the "
                f"{setting.domain} domain, end the name in .smt2 and check it with an SMT solver such as z3",
                path,
            )
    return suffix


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Claims about some targets, with their proofs, ready to `save`.

    `targets`, `sizes`, `lower_bounds`, `sufficient` and `undecided` have one entry per claim.
    `unexplained` lists the targets that have no explanation, and so no claim.
    """

    _setting: Setting
    _claims: list[_Claim]
    unexplained: Ints

    @property
    def domain(self) -> Domain:
        return self._setting.domain

    @property
    def margin(self) -> float:
        return self._setting.margin

    @property
    def caveat(self) -> str:
        """The model's caveat, which the saved file carries too."""
        return self._setting.model.caveat

    @property
    def targets(self) -> Ints:
        return np.array([claim.target for claim in self._claims])

    @property
    def sizes(self) -> Ints:
        return np.array([np.count_nonzero(claim.fixed) for claim in self._claims])

    @property
    def lower_bounds(self) -> Ints:
        return np.array([claim.lower_bound for claim in self._claims])

    @property
    def sufficient(self) -> Mask:
        """False only for a given explanation that is refuted, as it will be by a checker, or `undecided`."""
        return np.array([claim.sufficient is True for claim in self._claims])

    @property
    def undecided(self) -> Mask:
        """Given explanations that axkit has neither proved nor refuted. An SMT solver may settle them."""
        return np.array([claim.sufficient is None for claim in self._claims])

    def save(self, path: PathLike) -> None:
        """Write JSON for ``axcheck`` or, to a name that ends in .smt2, the sufficiency claims as SMT-LIB2."""
        too_large = InputError(f"the file would pass {MAX_BYTES // 10**6} MB; certify fewer targets", path)
        as_json = checked_suffix(path, self._setting) == ".json"
        cells = sum(np.count_nonzero(~claim.fixed) for claim in self._claims) * self._setting.model.n_classes
        if not as_json and cells * _SMT_BYTES_PER_CELL > MAX_BYTES:
            raise too_large
        with replacing(path) as file:
            for line in self._json_lines() if as_json else self._smt_lines():
                file.write(f"{line}\n".encode())
                if file.tell() > MAX_BYTES:
                    raise too_large

    def _record(self, claim: _Claim) -> dict[str, Any]:
        setting = self._setting
        return {
            **target_figures(setting, claim.target),
            "fixed": list(setting.problem(claim.target)[1][claim.fixed].cells()),
            "minimal": claim.minimal,
            "lower_bound": claim.lower_bound,
            "proof": json.loads(claim.proof),
        }

    def _json_lines(self) -> Iterator[str]:
        """A line for each part, and one for each claim."""
        parts = {"format": "axkit certificate", "version": FORMAT_VERSION, "caveat": self.caveat}
        parts |= evidence(self._setting, self.targets)
        digest = sha256(canonical(parts))
        yield "{"
        yield from (f'"{key}": {json.dumps(value)},' for key, value in parts.items())
        yield '"claims": ['
        for claim in self._claims:
            digest.update(canonical(record := self._record(claim)))
            yield json.dumps(record) + "," * (claim is not self._claims[-1])
        yield f'], "digest": "{digest.hexdigest()}"}}'

    def _smt_lines(self) -> Iterator[str]:
        yield from smtlib.preamble(setting := self._setting)
        if setting.linear:
            yield from smtlib.legend(setting)
            for claim in self._claims:
                yield from smtlib.query(setting, claim.target, claim.fixed)
        else:
            yield from network_queries.legend(setting)
            inputs = setting.domain.inputs(setting.bound, setting.columns)
            for claim in self._claims:
                yield from network_queries.query(
                    setting, inputs, setting.problem(claim.target)[1][claim.fixed]
                )

    def __repr__(self) -> str:
        smallest = np.count_nonzero(self.sufficient & (self.sizes == self.lower_bounds))
        return (
            f"<Certificate of {counted(len(self._claims), 'claim')}: {self.sufficient.sum():,} sufficient, "
            f"{smallest:,} smallest, scope {self._setting.scope}, domain {self._setting.domain}"
            f"{f'. {self.caveat}' * bool(self.caveat)}>"
        )


def certify(
    model: Model,
    graph: Any,
    nodes: Any = None,
    *,
    explanations: Explanations | Mapping[int, Any] | None = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
    client: Any = None,
) -> Certificate:
    """A smallest explanation of each node, with proofs that it suffices, is minimal and is smallest.

    The saved certificate holds the neighbourhoods, their features and the weights, so whoever gets it can
    check it with ``axcheck``, and can also read those data. That is for linear models over their features,
    and linear heads. For other piecewise-linear networks, and for edges and nodes, the claim is that a set
    from `explain` suffices, and it is saved for an SMT solver.

    A target with no explanation gets no claim, and is listed in `unexplained`. A given set that does not
    suffice, or that axkit cannot decide, is written too, for the checker to settle.

    Parameters
    ----------
    nodes : indices or a mask; by default every node, or every node of `explanations`
    explanations : certify these instead: what `explain` returned, or a mapping from node to pairs. Pairs
        that are no variable of the node's problem are left out.
    domain, budget, margin : as in `explain`; by default those of `explanations`, or else the model's.
        Without either, a linear model whose own domain is edges is certified in present, for axcheck.
    time_limit : seconds of search per node, 1 by default. Past it, the proved bound may be below the size.
    client : a Dask client whose workers do the work
    """
    seconds = as_seconds(time_limit, SEARCH_SECONDS)
    own = attached(explanations, model, graph) if isinstance(explanations, Explanations) else None
    setting = certifiable(
        default_question(model, graph, domain, budget, margin)
        if explanations is None
        else pose(model, graph, domain, margin, budget=budget, like=own)
    )
    targets = _chosen(setting, nodes, explanations)
    if setting.linear:
        _refuse_excess(setting, targets)
    else:
        network_queries.check_writable(setting)

    def given(target: int) -> Values:
        claimed = own[target].members if own else explanations and explanations[target]
        return {"members": as_claim(setting, target, claimed).members} if explanations else {}

    asked = np.array([target for target in targets if not own or own[target].size >= 0], np.int64)
    with running(client=client):
        results = one_by_one(
            setting, _prove if setting.linear else _decide, asked, given, "Certifying", seconds=seconds
        )
        claims = [_Claim(target, **found) for target, found in results if found]
    if not claims:
        raise InputError(f"nothing to certify: no chosen {setting.graph.noun} has an explanation")
    return Certificate(setting, claims, np.setdiff1d(targets, [claim.target for claim in claims]))


def _chosen(setting: Setting, nodes: Any, given: Explanations | Mapping[int, Any] | None) -> Ints:
    graph = setting.graph
    if not isinstance(given, Explanations | Mapping | None):
        raise InputError(f"explanations must come from explain, or map nodes to pairs; got {given!r:.60}")
    if nodes is None and given is not None:
        nodes = given.targets if isinstance(given, Explanations) else list(given)
    targets = list(dict.fromkeys(graph.targets(nodes).tolist()))
    if given is not None and (missing := [graph.ids[target] for target in targets if target not in given]):
        raise InputError(f"the explanations have nothing for {some(missing)}")
    return np.array(targets, dtype=np.int64)


def _refuse_excess(setting: Setting, targets: Ints) -> None:
    """Stop before any search if the model, the domain or the size rules a certificate out."""
    check_domain(setting.domain)
    graph, total = setting.graph, 0
    for done, target in enumerate(targets):
        count = setting.linear_problem(target, "certificates")[0].n_variables
        if setting.model.network:
            linear = cast(LinearSetting, setting)
            if "additions" in setting.domain.constraints:  # axcheck weighs absent pairs
                count = len(field_of(linear, [target])) * graph.n_features
            elif not linear.of_pairs:  # and each pair of a row
                count = setting.bound.features[field_of(linear, [target])].nnz
            if _too_far_to_walk(linear, target):
                raise InputError(
                    f"{graph.noun} {graph.ids[target]!r} has too many edges within reach for a certificate; "
                    "use a model with fewer hops"
                )
        total += (cells := count * setting.model.n_classes)
        if cells > MAX_CLAIM_CELLS:
            raise InputError(
                f"{graph.noun} {graph.ids[target]!r} has {count:,} variables, too many for a certificate; "
                "use the present domain, or a model with fewer hops"
            )
        if total > MAX_CELLS:
            raise InputError(
                f"{counted(len(targets), graph.noun)} are too many for one certificate in the "
                f"{setting.domain} domain; the first {done:,} fit, so name fewer"
            )


def _too_far_to_walk(setting: LinearSetting, target: int) -> bool:
    """Whether axcheck would give up on a target's walk. It counts an edge k times at hop k."""
    hops, operator = range(1, setting.model.hops + 1), setting.operator
    if sum(hops) * operator.nnz <= MAX_CLAIM_CELLS:
        return False
    nodes, walked = np.array([target]), 0
    for hop in hops:
        senders = operator[nodes].indices
        nodes, walked = np.unique(senders), walked + hop * len(senders)
    return walked > MAX_CLAIM_CELLS


def _decide(setting: Setting, target: int, seconds: float, members: Ints | None = None) -> Values:
    """The fields of a `_Claim` of sufficiency alone: of these members, or else of an explanation."""
    (problem, variables), deadline = setting.problem(target), deadline_after(seconds)
    if members is None:
        return {"fixed": found.fixed, "sufficient": True} if (found := problem.explain(deadline)) else {}
    fixed = variables.locate(members)[0]
    return {"fixed": fixed, "sufficient": problem.check(fixed, deadline).sufficient}


def _prove(setting: Setting, target: int, seconds: float, members: Ints | None = None) -> Values:
    """The fields of a `_Claim` for these members, or else for a smallest set. Empty if there is none."""
    problem, variables = setting.linear_problem(target, "certificates")
    fixed = None if members is None else variables.locate(members)[0]
    if fixed is not None and not problem.check(fixed).sufficient:
        return {"fixed": fixed, "sufficient": False}
    found = cheapest(problem, deadline=deadline_after(seconds), prove=True, proof_cells=MAX_PROOF_CELLS)
    if not found:
        return {}
    fixed = found.fixed if fixed is None else fixed
    steps = [
        {
            "multipliers": [each.tolist() for each in step.multipliers if each.any()],
            "branch": next(variables[[step.branch]].cells()) if step.branch >= 0 else [],
        }
        for step in (found.proof if int(found.lower_bound) else ())
    ]
    return {
        "fixed": fixed,
        "sufficient": True,
        "minimal": np.array_equal(problem.needed(fixed), fixed),
        "lower_bound": int(found.lower_bound),
        "proof": json.dumps(steps).encode(),
    }
