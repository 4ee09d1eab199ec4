import numpy as np
import pytest

import axkit
from axkit import InputError
from tests.support.oracle import Oracle, random_graph, random_model


def communities(n_classes, size=30):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(n_classes), size)
    edges = random.random((len(labels),) * 2) < np.where(labels[:, None] == labels, 0.1, 0.005)
    features = random.random((len(labels), 12)) < np.where(
        np.arange(12) % n_classes == labels[:, None], 0.5, 0.1
    )
    return axkit.Graph(edges | edges.T, features, labels, feature_names="abcdefghijkl")


def test_logits_are_those_of_the_formula():
    for seed in range(20):
        random = np.random.default_rng(seed)
        graph, model = random_graph(random, real=True), random_model(random)
        expected = [Oracle(model, graph, node).logits(graph.features.toarray()) for node in range(4)]
        np.testing.assert_allclose(model.logits(graph), np.array(expected, float), atol=1e-12)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_fitting_learns_and_never_reads_test_labels(n_classes):
    graph = communities(n_classes)
    model, test = axkit.SGC.fit(graph), graph.split.test
    assert model.weights.shape == (12, n_classes)
    assert np.mean(model.predict(graph)[test] == graph.labels[test]) > 0.9
    wrong = graph.labels.copy()
    wrong[test] = 0
    assert axkit.SGC.fit(graph.replace(labels=wrong, split=graph.split)).fingerprint == model.fingerprint


def test_a_class_with_no_training_node_is_never_predicted():
    graph = communities(3).replace(split=(range(0, 60, 2), [], range(1, 90, 2)))
    assert set(axkit.SGC.fit(graph).predict(graph)) == {0, 1}


def test_the_model_file_keeps_everything(tmp_path):
    graph = communities(3)
    counts = graph.replace(features=graph.features * 3)
    model = axkit.SGC.fit(counts, hops=1, binarize=True)
    model.save(tmp_path / "model")
    loaded = axkit.load_model(tmp_path / "model")
    assert (type(loaded), loaded.fingerprint, loaded.options()) == (
        axkit.SGC,
        model.fingerprint,
        model.options(),
    )
    np.testing.assert_array_equal(loaded.logits(counts), model.logits(graph))


def test_models_bind_by_name():
    graph = communities(2)
    model = axkit.SGC.fit(graph)
    mirrored = graph.replace(features=graph.features[:, ::-1], feature_names=graph.feature_names[::-1])
    np.testing.assert_array_equal(model.logits(mirrored), model.logits(graph))
    with pytest.raises(InputError, match="the data lack 'l'; the model lacks 'z'"):
        model.predict(graph.replace(feature_names="abcdefghijkz"))


def test_models_cannot_change_under_a_proof():
    model = axkit.SGC(np.eye(2))
    with pytest.raises(ValueError, match="read-only"):
        model.weights[0, 0] = 5
    with pytest.raises(AttributeError, match="cannot change"):
        model.binarize = True


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: axkit.SGC([[np.nan, 0]]), "weights must be finite"),
        (lambda: axkit.SGC([1, 2]), "features x classes"),
        (lambda: axkit.SGC([[1], [2]]), "two classes"),
        (lambda: axkit.SGC(np.eye(2), [1, 2, 3]), "a bias per class"),
        (lambda: axkit.SGC(np.eye(2), hops=-1), "hops must be"),
        (lambda: axkit.SGC.fit(axkit.Graph(np.eye(2), np.eye(2))), "needs labels"),
        (lambda: axkit.SGC.fit(axkit.Graph(np.eye(2), np.eye(2), [0, 0])), "at least two classes"),
    ],
)
def test_bad_models_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
