"""The general solver on graph classifiers, against trying every case."""

import pytest

from tests.support.networks import GraphCase


@pytest.mark.parametrize("kind", ["edges", "nodes", "rows", "pairs"])
def test_verdicts_just_either_side_of_the_worst_case(kind):
    verdicts = [GraphCase(seed, kind).verdict_near_the_worst_case(general=True) for seed in range(30)]
    assert verdicts.count(None) <= 2 and verdicts.count(True) >= 5 and verdicts.count(False) >= 5
