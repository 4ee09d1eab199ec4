import numpy as np
import pytest

from axsolve.linear.entries import entry_starts, gather
from axsolve.linear.moving_zeros.bands import lay_bands, zero_rooms
from tests.axsolve.cases import linear_solver


def test_with_no_cuts_and_nothing_fixed_the_rooms_are_those_of_the_listed_problem():
    for seed in range(10):
        solver = linear_solver(seed, "boolean")
        features, (nodes, weight), prediction = (
            solver._features,
            solver.walker.field(0),
            solver.predictions[0],
        )
        entries = gather(features, nodes, weight, entry_starts(features, nodes), prediction)
        bands, (problem, _) = lay_bands(features, nodes, weight, entries, prediction), solver.pair_problem(0)
        room = zero_rooms(bands, np.zeros(bands.unit.shape[1], np.int32), problem.slack)
        assert room - entries.loss.sum(axis=1) == pytest.approx(problem.slack - problem.loss.sum(axis=1))
