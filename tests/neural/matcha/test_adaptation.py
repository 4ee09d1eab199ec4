import numpy as np
import pytest
import torch

import axkit
from axkit import InputError
from axkit.data.generators.csbm import csbm_graph
from axkit.data.propagation import propagation_matrix
from axkit.explanations.asking.comparing import compare_models
from axkit.neural.matcha.adapter import Adapter

CPU = torch.device("cpu")


def draw(homophily, seed):
    return csbm_graph(8, homophily, n_nodes=600, n_features=20, signal=0.25, seed=seed)


@pytest.fixture(scope="module")
def model():
    return axkit.train(draw(0.85, 0), "gpr", device="cpu", epochs=100)


@pytest.fixture(scope="module")
def target():
    return draw(0.15, 1)


@pytest.fixture(scope="module")
def adapted(model, target):
    return axkit.adapt(model, target, device="cpu")


@pytest.mark.parametrize("base", ["erm", "t3a", "tent"])
def test_adaptation_recovers_from_a_homophily_shift(model, target, base):
    adapted = axkit.adapt(model, target, base=base, device="cpu")
    before, after = (np.mean(each.predict(target) == target.labels) for each in (model, adapted))
    assert after > before + 0.1
    facts = adapted.notes["adaptation"]
    assert facts["hop_weights_before"][1] > 0 > facts["hop_weights_after"][1] == adapted.hop_weights[1]
    adapter = Adapter(model, target, base, CPU)
    adapter.load_state_dict({"hop_weights": torch.tensor(adapted.hop_weights)})
    assert np.abs(adapter.outcome().logits.numpy() - adapted.logits(target)).max() < 1e-5


def test_labels_and_earlier_adaptations_play_no_part(model, target, adapted):
    unlabelled = target.replace(labels=None, class_names=None)
    elsewhere = axkit.adapt(model, draw(0.5, 2), base="t3a", device="cpu")
    assert axkit.adapt(elsewhere, unlabelled, device="cpu").fingerprint == adapted.fingerprint


def test_columns_bind_by_name(model, target):
    names = [f"f{index}" for index in range(20)]
    named, graph = model.replace(feature_names=names), target.replace(feature_names=names)
    turned = target.replace(features=target.features[:, ::-1], feature_names=names[::-1])
    first, second = (axkit.adapt(named, each, steps=3, device="cpu") for each in (graph, turned))
    assert first.fingerprint == second.fingerprint


def test_rows_explanations_hold_with_negative_hop_weights(adapted, target):
    weights = adapted.layer
    for explanation in axkit.explain(adapted, target, range(0, 600, 60), domain="rows"):
        node, kept = explanation.target, explanation.items
        verdict = axkit.verify(adapted, target, node, kept, domain="rows")
        assert verdict.sufficient and verdict.minimal
        reach, row = np.zeros(600), np.eye(600)[node]
        for weight in weights.hop_weights:
            reach, row = reach + weight * row, row @ propagation_matrix(target, adapted.propagation)
        sign = 2 * explanation.prediction - 1
        helps = sign * reach * (target.features @ weights.weights @ [-1, 1]) > 0
        factors = ~helps | np.isin(target.targets(), kept)
        worst = adapted.logits(target.replace(features=target.features * factors[:, None]))[node]
        assert sign * (worst[1] - worst[0]) == pytest.approx(verdict.worst_margin)


def test_changes_sort_earlier_explanations_as_verify_does(model, adapted, target):
    nearby = axkit.adapt(model, target, steps=2, device="cpu")
    for after in (adapted, nearby):
        changes = compare_models(model, after, target, sample=30)
        assert changes.domain == "rows" and set(changes.reclassified) <= set(changes.changed)
        assert len(changes.holding + changes.refuted + changes.reclassified) == 30
        for earlier in axkit.explain(model, target, changes.holding + changes.refuted, domain="rows"):
            verdict = axkit.verify(after, target, earlier.target, earlier)
            assert verdict.sufficient == (earlier.target in changes.holding)
    assert changes.holding and changes.refuted
    assert len(compare_models(model, model, target, sample=5).holding) == 5


def test_bad_requests_name_their_cause(model, target):
    for arguments, options, message in [
        ((axkit.SGC(np.eye(2)), target), {}, "only a gpr model can be adapted, and this one is sgc"),
        ((model, csbm_graph(n_nodes=10, n_features=3)), {}, "the model is for other features"),
        ((model, target), {"base": "soga"}, "unknown base method 'soga'"),
        ((model, target), {"steps": -1}, "steps must be a whole number"),
        ((model, target), {"learning_rate": 0}, "learning_rate must be a number above 0"),
        ((model, target), {"learning_rate": 1e9}, "the run diverged"),
        ((model, target.replace(features=target.features * 1e40)), {"steps": 0}, "the run diverged"),
    ]:
        with pytest.raises(InputError, match=message):
            axkit.adapt(*arguments, **options)
