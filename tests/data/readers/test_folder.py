import pytest

from axkit import InputError
from tests.support.folder_cases import EDGES, NODES, load


@pytest.mark.parametrize(
    "nodes", [NODES, "\ufeffMy nodes\r\n\r\nID;Label;a;b\r\n007;x;0,5;TRUE\r\n;;;\r\nNA;y;2;FALSE"]
)
def test_files_as_people_save_them(tmp_path, nodes):
    graph = load(tmp_path, nodes)
    assert (graph.ids, graph.class_names) == (("007", "NA"), ("x", "y"))
    assert graph.features.toarray().tolist() == [[0.5, 1], [2, 0]]
    assert graph.adjacency.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("nodes", "edges", "told"),
    [
        (NODES, "source,target\n\n7,NA\n", "line 3: unknown node '7'"),
        (NODES, "source,target,weight\n007,NA,1\nNA,007,2\n", "line 3: .* two weights"),
        (NODES, 'source,target\n"007,NA\n', "line 2: a quote"),
        (NODES + "z,x,3l,0\n", EDGES, "line 4: column 'a' must be a number"),
        ("id;a\n007;1.234\nNA;1\n", EDGES, "thousands"),
        ("id" + ",a" * 300_000, EDGES, "the limit"),
    ],
    ids=range(6),
)
def test_bad_tables(tmp_path, nodes, edges, told):
    with pytest.raises(InputError, match=told):
        load(tmp_path, nodes, edges)
