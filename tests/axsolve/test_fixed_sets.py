import numpy as np
import pytest

from axsolve.fixed_sets import Band, FixedSet, FixedSets


def test_sets_keep_their_members_through_bands_and_files():
    random = np.random.default_rng(0)
    grids = random.random((10, 6, 4)) < 0.4
    bands = [(Band(random.permutation(6), random.integers(0, 7, 4)),) * (i % 2) for i in range(10)]
    sets = [FixedSet.of(np.argwhere(grid), True, own) for grid, own in zip(grids, bands, strict=True)]
    stored = FixedSets.unpacked(FixedSets.pack(sets).packed())
    stored.validate([np.inf, 4])
    for i, grid in enumerate(grids):
        assert np.array_equal(stored[i].members(), np.argwhere(grid))
        assert np.array_equal(stored[i].feature_counts(np.arange(3), 4), grid[:3].sum(axis=0))
        assert np.array_equal(stored.renumbered(np.arange(4)[::-1])[i].members(), np.argwhere(grid[:, ::-1]))


def test_a_feature_out_of_range_is_refused():
    with pytest.raises(ValueError, match="do not fit"):
        FixedSets.pack([FixedSet.of(np.array([[0, 4]]), True)]).validate([np.inf, 4])
