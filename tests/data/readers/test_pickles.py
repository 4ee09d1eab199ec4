import pickle

import pytest
from scipy import sparse

from axkit import InputError, load_graph
from axkit.data.readers.pickles import as_csr, describe


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickled_matrix(protocol):
    matrix = sparse.csr_matrix([[0, 1.5], [2, 0]])
    assert (as_csr(describe(pickle.dumps(matrix, protocol))) != matrix).nnz == 0


def test_pickle_that_would_run_code(tmp_path):
    (tmp_path / "ind.a.graph").touch()
    (tmp_path / "ind.a.allx").write_bytes(f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode())
    with pytest.raises(InputError, match="not allowed"):
        load_graph(tmp_path)
    assert not (tmp_path / "ran").exists()
