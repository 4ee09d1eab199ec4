import networkx
import numpy as np
import pytest

from axkit import Graph, GraphCollection, InputError, load_graph


@pytest.mark.parametrize(
    "call",
    [
        lambda: load_graph(None),
        lambda: load_graph(".", directed="no"),
        lambda: Graph(np.eye(2), np.eye(2), [[0], [0, 1]]),
        lambda: Graph(np.eye(2), np.eye(2), "label"),
        lambda: Graph(np.eye(2), np.eye(2), [0, 1], class_names=2),
        lambda: Graph(np.eye(2), np.eye(2), feature_names=2),
        lambda: Graph(np.eye(2), np.eye(2), split=0.8),
        lambda: Graph(np.eye(2), np.eye(2)).replace(x=1),
        lambda: Graph(np.eye(2), np.eye(2)).targets([[0], [0, 1]]),
        lambda: Graph.from_networkx(networkx.path_graph(2), features=3),
        lambda: GraphCollection.from_graphs([Graph(np.eye(2), np.eye(2))]),
        lambda: GraphCollection.from_pyg({"a": 1}),
    ],
)
def test_wrong_arguments_say_what_was_expected(call):
    with pytest.raises(InputError, match=r"expected|must be"):
        call()
