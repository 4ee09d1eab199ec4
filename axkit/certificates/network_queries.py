"""Sufficiency claims about piecewise-linear networks as SMT-LIB2: the network itself, step by step."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from axkit.certificates.terms import ROOT_BITS, TABLE_BITS, ZERO, Condition, Script, Table, Term, number
from axkit.certificates.unrolling import Row, Unrolling, curved_step
from axkit.errors import InputError
from axkit.models.head import HeadModel
from axkit.problems import kinds
from axkit.problems.deletions import Deletion, Edge, Node
from axkit.problems.setting import Setting
from axkit.problems.solvers.layered import LayeredSetting
from axkit.problems.variables import Variables
from axkit.text import quoted
from axsolve.network.inputs import Inputs, LimitError
from axsolve.problem import rivals_of


def check_writable(setting: Setting) -> None:
    """Refuse what linear arithmetic cannot say."""
    network, domain = setting.model.network, setting.domain
    if setting.graph.noun == "graph":
        head = ", and --domain present certifies its linear head" * isinstance(setting.model, HeadModel)
        raise InputError(
            f"certificates do not cover deletions from whole graphs; axkit verify checks such claims{head}"
        )
    if network is None:
        raise InputError(f"a certificate holds proofs, and this model's answers are only {setting.knows}")
    if step := curved_step(network):
        raise InputError(
            f"this network has {step}, and certificates cover piecewise-linear ones: sum, mean, max or "
            "degree-normalised aggregation, with ReLU or LeakyReLU. axkit verify proves claims about it"
        )
    known = type(setting.kind) in (kinds.Pair, kinds.Row, Edge, Node)
    if not known or set(domain.constraints) - {"binary", "budget"}:
        raise InputError(f"certificates do not cover this network in the {domain} domain")
    if network.input.normalized and not isinstance(setting.kind, Deletion):
        raise InputError(
            "this network divides the features by their sum, which is not linear; "
            "certify it in the domain edges or nodes, to a name that ends in .smt2"
        )


def legend(setting: Setting) -> Iterator[str]:
    """Comments that say what the queries mean."""
    yield "; Each query runs the network at one target, step by step, and asks whether the free variables can"
    yield "; bring some lead down to the margin or below. unsat: the fixed ones suffice. sat: they do not."
    yield "; Taken on trust: that these steps, weights, edges and features are the model's and the graph's."
    yield f"; So is axkit's exact arithmetic for each value that rests on at most {TABLE_BITS} Booleans:"
    yield "; it is listed case by case, with its range. No bound or search of axkit's solvers is used."
    if isinstance(setting, LayeredSetting):
        yield "; The propagation matrix is trusted too: for this model, its float64 entries are the meaning."
    else:
        yield f"; Each 1/sqrt(degree) is cut to {ROOT_BITS} bits; `rooting` bounds how far that moves a lead."
        yield "; So unsat holds of the true roots; sat may be wrong only within twice that of a tie."


class _Free:
    """The free variables of one claim, each declared when the network first reads it."""

    def __init__(self, setting: Setting, inputs: Inputs, fixed: Variables) -> None:
        self.setting, self.kind, self.inputs, self.target = setting, setting.kind, inputs, fixed.target
        self.fixed = set(map(tuple, fixed.rows.tolist()))
        self.script, self.deletable = Script(), dict[tuple[int, ...], Table]()
        self.features = cache(self._features)

    def name(self, row: tuple[int, ...]) -> str:
        return " ".join(map(quoted, next(self.setting.variables(self.target, np.array(row)).cells())))

    def present(self, sender: int, receiver: int, reverse: bool) -> Condition:
        """A deleted node sends nothing, so what it would receive does not matter."""
        row: tuple[int, ...] = (receiver, sender) if reverse else (sender, receiver)
        if isinstance(self.kind, Edge):
            row = tuple(sorted(row)) if self.kind.symmetric else row
        elif isinstance(self.kind, Node) and sender != self.target:
            row = (sender,)
        else:
            return True
        if row not in self.fixed and row not in self.deletable:
            self.deletable[row] = self.script.boolean(f"{self.kind.noun} {self.name(row)}")
        return self.deletable.get(row, True)

    def _features(self, node: int) -> Row:
        _, columns, intervals = self.inputs.listed(np.array([node]))
        values = dict[int, Term](zip(columns.tolist(), map(Fraction, intervals.value), strict=True))
        if isinstance(self.kind, kinds.Row) and (node,) not in self.fixed:
            factor = self.script.between(ZERO, Fraction(1), f"the factor on {self.name((node,))}")
            return {
                j: self.script.sum([(value, factor)])
                for j, value in zip(values, intervals.value, strict=True)
            }
        if isinstance(self.kind, kinds.Pair):
            pairs = self.kind.renumbered(np.column_stack([0 * columns + node, columns]), self.setting.columns)
            for j, pair, *ends in zip(
                columns.tolist(), map(tuple, pairs.tolist()), *intervals[1:], strict=True
            ):
                low, high = sorted(map(Fraction, ends))
                if pair in self.fixed or low == high:
                    continue
                if "binary" in self.setting.domain.constraints:
                    values[j] = self.script.either(self.script.boolean(self.name(pair)), high, low)
                else:
                    values[j] = self.script.between(low, high, self.name(pair))
        return values


def query(setting: Any, inputs: Inputs, fixed: Variables) -> Iterator[str]:
    """The lines of one query."""
    free, target, budget = _Free(setting, inputs, fixed), fixed.target, setting.domain.budget
    classes, prediction = setting.model.class_names, setting.predictions[target]
    matrix = setting.operator if isinstance(setting, LayeredSetting) else None
    unrolling = Unrolling(
        script := free.script, setting.bound.adjacency, free.features, free.present, budget, matrix
    )
    try:
        logits, moved = unrolling.logits(setting.model.network, target)
        leads = {
            rival: script.text(script.sum([(1, logits.get(prediction, ZERO)), (-1, logits.get(rival, ZERO))]))
            for rival in rivals_of(prediction, len(classes)).tolist()
        }
    except LimitError as error:
        raise InputError(
            f"node {setting.graph.ids[target]!r} is past the limits of a certificate: {error}"
        ) from error
    yield f"; {quoted(setting.graph.ids[target])} -> {quoted(classes[prediction])}, {len(fixed)} fixed"
    yield from (f"; fixed: {free.name(row)}" for row in sorted(free.fixed))
    yield "(set-logic QF_LRA)"
    yield from script.lines
    if budget is not None:
        deleted = " ".join(f"(ite {script.text(each)} 0.0 1.0)" for each in free.deletable.values())
        yield f"(assert (<= (+ 0.0 {deleted or 0.0}) {budget}.0)) ; the budget"
    yield f"(define-fun margin () Real {number(Fraction(setting.margin))})"
    yield f"(define-fun rooting () Real {number(Fraction(2 * moved))})"
    for r, (rival, lead) in enumerate(leads.items()):
        yield f"(define-fun lead{r} () Real {lead}) ; over {quoted(classes[rival])}"
    falls = [f"(<= lead{r} (+ margin rooting))" for r in range(len(leads))]
    yield f"(assert (or false {' '.join(falls)}))"
    yield "(check-sat)"
    yield "(reset)"
