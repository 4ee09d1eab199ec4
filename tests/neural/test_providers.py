import re
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.functional import elu
from torch_geometric.nn import GATConv, GCNConv

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.neural.matcha.fitting import GPRNetwork
from axkit.neural.nodes.fitting import trainer_for
from axkit.neural.training.loop import seeded

SAMPLES = Path(__file__).parents[1] / "samples"
CPU = torch.device("cpu")
PROVIDERS = [
    ("gcn", {"hidden": 4, "scar": True}),
    ("gat", {"hidden": 2, "heads": 2, "scar": True}),
    ("sgc", {"scar": True}),
    ("gpr", {"hidden": 4}),
    ("gpr", {"hidden": 4, "hops": 2, "relu": True}),
]


@pytest.fixture(scope="module")
def awkward(citations):
    """Directed and weighted, with loops, a lone node and dense features."""
    random = np.random.default_rng(1)
    weights = random.random((180, 180)) * (random.random((180, 180)) < 0.02)
    weights[0], weights[:, 0], weights[1, 1] = 0, 0, 2
    return citations.replace(adjacency=weights, features=random.normal(size=(180, 30)))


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
        assert explanation.scope == ("head" if name == "gat" else "input")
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


@pytest.mark.parametrize("name", ["gcn", "gat", "sgc"])
@pytest.mark.parametrize("data", ["citations", "awkward"])
def test_frozen_backbones_agree_with_torch_on_any_part_of_the_graph(name, data, request):
    graph = request.getfixturevalue(data)
    trainer = trainer_for(name, graph, device=CPU, seed=0, epochs=10)
    logits, network = trainer.fit(1e-4).logits(graph), trainer.network
    for nodes in (graph.targets(), np.array([0, 1, 77])):
        assert np.abs(network(network.inputs(graph, nodes)).detach().numpy() - logits[nodes]).max() < 1e-5


@pytest.mark.parametrize("relu", [False, True])
def test_frozen_gpr_agrees_with_torch(awkward, relu):
    with seeded(0, CPU):
        network = GPRNetwork(30, 3, 8, 9, relu, 0.5)
        inputs = network.inputs(awkward)
        network(inputs)  # moves the BatchNorm statistics
        for parameter in (network.hop_weights, *network.norm.parameters()):
            parameter.data.uniform_(-1, 1)
    assert np.abs(network.eval()(inputs).detach().numpy() - network.frozen().logits(awkward)).max() < 1e-5


@pytest.mark.parametrize("name", ["gcn", "gat"])
def test_backbones_compute_what_pyg_layers_do(awkward, name):
    graph = awkward.replace(adjacency=awkward.adjacency - sparse.diags_array(awkward.adjacency.diagonal()))
    trainer = trainer_for(name, graph, device=CPU, seed=0, epochs=10)
    model, network = trainer.fit(1e-4), trainer.network
    edges = [torch.tensor(np.array(graph.adjacency.nonzero())).long()]
    if name == "gcn":
        layers, activation = (GCNConv(30, 64), GCNConv(64, 3)), torch.relu
        edges.append(torch.tensor(graph.adjacency.data).float())
    else:
        layers, activation = (GATConv(30, 8, 8), GATConv(64, 3)), lambda values: elu(values, 0.2)
        for layer, attention in zip(layers, (network.attention, network.last_attention), strict=True):
            layer.att_src.data, layer.att_dst.data = attention[:, None]
    layers[0].lin.weight.data, layers[0].bias = network.weights.T / network.unit, network.hidden_bias
    layers[1].lin.weight.data, layers[1].bias = network.prototypes.T, network.bias
    logits = layers[1](activation(layers[0](torch.tensor(graph.features.toarray()).float(), *edges)), *edges)
    assert np.abs(logits.detach().numpy() - model.logits(graph)).max() < 1e-5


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


def test_plain_sgc_is_the_usual_fit(citations):
    assert axkit.train(citations, "sgc", hops=1).fingerprint == axkit.SGC.fit(citations, hops=1).fingerprint


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("gin", {}, "unknown model 'gin'; expected one of sgc, gcn"),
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


def test_the_wrong_data_are_refused(citations):
    with pytest.raises(InputError, match="sgc classifies nodes, and this is a collection"):
        axkit.train(GraphCollection(np.zeros((2, 2)), np.eye(2), [1, 1], [0, 1]))
    with pytest.raises(InputError, match="training needs labels"):
        axkit.train(citations.replace(labels=None), "gpr")


@pytest.mark.parametrize(
    ("name", "fingerprint", "confidence"),
    [
        ("gcn-scar", "c5caba014fdb8259", [0.34081962, 0.372782, 0.37979034]),
        ("gat", "952c08ef175aa9e0", [0.36585243, 0.36665566, 0.34947824]),
        ("gpr", "229c07de460ea27d", [0.35412797, 0.5414466, 0.34148015]),
        ("gpr-relu", "877a086f993a1caf", [0.35296485, 0.34636546, 0.34991575]),
    ],
)
def test_version_1_files_open(name, fingerprint, confidence):
    model, graph = axkit.load_model(SAMPLES / f"{name}-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    assert model.fingerprint == fingerprint
    assert model.probabilities(graph)[[1, 2, 29]].max(axis=1) == pytest.approx(confidence, abs=1e-7)


def test_a_version_2_file_with_a_shift_and_a_temperature_opens():
    model, graph = axkit.load_model(SAMPLES / "gat-v2.npz"), axkit.load_graph(SAMPLES / "papers")
    graph = graph.replace(features=graph.features.toarray() + 2018 * (np.arange(10) == 0))
    assert (model.fingerprint, model.calibration.temperature) == ("cfdcc7902ac2682f", 0.5)
    confidence = [0.4100141, 0.38970386, 0.36404438]
    assert model.probabilities(graph)[[1, 2, 29]].max(axis=1) == pytest.approx(confidence, abs=1e-7)
