import numpy as np

from axsolve.by_feature.linear import _proved_choice
from axsolve.search.losses import choose, least_room, rooms


def test_a_near_tie_is_avoided_by_another_set_that_is_still_an_axp():
    random, error, ties, avoided = np.random.default_rng(0), 0.01, 0, 0
    for _ in range(300):
        loss, slack = random.random((2, 30)), random.uniform(4, 10, 2)
        first, (chosen, proved) = choose(loss, slack, 2 * error), _proved_choice(loss, slack, error)
        if np.isnan(least_room(loss, rooms(loss, slack, first), first, error)):
            ties, avoided = ties + 1, avoided + proved
        else:
            assert proved and np.array_equal(chosen, first)
        room = slack - loss[:, ~chosen].sum(axis=1)
        assert not proved or (room.min() > error and (room - loss.T[chosen]).min(axis=1).max() <= -error)
    assert avoided > 0.9 * ties > 5
