"""Every network learns offsets and rare classes, or says that it learnt nothing."""

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.scaling import Scaling
from tests.support.learning_cases import offset_graph, rare_graph, recalls

OPTIONS = {
    "sgc": {"scar": True, "last_decay": 1e-4, "epochs": 30},
    "gcn": {"epochs": 40},
    "gat": {"epochs": 40},
    "gpr": {"epochs": 40},
    "sgr": {"epochs": 6, "layers": 1, "selector_layers": 1},
    "tif": {"epochs": 6, "clusters": [2]},
}


def as_pairs(graph):
    """Each node as a graph of two like nodes."""
    adjacency = sparse.kron(sparse.eye_array(graph.n_nodes), [[0, 1], [1, 0]], format="csr")
    adjacency.eliminate_zeros()
    features = np.repeat(graph.features.toarray(), 2, axis=0)
    return axkit.GraphCollection(adjacency, features, [2] * graph.n_nodes, graph.labels)


def trained(data, name, **options):
    return axkit.train(data, name, device="cpu", **OPTIONS[name] | options)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_model_absorbs_its_scaling(name, tmp_path):
    raw = offset_graph(20180130, 100)
    raw = as_pairs(raw) if name in ("sgr", "tif") else raw
    scaled = Scaling.of(raw.features).data(raw)
    trained(raw, name).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    assert min(recalls(model, raw)) > 0.9 and not model.caveat
    np.testing.assert_allclose(model.logits(raw), trained(scaled, name).logits(scaled), atol=1e-6)
    if name == "gpr":
        assert min(recalls(axkit.adapt(model, raw, steps=2, device="cpu"), raw)) > 0.9


@pytest.mark.parametrize("unit", [1e-30, 1e45])
@pytest.mark.parametrize("name", ["gcn", "gpr"])
def test_the_unit_does_not_matter(name, unit):
    graph = offset_graph(0, 1)
    graph = graph.replace(features=graph.features * unit)
    assert min(recalls(trained(graph, name), graph)) > 0.9


@pytest.mark.parametrize("name", OPTIONS)
def test_a_rare_class_is_found(name):
    whole = name in ("sgr", "tif")
    data = as_pairs(rare_graph(False)) if whole else rare_graph(False)
    assert min(recalls(trained(data, name, **{"batch_size": 256} if whole else {}), data)) > 0.55


@pytest.mark.parametrize("name", OPTIONS)
def test_a_model_of_noise_says_so(name):
    graph = offset_graph(0, 1)
    graph = graph.replace(labels=np.random.default_rng(1).permutation(graph.labels))
    model = trained(as_pairs(graph) if name in ("sgr", "tif") else graph, name, epochs=2)
    assert "majority class" in model.caveat
    if name == "gpr":
        assert (
            "majority class" in axkit.adapt(model, graph.replace(labels=None), steps=1, device="cpu").caveat
        )
