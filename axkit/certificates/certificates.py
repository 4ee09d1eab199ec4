"""Certificates: explanations with proofs that others can check without axkit."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from axcheck.digest import canonical
from axkit.arrays import Ints
from axkit.certificates import smtlib
from axkit.certificates.evidence import domain_name, evidence
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError, some
from axkit.explanations.claims import as_members, locate
from axkit.explanations.explanations import Explanations
from axkit.explanations.minimum import TIME_LIMIT, linear_problem
from axkit.explanations.storage import attached
from axkit.files import PathLike, replacing
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Domain, PresentPlus, Rows
from axkit.problems.linear_lowering import LinearLowering
from axkit.problems.lowering import Lowering
from axkit.problems.running import in_blocks
from axkit.text import counted
from axsolve.linear.covering.cheapest import Step, cheapest
from axsolve.linear.problem import LinearProblem
from axsolve.network.propagation import entry_rows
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
    sufficient: bool
    minimal: bool
    lower_bound: int
    proof: list[Step]


def checked_suffix(path: PathLike) -> str:
    """The extension of a certificate's file name."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file name, got {type(path).__name__}")
    if (suffix := Path(path).suffix.lower()) not in (".json", ".smt2"):
        raise InputError("the name must end in .json (for axcheck) or .smt2 (for an SMT solver)", path)
    return suffix


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Claims about some targets, with their proofs, ready to `save`.

    `targets`, `sizes`, `lower_bounds` and `sufficient` have one entry per claim.
    `unexplained` lists the targets that have no explanation, and so no claim.
    """

    _lowering: Lowering
    _claims: list[_Claim]
    unexplained: Ints

    @property
    def domain(self) -> Domain:
        return self._lowering.domain

    @property
    def margin(self) -> float:
        return self._lowering.margin

    @property
    def caveat(self) -> str:
        """The model's caveat, which the saved file carries too."""
        return self._lowering.model.caveat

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
        """False only for a given explanation that does not suffice. A checker will refute it."""
        return np.array([claim.sufficient for claim in self._claims])

    def save(self, path: PathLike) -> None:
        """Write JSON for ``axcheck`` or, to a name that ends in .smt2, the sufficiency claims as SMT-LIB2."""
        too_large = InputError(f"the file would pass {MAX_BYTES // 10**6} MB; certify fewer targets", path)
        as_json = checked_suffix(path) == ".json"
        cells = sum(np.count_nonzero(~claim.fixed) for claim in self._claims) * self._lowering.model.n_classes
        if not as_json and cells * _SMT_BYTES_PER_CELL > MAX_BYTES:
            raise too_large
        with replacing(path) as file:
            for line in self._json_lines() if as_json else self._smt_lines():
                file.write(f"{line}\n".encode())
                if file.tell() > MAX_BYTES:
                    raise too_large

    def _named(self, target: int) -> tuple[LinearProblem, list[list[str]]]:
        """A target's system, and each variable's node and feature by name."""
        system, variables = linear_problem(self._lowering, target, "certificates")
        items, features = self._lowering.item_names(target), self._lowering.graph.feature_names
        return system, [
            [str(items[item]), *(features[j] for j in rest)] for item, *rest in variables.tolist()
        ]

    def _record(self, claim: _Claim) -> dict[str, Any]:
        lowering, names = self._lowering, self._named(claim.target)[1]
        steps = [
            {
                "multipliers": [each.tolist() for each in step.multipliers if each.any()],
                "branch": names[step.branch] if step.branch >= 0 else [],
            }
            for step in claim.proof
        ]
        return {
            "target": lowering.graph.ids[claim.target],
            "class": lowering.model.class_names[lowering.predictions[claim.target]],
            "fixed": [names[i] for i in np.flatnonzero(claim.fixed)],
            "minimal": claim.minimal,
            "lower_bound": claim.lower_bound,
            "proof": steps if claim.lower_bound else [],
        }

    def _json_lines(self) -> Iterator[str]:
        """A line for each part, and one for each claim."""
        lowering = self._lowering
        parts = {"format": "axkit certificate", "version": FORMAT_VERSION, "caveat": self.caveat}
        parts |= evidence(lowering, self.targets)
        if isinstance(lowering, LinearLowering):
            parts["n_features"] = lowering.model.n_features
            parts["degrees"] = _silent_degrees(lowering, self.targets)
        digest = sha256(canonical(parts))
        yield "{"
        yield from (f'"{key}": {json.dumps(value)},' for key, value in parts.items())
        yield '"claims": ['
        for claim in self._claims:
            digest.update(canonical(record := self._record(claim)))
            yield json.dumps(record) + "," * (claim is not self._claims[-1])
        yield f'], "digest": "{digest.hexdigest()}"}}'

    def _smt_lines(self) -> Iterator[str]:
        yield from smtlib.preamble(self._lowering)
        for claim in self._claims:
            yield from smtlib.query(self._lowering, claim.target, *self._named(claim.target), claim.fixed)

    def __repr__(self) -> str:
        smallest = np.count_nonzero(self.sufficient & (self.sizes == self.lower_bounds))
        return (
            f"<Certificate of {counted(len(self._claims), 'claim')}: {self.sufficient.sum():,} sufficient, "
            f"{smallest:,} smallest, scope {self._lowering.model.scope}, domain {self._lowering.domain}"
            f"{f'. {self.caveat}' * bool(self.caveat)}>"
        )


def _silent_degrees(lowering: LinearLowering, targets: Ints) -> dict[str, float]:
    """The degrees of senders that lie in no field as their entry of S is 0: most receive nothing."""
    edges = propagation_matrix(lowering.bound, replace(lowering.model.propagation, normalize=False))
    nodes = np.unique(np.concatenate([lowering.solver.walker.field(target)[0] for target in targets]))
    unheard = (edges[nodes] != 0) > (lowering.operator[nodes] != 0)
    degrees = np.bincount(entry_rows(edges), edges.data, edges.shape[0])
    return {lowering.graph.ids[node]: float(degrees[node]) for node in np.setdiff1d(unheard.indices, nodes)}


