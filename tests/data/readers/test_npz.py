import numpy as np
import pytest

from axkit import InputError, load_graph


def test_npz_too_large_or_truncated(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, adj_data=[1], adj_indices=[0], adj_indptr=[0, 1], adj_shape=[1, 10**12])
    with pytest.raises(InputError, match="the limit"):
        load_graph(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a whole"):
        load_graph(path)
