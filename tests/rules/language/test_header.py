import numpy as np
import pytest

import axkit
from tests.support.rule_cases import path_graph, rules_from


@pytest.mark.parametrize(
    ("header", "change", "message"),
    [
        ("features: boolean", {"features": np.eye(4, 2) / 2}, "for 0/1 features"),
        ("features: real", {}, "for real-valued features"),
        ("features: normalized", {}, "for row-normalised features"),
        ("features: unnormalized", {"features": np.full((4, 2), 0.5)}, "these are row-normalised"),
        ("weights: required", {}, "for weighted edges"),
        ("weights: none", {"adjacency": 2 * np.eye(4)}, "for unweighted edges"),
        ("edges: directed", {"mirrored": True}, "read as undirected"),
        ("columns: 3", {}, "for 3 unnamed features"),
        ("", {"adjacency": np.eye(4, k=1)}, "for undirected edges"),
    ],
)
def test_data_that_break_the_contract_are_refused(header, change, message):
    with pytest.raises(axkit.InputError, match=message):
        rules_from('R1 "yes" otherwise', header=header).predict(path_graph().replace(**change))


def test_binarized_rules_see_every_value_as_one():
    rules = rules_from('R1 "yes" if own("x") >= 1', header="features: binarized")
    assert rules.predict(path_graph(features=np.eye(4, 2) / 2)).tolist() == [0, -1, -1, -1]
