from math import inf

import numpy as np
import pytest

from axsolve.search.relevance import roles
from tests.axsolve.cases import gate_cases, minimal_among, one_by_one


@pytest.mark.parametrize("exact", [False, True])
def test_roles_equal_brute_force(exact):
    for problem, sets in gate_cases(10):
        axps = np.array(list(minimal_among(sets)))
        found = roles(one_by_one(problem, exact), axps[0], np.ones(7, bool), inf)
        in_all, in_some = axps.all(axis=0), axps.any(axis=0)
        assert np.array_equal(found, [in_all, ~in_all, in_some, ~in_some])
