import pytest

from axkit import InputError, load_graph
from tests.support.collection_files import write


def test_graph_list(tmp_path):
    text = "2\n2 7\n0 1 1\n4 1 0\n1 3\n0 0\n"
    found = load_graph(write(tmp_path / "L", {"L.txt": text}))
    assert (found.sizes.tolist(), found.labels.tolist(), found.n_edges) == ([2, 1], [1, 0], 1)
    assert found.node_captions(0) == ["type0 0", "type4 1"]
    for broken, message in ((text[:-4], "end of the file"), (text.replace("0 1 1", "0 1 2"), "line 3")):
        with pytest.raises(InputError, match=message):
            load_graph(write(tmp_path / "L", {"L.txt": broken}))
