"""Training must learn offsets and rare classes, or say that it learnt nothing."""

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.performance import by_class, has_rare_class, judged, shortfall
from axkit.models.sgc import labelled_parts
from tests.support.learning_cases import linked, offset_graph, rare_graph, recalls

NO_BETTER = "no better than always naming the majority class"


@pytest.mark.parametrize("edges", [False, True])
def test_a_rare_class_is_found_by_a_model_and_by_a_student(edges):
    graph = rare_graph(edges)
    for model in (axkit.train(graph), axkit.distill(8.0 * graph.labels - 4, graph)):
        assert min(recalls(model, graph)) > 0.6 and not model.caveat


@pytest.mark.parametrize("centred", [False, True])
def test_a_student_recovers_a_teacher_of_offset_columns(centred):
    graph = offset_graph(2018, 1)
    weights = np.array([[-1.0, 1], [0, 0]])
    teacher = axkit.SGC(weights, shift=-2018.5 * weights[0]) if centred else axkit.SGC(weights, [2000, -2000])
    assert 0.2 < teacher.predict(graph).mean() < 0.8
    assert axkit.distill(teacher, graph).notes["teacher"]["agreement"] > 0.98


@pytest.mark.parametrize(
    ("counts", "rare"), [((70, 30), False), ((85, 15), True), ((48, 48, 4), True), ((40, 30, 24, 6), False)]
)
def test_what_is_rare(counts, rare):
    assert has_rare_class(np.repeat(range(len(counts)), counts)) == rare


def test_sampling_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr("axkit.models.sgc.MAX_FIT_NODES", 300)
    graph = rare_graph(False)
    train, _ = labelled_parts(graph, 0)
    assert len(train) == 300 and graph.labels[train].sum() == graph.labels[graph.split.train].sum()


@pytest.mark.parametrize("share", [0.03, 0.5])
def test_a_model_of_noise_says_so_and_so_does_its_student(share):
    random = np.random.default_rng(0)
    labels = (random.random(1000) < share).astype(int)
    graph = axkit.Graph(sparse.csr_array((1000, 1000)), random.normal(size=(1000, 5)), labels)
    model, unlabelled = axkit.train(graph), graph.replace(labels=None)
    assert NO_BETTER in model.caveat and NO_BETTER in axkit.distill(model, graph).caveat
    assert "majority class" in axkit.distill(model, unlabelled).caveat
    assert "agreement with its teacher" in axkit.distill(random.normal(size=(1000, 2)), unlabelled).caveat


def test_guesses_are_seldom_taken_for_learning():
    random = np.random.default_rng(0)
    trials = ((random.random((2, 400)) < [[0.05], [0.3]]).astype(int) for _ in range(300))
    assert sum(not shortfall(truth, guess, "accuracy", "nodes") for truth, guess in trials) <= 6
    assert not shortfall(np.array([0, 1]), np.array([0, 1]), "accuracy", "nodes")


def test_a_model_is_judged_by_class_names_and_anew_on_labelled_data():
    labels = np.arange(40) % 2
    graph = axkit.Graph(linked(labels), np.eye(2)[labels], labels, class_names=["a", "b"])
    right, wrong = (axkit.SGC(np.eye(2)[::-1], hops=0, class_names=list(names)) for names in ("ba", "ab"))
    assert not judged(right.replace(notes={"caveat": "old"}), graph).caveat
    assert "0.0% against 50.0%" in judged(judged(wrong, graph), graph.replace(labels=None)).caveat
    assert "all 40 nodes the same class" in judged(axkit.SGC(np.zeros((2, 2))), graph).caveat


def test_recall_and_precision():
    rows = by_class(np.array([0, 0, 0, 1]), np.array([0, 0, 2, 0]), "abcd")
    assert [list(row.values()) for row in rows] == [
        ["a", 3, 2 / 3, 2 / 3],
        ["b", 1, 0, None],
        ["c", 0, None, 0],
    ]
