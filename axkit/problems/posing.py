"""Posing a question: its defaults, and the choice of a solver that honours all of it."""

from numbers import Real
from typing import Any

import numpy as np

from axkit.errors import InputError
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Boolean, Box, ByFeature, Domain, Present, Rows, as_domain, in_units
from axkit.problems.rounding import default_margin
from axkit.problems.setting import Setting, Shape, kind_of
from axkit.problems.solvers.features import by_feature
from axkit.problems.solvers.general import GeneralSetting
from axkit.problems.solvers.graphs import RunGraphSetting, TableSetting
from axkit.problems.solvers.head import HeadSetting
from axkit.problems.solvers.linear import LinearSetting
from axkit.problems.solvers.observed import GeneralCellSetting, LinearCellSetting
from axkit.problems.solvers.opaque import OpaqueSetting
from axkit.problems.solvers.relu import ReluSetting

# The first that serves is taken.
SOLVERS: list[type[Setting]] = [
    LinearSetting,
    ReluSetting,
    GeneralSetting,
    LinearCellSetting,
    GeneralCellSetting,
    HeadSetting,
    OpaqueSetting,
    TableSetting,
    RunGraphSetting,
]
_SUGGESTED = {"present": Present(), "boolean": Boolean(), "rows": Rows(), "a box": Box(0, 1)}


def pose(
    model: Model,
    data: Any,
    domain: str | Domain | None = None,
    margin: float | None = None,
    *,
    budget: int | None = None,
    by: str | None = None,
    like: Any = None,
) -> Setting:
    """A question about a model on its data. The last is kept, so a loop over nodes is cheap.

    The domain, unit and margin are by default those of the result `like`, or else the model's own.
    """
    checked_model(model)
    data = model.read(data)
    domain = as_domain(getattr(like, "domain", model.domain) if domain is None else domain).within(budget)
    if by is None and isinstance(getattr(like, "domain", None), ByFeature):
        by = "feature"
    domain = in_units(domain, by)
    margin = getattr(like, "margin", None) if margin is None else margin
    if margin is not None and not (isinstance(margin, Real) and 0 <= float(margin) < np.inf):
        raise InputError(f"margin must be a finite number from 0, got {margin!r:.60}")
    last, asked = model.cache.get("setting", (None, None))
    same = last and last.graph is data and last.domain == domain
    if same and last.domain.constraints == domain.constraints and margin in (asked, last.margin):
        return last
    if isinstance(domain, ByFeature):
        domain.kind(model.scope)
        if model.noun != "node" or model.network is None:
            raise InputError("only a frozen node classifier is explained by feature")
        pairs = pose(model, data, domain.pairs, margin)
        model.cache["setting"] = (whole := by_feature(pairs, ByFeature(pairs.domain))), margin
        return whole
    wide = model.widened(data)
    solver, domain = solver_for(wide, domain, data), domain.of(wide, data)
    required = default_margin(wide, data, domain) if margin is None else float(margin)
    setting = solver(wide, data, domain, required, **domain.constraints)
    if not np.isfinite(setting.logits).all():
        raise InputError("the logits overflow; rescale the weights, or use fewer hops", data.name)
    model.cache["setting"] = setting, margin
    return setting


def solver_for(model: Model, domain: Domain, data: Any) -> type[Setting]:
    """The first solver that honours the network's shape, the kind of variable and every constraint."""

    def honouring(domain: Domain) -> list[type[Setting]]:
        kind, constraints = kind_of(model, domain), set(domain.constraints)
        return [each for each in SOLVERS if kind in each.honours and constraints <= each.honours[kind]]

    shape = Shape.of(model, domain, data)
    if able := [each for each in honouring(domain) if shape in each.shapes]:
        return able[0]
    served = [other.value for other in Shape if any(other in each.shapes for each in honouring(domain))]
    usable = [name for name, other in _SUGGESTED.items() if any(shape in s.shapes for s in honouring(other))]
    cause = f"is for {' or '.join(served)}" if served else "has no solver"
    listed = " or ".join(", ".join(usable).rsplit(", ", 1))
    way_out = f"use {listed}" if usable else "nothing can be proved"
    raise InputError(f"the {domain} domain {cause}; with {shape.value}, {way_out}")
