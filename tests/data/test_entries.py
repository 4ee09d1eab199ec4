import warnings

import numpy as np
import pandas

from axkit import Graph


def test_sums_match_a_plain_loop():
    random = np.random.default_rng(0)
    rows = np.c_[random.integers(0, 6, (80, 2)), random.integers(0, 9, 80)]
    expected = np.zeros((6, 6))
    for source, target, weight in rows:
        expected[source, target] += weight
    nodes, edges = (
        pandas.DataFrame({"f": range(6)}),
        pandas.DataFrame(rows, columns=["source", "target", "weight"]),
    )
    with warnings.catch_warnings(action="ignore"):
        assert (
            Graph.from_pandas(nodes, edges, directed=True).adjacency.toarray().tolist() == expected.tolist()
        )
