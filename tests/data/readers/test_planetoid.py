import shutil

import numpy as np
import pytest

from axkit import Graph, load_graph


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # PyG unpickles old NumPy and SciPy objects
@pytest.mark.parametrize(("name", "unlabelled"), [("Cora", 0), ("CiteSeer", 15)])
def test_every_entry_matches_pyg(data_dir, tmp_path, name, unlabelled):
    datasets = pytest.importorskip("torch_geometric.datasets")
    (raw := tmp_path / name / "raw").mkdir(parents=True)  # PyG writes beside the files
    for file in (data_dir / "planetoid" / name).rglob("ind.*"):
        shutil.copyfile(file, raw / file.name)
    graph = load_graph(tmp_path / name)
    data = datasets.Planetoid(str(tmp_path), name)[0]

    assert np.array_equal(graph.features.toarray(), data.x.numpy())
    edges = graph.adjacency.tocoo()
    assert np.column_stack([edges.row, edges.col]).tolist() == sorted(data.edge_index.T.tolist())
    assert np.all(edges.data == 1)
    known = graph.labels >= 0
    assert (np.sum(~known), graph.features[np.flatnonzero(~known)].nnz) == (unlabelled, 0)
    assert np.array_equal(graph.labels[known], data.y.numpy()[known])
    for part, mask in zip(graph.split, (data.train_mask, data.val_mask, data.test_mask), strict=True):
        assert np.array_equal(part, np.flatnonzero(mask.numpy()))
    assert Graph.from_pyg(data).fingerprint == graph.fingerprint