def certify(
    model: Model,
    graph: Any,
    nodes: Any = None,
    *,
    explanations: Explanations | Mapping[int, Any] | None = None,
    domain: str | Domain | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Certificate:
    """A smallest explanation of each node, with proofs that it suffices, is minimal and is smallest.

    The saved certificate holds the neighbourhoods, their features and the weights, so whoever gets it can
    check it with ``axcheck``, and can also read those data. Linear models and linear heads only.

    Parameters
    ----------
    nodes : indices or a mask; by default every node, or every node of `explanations`
    explanations : certify these instead: what `explain` returned, or a mapping from node to pairs. Pairs
        that are no variable of the node's system are left out.
    domain, margin : as in `explain`; by default those of `explanations`, or else "present" and the model's
    time_limit : seconds of search per node, 1 by default. Past it, the proved bound may be below the size.
    """
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit must be a number of seconds from 0, got {time_limit!r:.60}")
    checked_model(model)
    if isinstance(explanations, Explanations):
        explanations = attached(explanations, model, graph)
    lowering = model.lower(
        graph,
        getattr(explanations, "domain", "present") if domain is None else domain,
        getattr(explanations, "margin", None) if margin is None else margin,
    )
    targets = _chosen(lowering, nodes, explanations)
    _refuse_excess(lowering, targets)
    seconds = TIME_LIMIT if time_limit is None else time_limit

    def work(start: int, stop: int) -> list[_Claim | None]:
        return [_claim(lowering, target, explanations, seconds) for target in targets[start:stop].tolist()]

    claims = [claim for block in in_blocks(lowering, targets, work, "Certifying") for claim in block if claim]
    if not claims:
        raise InputError(f"nothing to certify: no chosen {graph.noun} has an explanation")
    return Certificate(lowering, claims, np.setdiff1d(targets, [claim.target for claim in claims]))


def _chosen(lowering: Lowering, nodes: Any, given: Explanations | Mapping[int, Any] | None) -> Ints:
    graph = lowering.graph
    if not isinstance(given, Explanations | Mapping | None):
        raise InputError(f"explanations must come from explain, or map nodes to pairs; got {given!r:.60}")
    if nodes is None and given is not None:
        nodes = given.targets if isinstance(given, Explanations) else list(given)
    targets = list(dict.fromkeys(graph.targets(nodes).tolist()))
    if given is not None and (missing := [graph.ids[target] for target in targets if target not in given]):
        raise InputError(f"the explanations have nothing for {some(missing)}")
    return np.array(targets, dtype=np.int64)


def _refuse_excess(lowering: Lowering, targets: Ints) -> None:
    """Stop before any search if the model, the domain or the size rules a certificate out."""
    domain_name(lowering)
    graph, total = lowering.graph, 0
    for done, target in enumerate(targets):
        count = linear_problem(lowering, target, "certificates")[0].n_variables
        if isinstance(lowering, LinearLowering):
            if isinstance(lowering.domain, PresentPlus):  # axcheck weighs absent pairs
                count = len(lowering.solver.walker.field(target)[0]) * graph.n_features
            elif isinstance(lowering.domain, Rows):  # and each pair of a row
                count = lowering.bound.features[lowering.solver.walker.field(target)[0]].nnz
            if _too_far_to_walk(lowering, target):
                raise InputError(
                    f"{graph.noun} {graph.ids[target]!r} has too many edges within reach for a certificate; "
                    "use a model with fewer hops"
                )
        total += (cells := count * lowering.model.n_classes)
        if cells > MAX_CLAIM_CELLS:
            raise InputError(
                f"{graph.noun} {graph.ids[target]!r} has {count:,} variables, too many for a certificate; "
                "use the present domain, or a model with fewer hops"
            )
        if total > MAX_CELLS:
            raise InputError(
                f"{counted(len(targets), graph.noun)} are too many for one certificate in the "
                f"{lowering.domain} domain; the first {done:,} fit, so name fewer"
            )


def _too_far_to_walk(lowering: LinearLowering, target: int) -> bool:
    """Whether axcheck would give up on a target's walk. It counts an edge k times at hop k."""
    hops, operator = range(1, lowering.model.hops + 1), lowering.operator
    if sum(hops) * operator.nnz <= MAX_CLAIM_CELLS:
        return False
    nodes, walked = np.array([target]), 0
    for hop in hops:
        senders = operator[nodes].indices
        nodes, walked = np.unique(senders), walked + hop * len(senders)
    return walked > MAX_CLAIM_CELLS


def _claim(
    lowering: Lowering, target: int, given: Explanations | Mapping[int, Any] | None, seconds: float
) -> _Claim | None:
    system, variables = linear_problem(lowering, target, "certificates")
    fixed = None
    if isinstance(given, Explanations):
        if given[target].size < 0:
            return None
        fixed = locate(variables, as_members(lowering, target, given[target].members))[0]
    elif given is not None:
        fixed = locate(variables, as_members(lowering, target, given[target]))[0]
    if fixed is not None and not system.check(fixed).sufficient:
        return _Claim(target, fixed, False, False, 0, [])
    found = cheapest(system, deadline=deadline_after(seconds), prove=True, proof_cells=MAX_PROOF_CELLS)
    if not found:
        return None
    fixed = found.fixed if fixed is None else fixed
    minimal = np.array_equal(system.needed(fixed), fixed)
    return _Claim(target, fixed, True, minimal, int(found.lower_bound), list(found.proof))
