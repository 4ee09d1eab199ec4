import numpy as np

from axsolve.problem import IMPOSSIBLE, UNDECIDED, Found
from tests.axsolve.cases import gate_cases, minimal_among


def test_minimal_equals_brute_force():
    for problem, sets in gate_cases(5):
        assert {tuple(fixed) for fixed in sets if problem.minimal(fixed)} == minimal_among(sets)


def test_only_a_set_that_was_found_is_true_even_an_empty_one():
    assert Found(np.zeros(0, bool), None) and not IMPOSSIBLE and not UNDECIDED
