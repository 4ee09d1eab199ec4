"""Certificates: explanations with proofs that others can check without axkit."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from axkit.arrays import Ints
from axkit.errors import InputError, some
from axkit.files import PathLike, replacing
from axkit.models.base import Model, checked_model
from axkit.models.domains import Domain, PresentPlus
from axkit.models.linear_lowering import LinearLowering
from axkit.models.lowering import Lowering
from axkit.reasoning import smtlib
from axkit.reasoning.claims import as_members, locate
from axkit.reasoning.evidence import domain_name, evidence
from axkit.reasoning.explanations import Explanations
from axkit.reasoning.minimum import TIME_LIMIT, linear_problem
from axkit.reasoning.running import in_blocks
from axkit.reasoning.storage import attached
from axkit.text import counted
from axsolve.cheapest import Step, cheapest
from axsolve.clock import deadline_after
from axsolve.exact import Mask
from axsolve.linear import LinearSystem

FORMAT_VERSION = 1
MAX_BYTES = 100_000_000  # what axcheck reads
MAX_CLAIM_CELLS = 10_000_000  # variables times classes in one claim, as in axcheck
MAX_CELLS = 50_000_000  # the same in a whole certificate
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

    def _named(self, target: int) -> tuple[LinearSystem, list[list[str]]]:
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
        yield f'{{"format": "axkit certificate", "version": {FORMAT_VERSION},'
        for key, value in evidence(self._lowering, self.targets).items():
            yield f'"{key}": {json.dumps(value)},'
        yield '"claims": ['
        for claim in self._claims:
            yield json.dumps(self._record(claim)) + "," * (claim is not self._claims[-1])
        yield "]}"

    def _smt_lines(self) -> Iterator[str]:
        yield from smtlib.preamble(self._lowering, FORMAT_VERSION)
        for claim in self._claims:
            yield from smtlib.query(self._lowering, claim.target, *self._named(claim.target), claim.fixed)

    def __repr__(self) -> str:
        smallest = np.count_nonzero(self.sufficient & (self.sizes == self.lower_bounds))
        return (
            f"<Certificate of {counted(len(self._claims), 'claim')}: {self.sufficient.sum():,} sufficient, "
            f"{smallest:,} smallest, scope {self._lowering.model.scope}, domain {self._lowering.domain}>"
        )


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
    domain, margin : as in `explain`; by default those of `explanations`, or else "present" and 0
    time_limit : seconds of search per node, 1 by default. Past it, the proved bound may be below the size.
    """
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"time_limit must be a number of seconds from 0, got {time_limit}")
    if isinstance(explanations, Explanations):
        explanations = attached(explanations, model, graph)
    lowering = checked_model(model).lower(
        graph,
        getattr(explanations, "domain", "present") if domain is None else domain,
        getattr(explanations, "margin", 0.0) if margin is None else margin,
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
        if isinstance(lowering, LinearLowering) and isinstance(lowering.domain, PresentPlus):
            count = len(lowering.systems.field(target)[0]) * graph.n_features  # axcheck weighs absent pairs
        total += (cells := count * lowering.model.n_classes)
        if cells > MAX_CLAIM_CELLS:
            raise InputError(
                f"{graph.noun} {graph.ids[target]!r} has {count:,} variables, too many for a certificate; "
                "use the present or rows domain, or a model with fewer hops"
            )
        if total > MAX_CELLS:
            raise InputError(
                f"{counted(len(targets), graph.noun)} are too many for one certificate in the "
                f"{lowering.domain} domain; the first {done:,} fit, so name fewer"
            )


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
    if found is None:
        return None
    fixed = found.fixed if fixed is None else fixed
    minimal = np.array_equal(system.needed(fixed), fixed)
    return _Claim(target, fixed, True, minimal, int(found.lower_bound), found.proof)
