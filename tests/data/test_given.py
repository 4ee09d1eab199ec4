import gc

import numpy as np
import pytest

import axkit
from axkit.data import given
from axkit.data.given import as_graph

torch = pytest.importorskip("torch")
Data = pytest.importorskip("torch_geometric.data").Data


@pytest.fixture
def data():
    graph = axkit.csbm_graph(4, 0.8)
    part = graph.adjacency[::20, ::20].tocoo()
    return Data(
        x=torch.tensor(graph.features[::20, :4].toarray()),
        edge_index=torch.tensor(np.array(part.coords)).long(),
        y=torch.tensor(graph.labels[::20]),
    )


def test_a_data_is_converted_again_only_after_a_change(data):
    first = as_graph(data)
    assert as_graph(data) is first
    data.x.numpy()[0, 0] = 77  # which torch does not notice
    assert as_graph(data).features[0, 0] == 77
    data.edge_index = torch.tensor([[0], [1]])
    assert as_graph(data).n_edges == 1
    assert as_graph([Data(data.x, data.edge_index)] * 2).noun == "graph"
    data.x = data.x.to_sparse()
    assert as_graph(data) is as_graph(data)


def test_nothing_outlives_a_data(data):
    copy = data.clone()
    as_graph(copy)
    key = id(copy)
    del copy
    gc.collect()
    assert key not in given._converted


def test_a_data_will_do_for_a_graph(data, tmp_path):
    graph, model = axkit.Graph.from_pyg(data), axkit.train(data)
    assert model.fingerprint == axkit.SGC.fit(data).fingerprint == axkit.train(graph).fingerprint
    assert np.array_equal(model.probabilities(data), model.probabilities(graph))
    found = axkit.explain(model, data, [0], output=tmp_path / "found")
    assert found.setting is axkit.why(model, data, 0).setting is axkit.why_not(model, data, 0).setting
    assert all(
        axkit.verify_all(model, data, axkit.load_explanations(tmp_path / "found", model=model, graph=data))
    )
    assert axkit.audit(model, data, found)[0].verdict and axkit.relevance(model, data, 0).exists
    assert axkit.certify(model, data, [0]) is not None
    rules = axkit.extract_rules(model, data)
    assert np.array_equal(rules.predict(data), rules.predict(graph))
    assert str(rules.score(data, model)) == str(rules.score(graph, model))
