import numpy as np
import pytest

from axkit import Graph, GraphCollection, InputError
from axkit.errors import InputWarning


def test_pyg_duplicates_and_loops():
    class Data:
        x, y, train_mask = np.eye(2), np.array([1, 0]), np.array([True, False])
        edge_index, edge_weight = np.array([[0, 0, 1, 1], [1, 1, 1, 1]]), np.array([1, 2, 5, 7])

    assert Graph.from_pyg(Data).adjacency.toarray().tolist() == [[0, 3], [0, 7]]
    Data.edge_weight = None
    assert Graph.from_pyg(Data).adjacency.toarray().tolist() == [[0, 2], [0, 1]]
    assert Graph.from_pyg(Data).split.train.tolist() == [0]


@pytest.mark.parametrize("collect", [False, True])
def test_weights_in_pyg(collect):
    torch = pytest.importorskip("torch")
    from torch_geometric.data import Data

    def weights(weight_="auto", **attributes):
        attributes = {name: torch.tensor(value) for name, value in attributes.items()}
        data = Data(x=torch.ones(3, 1), edge_index=torch.tensor([[0, 1], [1, 2]]), **attributes)
        convert = GraphCollection.from_pyg if collect else Graph.from_pyg
        return convert([data] if collect else data, weight=weight_).adjacency.data.tolist()

    assert (
        weights(weight=[2, 3])
        == weights(edge_attr=[[2.0], [3.0]])
        == weights("amount", amount=[2, 3])
        == [2, 3]
    )
    assert weights(edge_attr=[2, 3]) == ([1, 1] if collect else [2, 3])  # a molecule's integers are codes
    assert weights(edge_weight=[2, 3], edge_attr=[4, 5]) == [2, 3]
    assert weights(None, edge_weight=[2, 3]) == weights(edge_attr=[[0, 1], [1, 0]]) == [1, 1]
    with pytest.raises(InputError, match="both weight and edge_attr"):
        weights(weight=[2, 3], edge_attr=[4, 5])
    with pytest.raises(InputError, match="no attribute 'amuont'"):
        weights("amuont")
    with pytest.warns(InputWarning, match="pass weight='amount'"):
        weights(amount=[2, 3])
