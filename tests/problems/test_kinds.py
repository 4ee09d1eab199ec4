from typing import ClassVar

import numpy as np
import pytest

import axkit
from axkit.problems import domains, posing
from axkit.problems.domains import Present
from axkit.problems.setting import Setting, Shape
from axkit.problems.variables import Kind
from axsolve.linear.problem import LinearProblem
from axsolve.problem import Intervals


class Link(Kind):
    """Two columns, like a pair, but both are nodes."""

    plural, attribute = "links", "links"
    columns = headings = ("source", "destination")
    selectors = ("links",)

    def names(self, target):
        return self.graph.ids, self.graph.ids

    def counterexample(self, rows, values):
        return rows[values == 0]

    def replay(self, target, counterexample):
        return np.array([0.0, 1.0]), 1


class Links(Present):
    name, kinds = "links", {"input": Link}


class Votes(Setting):
    """Class 0 needs the link from node 2, which gives it 3 votes against 2."""

    shapes, method, linear = frozenset(Shape), "votes", True
    honours: ClassVar = {Link: set()}
    logits, predictions = np.tile([4.0, 2.0], (3, 1)), np.zeros(3, int)

    def _problem(self, target):
        votes = np.array([[1.0, 0], [3, 0]])
        problem = LinearProblem.of_logits(votes, np.array([0, 2.0]), Intervals.gates(2), 0)
        return problem, np.array([[target, 1], [target, 2]])


def test_a_new_kind_is_one_subclass_and_never_passes_for_pairs(monkeypatch, tmp_path):
    monkeypatch.setattr(posing, "SOLVERS", [Votes, *posing.SOLVERS])
    monkeypatch.setitem(domains._BY_NAME, "links", Links)
    case = axkit.SGC([[1, 0]]), axkit.Graph(np.ones((3, 3)), np.ones((3, 1)), node_ids=list("abc"))
    found = axkit.explain(*case, [0], domain="links", output=tmp_path / "found")
    assert found[0].links.tolist() == axkit.why(*case, 0, domain="links").links.tolist() == [[0, 2]]
    assert "Kept: 1 of 2 links" in str(found[0])
    with pytest.raises(AttributeError, match=r"use \.links"):
        _ = found[0].pairs
    with pytest.raises(axkit.InputError, match="have different variables"):
        axkit.verify(*case, 0, found[0], domain="present")
    found.save(tmp_path / "found.csv")
    assert (tmp_path / "found.csv").read_text().split() == ["target,source,destination", "a,a,c"]
    assert axkit.audit(*case, tmp_path / "found.csv", domain="links")[0].verdict.minimal
    assert axkit.audit(*case, {0: [(0, 1)]}, domain="links")[0].repair.tolist() == [[0, 2]]
    assert axkit.why(*case, 0, domain="links", avoid=[("a", "c")]).exists is False
