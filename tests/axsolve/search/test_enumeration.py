from math import inf

import numpy as np
import pytest

from axsolve.search.enumeration import Enumerator
from tests.axsolve.cases import changes, gate_cases, minimal_among, one_by_one


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("change", [False, True])
def test_every_minimal_set_comes_once(change, exact):
    for problem, sets in gate_cases(8):
        grouped, costs, given = one_by_one(problem, exact), np.ones(7), []
        if found := (grouped.cheapest_change if change else grouped.cheapest_reason)(costs):
            enumerator = Enumerator(grouped, costs, found.fixed, change=change)
        while found:
            given.append(tuple(found.fixed ^ change))
            found = enumerator.next(inf)
        assert found.exists is False
        assert sorted(given) == sorted(minimal_among(changes(problem) if change else sets))
