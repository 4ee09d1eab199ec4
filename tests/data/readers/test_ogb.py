import gzip

import pytest

from axkit import InputError, load_graph
from tests.support.collection_files import write

OGB = {
    "raw/num-node-list": "2\n1\n1\n",
    "raw/num-edge-list": "1\n0\n0\n",
    "raw/edge": "0,1\n",
    "raw/node-feat": "".join(f"{code},0,1,5,0,0,2,0,0\n" for code in (5, 7, 16, 6)),
    "raw/graph-label": "0,1\n1,\n0,0\n",
    "mapping/mol": 'liver,"ear, nose",smiles,mol_id\n',
    "split/scaffold/train": "2\n",
    "split/scaffold/valid": "0\n",
    "split/scaffold/test": "1\n",
}


def write_ogb(folder, changes=()):
    files = OGB | dict(changes)
    return write(folder, {f"{name}.csv.gz": gzip.compress(text.encode()) for name, text in files.items()})


def test_ogb(tmp_path):
    found = load_graph(write_ogb(tmp_path), task="ear, nose")
    assert [found.node_captions(graph) for graph in range(3)] == [["C 0", "O 1"], ["Cl 0"], ["N 0"]]
    assert (found.labels.tolist(), found.n_edges, found.is_directed) == ([1, -1, 0], 1, False)
    assert [part.tolist() for part in found.split] == [[2], [0], [1]]
    assert load_graph(f"{tmp_path}#0").labels.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match=r"2 tasks \('liver', 'ear, nose'\)"):
        load_graph(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("raw/edge", "0,2\n", "line 1: an atom's number must be from 0 to 1"),
        ("raw/node-feat", "200,0,1,5,0,0,2,0,0\n" * 4, "code 1 of atom 1 must be from 0 to 118"),
        ("raw/graph-label", "0,1\n", "expected 3 lines"),
        ("raw/graph-label", "0,1\n0\n0,1\n", "line 2: expected a number or an empty cell"),
        ("split/scaffold/test", "3\n", "must be from 0 to 2"),
    ],
)
def test_inconsistent_ogb(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name.split('/')[-1]}.csv.gz.*{message}"):
        load_graph(write_ogb(tmp_path, {name: text}), task=0)


def test_bace(data_dir):
    bace = load_graph(data_dir / "ogb" / "ogbg_molbace")
    assert [len(part) for part in bace.split] == [1210, 151, 152]
    assert bace.node_captions(0)[:5] == ["O 0", "C 1", "C 2", "C 3", "N 4"]  # O1CC[C@@H](N...
