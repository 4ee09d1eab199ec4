import numpy as np
import pytest

from axsolve.search.losses import choose, rooms
from tests.axsolve.cases import gate_cases, minimal_among


def test_rooms_are_slacks_less_free_losses_across_blocks():
    random = np.random.default_rng(0)
    loss, slack, fixed = random.random((3, 1300)), random.random(3), random.random(1300) < 0.5
    assert rooms(loss, slack, fixed) == pytest.approx(slack - loss[:, ~fixed].sum(axis=1))


def test_the_chosen_set_is_sufficient_and_minimal():
    for problem, sets in gate_cases():
        assert tuple(choose(problem.loss, problem.slack, 2 * problem.error)) in minimal_among(sets)
