import numpy as np
import pytest
from scipy.special import softmax

import axkit
from axkit import InputError
from axkit.neural.scar.calibration import FAR, NEAR, TRAINING, PrototypePull, node_groups
from axkit.neural.scar.wording import guard_report


def test_groups_follow_the_flow_of_messages():
    edges = np.zeros((5, 5))
    edges[0, 1] = edges[1, 2] = edges[3, 0] = 1
    graph = axkit.Graph(edges, np.eye(5), split=([0], [], []))
    assert node_groups(graph).tolist() == [TRAINING, NEAR, FAR, FAR, FAR]
    assert set(node_groups(graph.replace(split=None))) == {FAR}


def test_a_worked_example():
    calibration = PrototypePull.of_layer(np.array([[1.0, -1], [0, 0]]), np.zeros(2), 0.0002, 0.002)
    logits, guarded = calibration.apply(np.tile([0.4, -0.4], (3, 1)), np.zeros(3, int), np.arange(3))
    assert softmax(logits, axis=1)[:, 0] == pytest.approx([0.689974, 0.690026, 0.690488], abs=1e-6)
    assert calibration.keeps_labels and not len(guarded)


@pytest.mark.parametrize(("beta", "guarded"), [(0.16, []), (0.2, [0])])
def test_the_guard_steps_in_past_a_pull_of_one_sixth(beta, guarded, tmp_path):
    weights, graph = np.array([[1.0, 2], [0, 2]]), axkit.Graph([[0]], [[1, -0.6]], node_ids=["v"])
    backbone = axkit.SGC(weights)
    backbone.replace(calibration=PrototypePull.of_layer(weights, np.zeros(2), 0, beta)).save(tmp_path / "m")
    model = axkit.load_model(tmp_path / "m")
    assert model.fingerprint == backbone.fingerprint and np.array_equal(
        model.logits(graph), backbone.logits(graph)
    )
    assert model.guarded(graph).tolist() == guarded and model.probabilities(graph).argmax() == 0
    assert np.array_equal(model.probabilities(graph), backbone.probabilities(graph)) == bool(guarded)
    line, facts = guard_report(model, graph)
    assert facts == {"labels_proved": False, "guarded": ["v"] * len(guarded)}
    assert line.endswith("1 node here: v." if guarded else "0 nodes here.")


def test_the_proof_holds_exactly_when_no_input_needs_the_guard():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        calibration = PrototypePull.of_layer(random.normal(size=(4, 3)), random.normal(size=3), 0.1, 0.4)
        logits = random.normal(size=(600, 3)) * np.geomspace(1e-6, 10, 600)[:, None]
        pulled, guarded = calibration.apply(logits, logits.argmax(axis=1), random.integers(3, size=600))
        assert np.array_equal(pulled.argmax(axis=1), logits.argmax(axis=1))
        outcomes.add((calibration.keeps_labels, len(guarded) > 0))
    assert outcomes == {(True, False), (False, True)}


def test_bad_calibrations_are_refused():
    for arguments in ((np.eye(2), 0.2, 0.1), (np.eye(2), 0, 1), (np.ones((2, 3)), 0, 0), (np.eye(3), 0, 0)):
        with pytest.raises(InputError):
            axkit.SGC(np.eye(2), calibration=PrototypePull(*arguments))
