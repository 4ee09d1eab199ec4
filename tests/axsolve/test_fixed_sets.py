from dataclasses import replace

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


@pytest.mark.parametrize(("share", "as_bits"), [(0.01, False), (0.5, True)])
@pytest.mark.parametrize("width", [64, 101])
def test_whole_features_are_a_list_or_bits_whichever_is_smaller(share, as_bits, width):
    random = np.random.default_rng(0)
    mask, order = random.random((30, width)) < share, random.permutation(width)
    packed = FixedSets.of_mask(mask.sum(axis=1), mask).packed()
    (stored := FixedSets.unpacked(packed)).validate([width])
    assert ("bits" in packed, len(stored.listed) == 0) == (as_bits, as_bits)
    assert np.array_equal(stored.as_mask(width), mask)
    for i, row in enumerate(mask):
        assert stored[i].members().ravel().tolist() == np.flatnonzero(row).tolist()
        assert stored.renumbered(order)[i].members().ravel().tolist() == sorted(order[row])


def test_bits_that_do_not_fit_are_refused():
    sets = FixedSets.of_mask(np.array([11, 11]), np.ones((2, 11), bool))
    damaged = [(sets, ends) for ends in ([10], [8], [17], [np.inf], [np.inf, 11])]
    damaged += [
        (replace(sets, bits=bits), [11]) for bits in (sets.bits[:1], sets.bits.astype(int), sets.bits[0])
    ]
    for each, ends in damaged:
        with pytest.raises(ValueError, match="do not fit"):
            each.validate(ends)
