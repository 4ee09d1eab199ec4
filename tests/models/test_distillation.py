import numpy as np
from sklearn.linear_model import Ridge

import axkit
from axkit import distill
from axkit.data.propagation import propagation_matrix
from axkit.models import distillation
from tests.support import distillation_cases

graph, logits = distillation_cases.graph, distillation_cases.logits


def test_an_sgc_teacher_is_recovered_whatever_the_units(graph):
    units = 10.0 ** np.arange(-4, 4)
    scaled = graph.replace(features=graph.features.toarray() * units)
    teacher = axkit.SGC(np.random.default_rng(2).normal(size=(8, 3)) / units[:, None], [0.3, 0, -0.2])
    student = distill(teacher, scaled)
    np.testing.assert_allclose(student.probabilities(scaled), teacher.probabilities(scaled), atol=1e-3)
    assert student.notes["teacher"]["held_out_agreement"] == 1 and student.student_of == "SGC"


def test_the_fit_is_ridge_regression(graph, logits):
    operator, nodes = propagation_matrix(graph), np.arange(150)
    regression = distillation._Regression(operator, graph.features, 2, logits)
    rows = (operator @ operator @ regression.features).toarray()
    expected = Ridge(0.5).fit(rows[nodes], regression.targets[nodes]).coef_.T
    np.testing.assert_allclose(regression._fit(nodes, 0.5, np.zeros((8, 3))), expected, atol=1e-3)


def test_the_agreement_is_true_and_held_out_nodes_are_never_fitted_on(graph, logits):
    student = distill(logits, graph, seed=3)
    record, agrees = student.notes["teacher"], student.predict(graph) == logits.argmax(axis=1)
    held_out = np.random.default_rng(3).permutation(200)[:40]
    assert 0.7 < record["agreement"] == agrees.mean() < 1
    assert record["held_out_agreement"] == agrees[held_out].mean()
    assert student.teacher_differs(graph).tolist() == np.flatnonzero(~agrees).tolist()
    changed = logits.copy()
    changed[held_out] *= -1
    assert distill(changed, graph, seed=3).fingerprint == student.fingerprint


def test_results_name_the_student_and_flag_where_it_differs(graph, logits):
    graph = graph.replace(labels=None)  # they are random, and would earn the student a caveat
    student = distill(logits, graph, name="my GAT")
    differs = student.teacher_differs(graph)
    explanations = axkit.explain(student, graph)
    notes = [
        str(explanations[node]).splitlines()[-1] for node in (differs[0], min({*range(200)} - {*differs}))
    ]
    assert all("student, not its teacher my GAT" in note for note in notes) and notes[0] != notes[1]
