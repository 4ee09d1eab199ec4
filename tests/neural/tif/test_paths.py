import numpy as np

from axkit.neural.tif.paths import caption

LARGE, SINGLE, EMPTY = 90, 91, 92


def test_captions():
    assert caption(np.array([0, 1, 2, 3, 7])) == "nodes 0-3, 7"
    assert caption(np.array([4])) == "node 4"
    assert caption(np.arange(0, 18, 2)) == "nodes 0, 2, 4, 6, 8, 10 and 3 more"
    assert caption(np.zeros(0, int)) == "minor shares only"
