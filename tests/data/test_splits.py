import numpy as np
import pytest

from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.data.splits import as_indices, checked_split, stratified_split

LABELS = np.repeat([0, 1, 2, -1], [50, 10, 1, 4])


def test_each_class_is_dealt_60_20_20():
    split = stratified_split(LABELS)
    counts = [np.bincount(LABELS[part], minlength=3).tolist() for part in split]
    assert counts == [[30, 6, 1], [10, 2, 0], [10, 2, 0]]
    assert sorted(np.concatenate(split)) == list(range(61))


def test_the_seed_decides():
    first, again, other = (stratified_split(LABELS, seed).test.tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_masks_and_indices():
    split = checked_split(([3, 0, 3], [False, True, False, False], []), 4, "node")
    assert [part.tolist() for part in split] == [[0, 3], [1], []]
    assert as_indices(2, 4, "node").tolist() == as_indices({2}, 4, "node").tolist() == [2]


@pytest.mark.parametrize(
    ("parts", "told"),
    [
        (([0], [1]), "three parts"),
        (([0, 1], [1], [2]), "node 1 is in two parts"),
        (([0], [1], [4]), "unknown node 4"),
        (([-1], [1], [2]), "unknown node -1"),
        (([True, False], [], []), "mask of length 4"),
        (([0.5], [], []), "expected node indices"),
    ],
)
def test_bad_splits(parts, told):
    with pytest.raises(InputError, match=told):
        checked_split(parts, 4, "node")


def test_folds_test_each_labelled_graph_once():
    labels = np.array([0] * 8 + [1] * 4 + [-1])
    folds = GraphCollection(np.zeros((13, 13)), np.ones((13, 1)), [1] * 13, labels).folds(4)
    assert sorted(np.concatenate([fold.split.test for fold in folds])) == list(range(12))
    for fold in folds:
        assert [np.bincount(labels[part]).tolist() for part in fold.split] == [[4, 2], [2, 1], [2, 1]]
