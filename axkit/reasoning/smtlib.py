"""Sufficiency claims as SMT-LIB2, with exact coefficients."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np
from axsolve.exact import Dyadic, Mask
from axsolve.linear import LinearSystem, rivals_of

from axkit.models.domains import PresentPlus
from axkit.models.lowering import Lowering
from axkit.reasoning.evidence import graph_name
from axkit.text import quoted


def _number(value: Fraction | float) -> str:
    above, below = value.as_integer_ratio()
    digits = f"{Decimal(abs(above)):f}"  # str() refuses very long integers
    signed = f"(- {digits})" if above < 0 else digits
    return signed if below == 1 else f"(/ {signed} {Decimal(below):f})"


def preamble(lowering: Lowering, version: int) -> Iterator[str]:
    """Comments that say what the queries mean."""
    model = lowering.model
    yield f"; axkit sufficiency claims, format version {version}"
    yield f"; model {model.fingerprint}, graph {quoted(graph_name(lowering))} {lowering.bound.fingerprint}"
    yield f"; scope {model.scope}, domain {lowering.domain}, margin {lowering.margin!r}"
    if model.student_of:
        yield f"; The model is a student: nothing is claimed of its teacher, {quoted(model.student_of)}."
    if isinstance(lowering.domain, PresentPlus):
        yield "; Each lead's constant has been lowered by the additions that harm it most."
    yield "; Each query asks for values of the free variables at which a lead is at or below the margin."
    yield "; unsat: the fixed variables suffice. sat: they do not. The coefficients are taken on trust."


def query(
    lowering: Lowering, target: int, system: LinearSystem, names: list[list[str]], fixed: Mask
) -> Iterator[str]:
    """The lines of one query. A Boolean variable ranges over [0, 1], as a linear lead is least at an end."""
    classes, prediction = lowering.model.class_names, lowering.predictions[target]
    free = np.flatnonzero(~fixed)
    value, *ends = system.intervals
    yield f"; {quoted(lowering.graph.ids[target])} -> {quoted(classes[prediction])}, {fixed.sum()} fixed"
    yield "(set-logic QF_LRA)"
    for i, low, high in zip(free, np.minimum(*ends)[free], np.maximum(*ends)[free], strict=True):
        yield f"(declare-const x{i} Real) ; {' '.join(map(quoted, names[i]))}"
        yield f"(assert (<= {_number(low)} x{i} {_number(high)}))"
    yield "(assert (or false"
    for r, rival in enumerate(rivals_of(prediction, len(classes))):
        exact = system.exact(r)
        slopes = exact.coefficients[free]
        constant = exact.slack + Dyadic.of(system.required) - (slopes * Dyadic.of(value[free])).sum()
        terms = [
            f"(* {_number(slopes[k].fraction())} x{i})" for k, i in enumerate(free) if slopes.integers[k]
        ]
        yield f"  ; the lead over {quoted(classes[rival])}"
        yield f"  (<= (+ {_number(constant.fraction())} {' '.join(terms) or 0}) {_number(system.required)})"
    yield "))"
    yield "(check-sat)"
    yield "(reset)"
