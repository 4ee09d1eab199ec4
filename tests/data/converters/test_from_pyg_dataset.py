import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from axkit import InputError
from axkit.data.collection import GraphCollection


def test_pyg_takes_one_task_and_keeps_graphs_without_its_label():
    edges = torch.tensor([[0], [1]])
    graphs = [Data(edge_index=edges, num_nodes=2, y=torch.tensor([[0, y]])) for y in (1, torch.nan, 0)]
    with pytest.raises(InputError, match="there are 2 tasks"):
        GraphCollection.from_pyg(graphs)
    collection = GraphCollection.from_pyg(graphs, task=1)
    assert collection.labels.tolist() == [1, -1, 0]
    assert 1 not in np.concatenate(collection.split)
    assert np.argwhere(collection.adjacency.toarray()).tolist() == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        ([], "expected a PyG data set"),
        (Data(num_nodes=2), "expected a PyG data set"),
        ([Data(num_nodes=2, edge_index=torch.tensor([[0], [2]]))], "indices of its 2 nodes"),
        ([Data(num_nodes=1, y=torch.tensor([0.5]))], "regression is not supported"),
        ([Data(x=torch.ones(1, 2)), Data(x=torch.ones(1, 3))], "same columns"),
    ],
)
def test_bad_pyg_data(graphs, message):
    with pytest.raises(InputError, match=message):
        GraphCollection.from_pyg(graphs)
