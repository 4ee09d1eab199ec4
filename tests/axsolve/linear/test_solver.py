import numpy as np
import pytest

from axsolve.fixed_sets import FixedSet
from tests.axsolve.cases import is_axp, linear_solver, listed


@pytest.mark.parametrize("name", ["present", "boolean"])
def test_any_proposal_settles_into_an_axp(name):
    for seed in range(10):
        solver = linear_solver(seed, name)
        assert is_axp(*listed(solver, 0, solver.settle(0, FixedSet.of(np.empty((0, 2), int), None))))


def test_blocks_cover_the_targets_once():
    blocks = list(linear_solver(0, "present").blocks(np.arange(100) % 5))
    assert len(blocks) > 1 and [t for block in blocks for t in range(*block)] == list(range(100))
