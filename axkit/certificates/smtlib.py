"""Sufficiency claims about linear models as SMT-LIB2, with exact coefficients.

A lead is a constant plus one term for each free variable: its coefficient times its value. The terms are
the unknowns, scaled to whole bounds, which spares a solver from pivoting on long fractions. One lead falling
is enough to refute a claim, so each lead can have terms of its own.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from axkit.certificates.evidence import graph_name
from axkit.problems.setting import Setting
from axkit.text import quoted
from axsolve.numerics.exact import Dyadic, Mask
from axsolve.problem import rivals_of


def _number(value: int) -> str:
    digits = f"{Decimal(abs(value)):f}"  # str() refuses very long integers
    return f"(- {digits})" if value < 0 else digits


def _whole(*parts: Dyadic) -> tuple[int, list[Any]]:
    """A power of two that makes all these numbers whole, and the numbers times it."""
    power = -min(part.exponent for part in parts)
    return power, [part.integers << (part.exponent + power) for part in parts]


def preamble(setting: Setting) -> Iterator[str]:
    """Comments that say what is claimed."""
    model = setting.model
    yield "; axkit sufficiency claims, format version 1"
    yield f"; model {model.fingerprint}, graph {quoted(graph_name(setting))} {setting.bound.fingerprint}"
    yield f"; scope {setting.scope}, domain {setting.domain}, margin {setting.margin!r}"
    if model.student_of:
        yield f"; The model is a student: nothing is claimed of its teacher, {quoted(model.student_of)}."
    if model.caveat:
        yield f"; The model's caveat: {quoted(model.caveat)}"


def legend(setting: Setting) -> Iterator[str]:
    """Comments that say what the queries mean."""
    if "additions" in setting.domain.constraints:
        yield "; Each lead's constant has been lowered by the additions that harm it most."
    yield "; Term tR_I is free variable I times its coefficient in lead R, anywhere in the variable's range."
    yield "; Each query asks whether the terms can bring some lead down to the margin or below."
    yield "; unsat: the fixed variables suffice. sat: they do not. The coefficients are taken on trust."


def query(setting: Setting, target: int, fixed: Mask) -> Iterator[str]:
    """The lines of one query. A Boolean variable ranges over [0, 1], as a linear lead is least at an end."""
    problem, variables = setting.linear_problem(target, "certificates")
    names = list(variables.cells())
    classes, prediction = setting.model.class_names, setting.predictions[target]
    free, required, falls = np.flatnonzero(~fixed), Dyadic.of(problem.required), []
    value, one_end, other_end = (Dyadic.of(part[free]) for part in problem.intervals)
    yield f"; {quoted(setting.graph.ids[target])} -> {quoted(classes[prediction])}, {fixed.sum()} fixed"
    yield from (f"; variable {i}: {' '.join(map(quoted, names[i]))}" for i in free)
    yield "(set-logic QF_LRA)"
    for r, rival in enumerate(rivals_of(prediction, len(classes))):
        slopes = problem.exact(r).coefficients[free]
        constant = problem.exact(r).slack + required - (slopes * value).sum()
        power, (start, least, *ends) = _whole(constant, required, slopes * one_end, slopes * other_end)
        terms = {f"t{r}_{i}": sorted(pair) for i, *pair in zip(free, *ends, strict=True) if any(pair)}
        yield f"; the lead over {quoted(classes[rival])}, times 2^{power}"
        for term, (low, high) in terms.items():
            yield f"(declare-const {term} Real) (assert (<= {_number(low)} {term} {_number(high)}))"
        yield f"(define-fun lead{r} () Real (+ {_number(start)} {' '.join(terms) or 0}))"
        falls.append(f"(<= lead{r} {_number(least)})")
    yield f"(assert (or false {' '.join(falls)}))"
    yield "(check-sat)"
    yield "(reset)"
