import numpy as np

import axkit
from axkit.problems.posing import pose
from axkit.problems.variables import EVERY

GRAPH = axkit.Graph(np.ones((2, 2)), [[1, 1, 0], [0, 1, 1]], node_ids=list("uv"), feature_names=list("abc"))


def variables(domain):
    return pose(axkit.SGC(np.eye(3)), GRAPH, domain).problem(0)[1]


def test_variables_are_named_by_their_kind():
    assert variables("present").named() == [["u", "a"], ["u", "b"], ["v", "b"], ["v", "c"]]
    assert variables("present").in_brief() == '"b" x2, "a" at u, "c" at v'
    assert variables("rows").named() == ["u", "v"]
    assert list(variables("rows").cells(2)) == [["u", ""], ["v", ""]]


def test_a_claim_may_name_whole_columns_and_idle_pairs():
    claim = np.array([[1, 2], [0, 2], [EVERY, 1]])
    fixed, idle = variables("present").locate(claim)
    assert (fixed.tolist(), idle) == ([False, True, True, True], 1)
    assert variables("present").ranked(claim).tolist() == [3, 1, 2]
