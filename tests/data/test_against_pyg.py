"""A model without feature names binds by position, so the readers must agree with PyG's."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from axkit import GraphCollection, load_graph

datasets = pytest.importorskip("torch_geometric.datasets")


@pytest.mark.parametrize("attributes", [False, True])
def test_tu(tmp_path, attributes):
    raw = shutil.copytree(Path(__file__).parents[1] / "samples" / "molecules", tmp_path / "molecules" / "raw")
    n_nodes = len((raw / "molecules_graph_indicator.txt").read_text().split())
    np.savetxt(raw / "molecules_node_attributes.txt", np.arange(2 * n_nodes).reshape(-1, 2), "%d", ",")
    ours = load_graph(raw, attributes=attributes)
    theirs = GraphCollection.from_pyg(datasets.TUDataset(tmp_path, "molecules", use_node_attr=attributes))
    assert (ours.fingerprint, ours.labels.tolist()) == (theirs.fingerprint, theirs.labels.tolist())
