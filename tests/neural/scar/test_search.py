import numpy as np
import pytest
import torch
from scipy.special import softmax

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.neural.nodes.fitting import trainer_for
from axkit.neural.scar.calibration import PrototypePull, node_groups
from axkit.neural.scar.confidence import confidence_figures
from axkit.neural.scar.search import Search

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def search(citations):
    return Search(trainer_for("gcn", citations, device=CPU, seed=0, epochs=60, decay=0.02), [1e-3])


def test_the_pull_on_logits_is_the_interpolation_of_hidden_vectors(citations, search):
    model, (weights, bias) = search.ordinary.model, search.ordinary.last_layer
    operator = propagation_matrix(citations, model.propagation)
    hidden = operator @ np.maximum(model.hidden.forward(operator, citations.features), 0)
    pull = np.array([0, 0.1, 0.3])[node_groups(citations), None]
    moved = (1 - pull) * hidden + pull * weights.T[model.predict(citations)]
    calibrated = model.replace(calibration=PrototypePull.of_layer(weights, bias, 0.1, 0.3))
    assert np.allclose(calibrated.probabilities(citations), softmax(moved @ weights + bias, axis=1))


def test_less_decay_spreads_the_prototypes(search):
    ordinary, freer = (np.linalg.norm(candidate.last_layer[0]) for candidate in search.candidates)
    assert freer > ordinary


def test_scar_beats_its_ablations_on_validation_nodes(citations, search):
    def nll(model):
        nodes = citations.split.validation
        return confidence_figures(model.probabilities(citations)[nodes], citations.labels[nodes])["nll"]

    no_pull, one_pull = (search.best(search.candidates, **{name: False}) for name in ("pull", "grouped"))
    assert no_pull.calibration.beta == 0 and one_pull.calibration.alpha == one_pull.calibration.beta
    best = search.best(search.candidates)
    assert nll(best) <= min(map(nll, (no_pull, one_pull, search.best([search.ordinary]))))
    facts = search.choose(search.candidates).notes["scar"]
    assert (
        facts["figures"]["SCAR"]["ece"] < facts["figures"]["uncalibrated"]["ece"] and facts["temperature"] < 1
    )


def test_the_better_on_validation_nodes_is_kept(citations, search, monkeypatch, tmp_path):
    def ece(model):
        nodes = citations.split.validation
        return confidence_figures(model.probabilities(citations)[nodes], citations.labels[nodes])["ece"]

    monkeypatch.setattr("axkit.neural.scar.search._MOST_PULL", 0)  # so that SCAR stays under-confident
    search.choose([search.ordinary]).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    assert model.notes["scar"]["kept"] == "temperature scaling" and ece(model) < ece(
        search.best([search.ordinary])
    )
    tempered = softmax(search.ordinary.logits / model.notes["scar"]["temperature"], axis=1)
    assert np.allclose(model.probabilities(citations), tempered) and model.calibration.keeps_labels

    monkeypatch.undo()
    monkeypatch.setattr("axkit.neural.scar.search.fit_temperature", lambda *_: 100.0)
    model = search.choose(search.candidates)
    assert model.notes["scar"]["kept"] == "SCAR" and ece(model) == ece(search.best(search.candidates))


def test_test_labels_choose_nothing(citations):
    hidden = citations.replace(labels=np.where(citations.targets() < 100, citations.labels, -1))
    first, second = (axkit.train(g, "gcn", device="cpu", scar=True, epochs=10) for g in (citations, hidden))
    assert np.array_equal(first.probabilities(citations), second.probabilities(citations))
    assert (first.notes["scar"]["part"], second.notes["scar"]["part"]) == ("test", "validation")


def test_a_converged_prototype_is_a_weighted_sum_of_training_nodes(citations, monkeypatch):
    """Theorem 3.2, on the convex fit of a last layer."""
    monkeypatch.setattr("axkit.neural.nodes.backbone.VALIDATE_EVERY", 400)  # keeps the last epoch
    trainer = trainer_for("sgc", citations, device=CPU, seed=0, epochs=400, hops=0)
    model, unit, train = trainer.fit(0.05), trainer.network.unit.item(), trainer.train
    errors = np.eye(3)[citations.labels[train]] - model.probabilities(citations)[train]
    expected = (citations.features[train] / unit).T @ errors / (len(train) * 0.05)
    assert np.allclose(model.weights * unit, expected, atol=1e-4)


def test_cora_is_calibrated(data_dir):
    graph = axkit.load_graph(data_dir / "planetoid/Cora")
    figures = axkit.train(graph, "gcn", scar=True, last_decay=1e-4).notes["scar"]["figures"]
    assert figures["SCAR"]["ece"] < 0.06 < 0.1 < figures["uncalibrated"]["ece"]
    assert figures["SCAR"]["accuracy"] > 0.8
