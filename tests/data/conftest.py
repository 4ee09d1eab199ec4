import pytest

from axkit import load_graph

NODES = "id,label,f\na,x,1\nb,y,0\nc,x,1\n"


@pytest.fixture
def load(tmp_path):
    def written(edges, nodes=NODES, **options):
        (tmp_path / "nodes.csv").write_text(nodes)
        (tmp_path / "edges.csv").write_text(edges.replace(" ", "\n"))
        return load_graph(tmp_path, **options)

    return written


@pytest.fixture
def load_files(tmp_path):
    def written(files):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        return load_graph(tmp_path, directed=True)

    return written
