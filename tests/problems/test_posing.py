from functools import partial
from typing import ClassVar

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.models.relu import ReluModel
from axkit.problems import posing
from axkit.problems.domains import Present
from axkit.problems.kinds import Pair
from axkit.problems.posing import pose
from axkit.problems.solvers.linear import LinearSetting
from axsolve.network.layer import Layer
from axsolve.network.propagation import Propagation


def test_overflow_is_refused():
    graph = axkit.Graph([[0, 1e40], [1e40, 0]], np.eye(2))
    model = axkit.SGC(np.eye(2), hops=20, propagation=Propagation(normalize=False))
    with np.errstate(all="ignore"), pytest.raises(InputError, match="overflow"):
        axkit.explain(model, graph)


class Budgeted(Present):
    """A domain with a constraint that no solver of axkit's knows."""

    name, constraints = "budgeted", {"budget": 2}


def test_an_unknown_constraint_is_refused_by_every_question(case):
    for model in (case[0], relu_model()):
        for ask in (
            axkit.explain,
            axkit.certify,
            partial(axkit.why, node=0),
            partial(axkit.audit, claims={0: []}),
        ):
            with pytest.raises(
                InputError, match=r"the budgeted domain has no solver; with .*, use present, "
            ):
                ask(model, case[1], domain=Budgeted())


def relu_model():
    return ReluModel(Layer(np.ones((6, 2)), [0, 1], None), Layer(np.eye(2), [1], None))


def test_a_solver_gets_the_constraints_that_it_declares(case, monkeypatch):
    class Knowing(LinearSetting):
        honours: ClassVar = {Pair: {"budget"}}

        def __init__(self, *question, budget=None):
            super().__init__(*question)
            self.budget = budget

    monkeypatch.setattr(posing, "SOLVERS", [*posing.SOLVERS, Knowing])
    assert pose(*case, Budgeted()).budget == 2
    assert type(pose(*case)) is LinearSetting  # the first that serves


def test_a_forgetful_solver_never_sees_a_constraint(case, monkeypatch):
    class Forgetful(LinearSetting):
        honours: ClassVar = {Pair: set()}

    monkeypatch.setattr(posing, "SOLVERS", [Forgetful])
    assert type(pose(*case)) is Forgetful
    for domain in ("present+1", "boolean", "rows"):
        with pytest.raises(InputError, match="has no solver; with linear models, use present or a box"):
            pose(*case, domain)


def test_a_refusal_says_who_is_served_and_what_to_use(case):
    message = (
        r"present\+1 domain is for linear models; with a ReLU layer, use present, boolean, rows or a box"
    )
    with pytest.raises(InputError, match=message):
        pose(relu_model(), case[1], "present+1")


def test_defaults_come_from_an_earlier_result_and_the_setting_is_kept(case):
    found = axkit.explain(*case, [0], domain="rows", margin=0.25)
    assert pose(*case, like=found) is found.setting
    other = pose(*case, "boolean", like=found)
    assert (other.domain, other.margin) == ("boolean", 0.25)
