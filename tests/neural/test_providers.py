"""Every network learns offsets and rare classes, or says that it learnt nothing."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import sparse

import axkit
from axkit import InputError
from axkit.models.scaling import Scaling
from tests.support.learning_cases import offset_graph, rare_graph, recalls

SAMPLES = Path(__file__).parents[1] / "samples"
PROVIDERS = [
    ("gcn", {"hidden": 4, "scar": True}),
    ("gat", {"hidden": 2, "heads": 2, "scar": True}),
    ("sgc", {"scar": True}),
    ("gpr", {"hidden": 4}),
    ("gpr", {"hidden": 4, "hops": 2, "relu": True}),
]


def check_frozen(graph, name, options, device, path):
    model = axkit.train(graph, name, device=device, epochs=15, **options)
    if name == "gpr":
        model = axkit.adapt(model, graph, base="tent", steps=2, device=device)
    model.save(path)
    loaded = axkit.load_model(path)
    assert (type(loaded), loaded.fingerprint, loaded.notes) == (type(model), model.fingerprint, model.notes)
    assert np.array_equal(loaded.probabilities(graph), model.probabilities(graph))
    assert np.array_equal(loaded.probabilities(graph).argmax(axis=1), model.predict(graph))
    for explanation in axkit.explain(loaded, graph, range(0, 180, 30), time_limit=5):
        assert explanation.scope == "input"
        assert axkit.verify(model, graph, explanation.target, explanation, time_limit=5).sufficient
    return loaded


@pytest.mark.parametrize(("name", "options"), PROVIDERS)
def test_each_provider_freezes_to_a_model_that_verifies(citations, name, options, tmp_path):
    model = check_frozen(citations, name, options, "cpu", tmp_path / "model.npz")
    assert len(axkit.extract_rules(model, citations, kind="grounded", nodes=range(40), max_rules=3))


@pytest.mark.parametrize(("name", "options"), PROVIDERS)
def test_each_provider_on_cuda(cuda, citations, name, options, tmp_path):
    state = torch.cuda.get_rng_state()
    check_frozen(citations, name, options, cuda, tmp_path / "model.npz")
    assert torch.equal(state, torch.cuda.get_rng_state())


@pytest.mark.parametrize("name", ["gcn", "gat", "gpr"])
def test_providers_learn_and_the_seed_decides(citations, name):
    state, test = torch.get_rng_state(), citations.split.test
    first, again, other = (axkit.train(citations, name, device="cpu", epochs=40, seed=s) for s in (0, 0, 1))
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert np.mean(first.predict(citations)[test] == citations.labels[test]) > 0.65
    assert torch.equal(state, torch.get_rng_state())


def test_binarize_is_kept_in_the_model(citations):
    counts = citations.replace(features=citations.features * 3)
    model = axkit.train(counts, "gcn", device="cpu", epochs=5, binarize=True)
    plain = axkit.train(citations, "gcn", device="cpu", epochs=5)
    assert np.array_equal(model.logits(counts), plain.logits(citations))


@pytest.mark.parametrize("name", ["gcn-scar", "gat", "gpr", "gpr-relu"])
def test_a_lone_node_without_features_is_classified(name):
    model, graph = axkit.load_model(SAMPLES / f"{name}-v1.npz"), axkit.Graph([[0]], np.zeros((1, 10)))
    if name.startswith("gpr"):
        model = axkit.adapt(model, graph, base="tent", steps=1, device="cpu")
    assert model.probabilities(graph).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pna", {}, "unknown model 'pna'; expected one of sgc, linear, gcn"),
        ("sgr", {}, "sgr classifies whole graphs, and this is one graph"),
        ("gpr", {"scar": True}, "SCAR calibrates gcn, gat, sgc, not gpr"),
        ("gcn", {"hops": 3}, "gcn has no option 'hops'; it has decay, dropout, epochs"),
        ("gcn", {"dropout": 1}, "dropout must be a number from 0 to below 1, got 1"),
        ("gat", {"heads": 2.5}, "heads must be a whole number"),
        ("gpr", {"relu": "no"}, "relu must be true or false"),
        ("gpr", {"epochs": True}, "epochs must be a whole number"),
        ("gcn", {"seed": -1}, "seed must be a whole number"),
        ("gcn", {"device": "tpu"}, "no device 'tpu'"),
        ("gcn", {"learning_rate": 1e4}, "the run diverged"),
        ("gpr", {"learning_rate": 1e30}, "the run diverged"),
    ],
)
def test_bad_requests_name_their_cause(citations, name, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        axkit.train(citations, name, **options)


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
