import networkx
import pytest

from axkit import Graph, InputError
from axkit.errors import InputWarning


def test_weights_in_networkx():
    graph = networkx.DiGraph([(0, 1, {"amount": 9})])
    networkx.set_node_attributes(graph, 1, "f")
    with pytest.warns(InputWarning, match="pass weight='amount'"):
        Graph.from_networkx(graph)
    with pytest.raises(InputError, match="no edge has the attribute 'amuont'"):
        Graph.from_networkx(graph, weight="amuont")
    assert [Graph.from_networkx(graph, weight=name).adjacency.sum() for name in ("amount", None)] == [9, 1]
