import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_softmax, softmax

import axkit
from axkit import distill
from tests.support import distillation_cases

PAPERS = Path(__file__).parents[0] / "samples" / "papers"

graph, logits = distillation_cases.graph, distillation_cases.logits


def test_every_form_of_scores_gives_the_same_student(graph, logits):
    expected = distill(logits, graph).logits(graph)
    frame = pd.DataFrame(logits, columns=list("abc"))
    for form in (
        softmax(logits, 1),
        log_softmax(logits, 1),
        logits.tolist(),
        frame[::-1][list("cab")].rename(columns=str.upper),
    ):
        student = distill(form, graph)
        np.testing.assert_allclose(student.logits(graph), expected, atol=1e-3)
        assert student.class_names == tuple("abc")


def test_a_single_column_scores_the_second_class(graph, logits):
    logit = logits[:, 1] - logits[:, 0]
    expected = distill(logits[:, :2], graph).logits(graph)
    for form in (logit, expit(logit)[:, None]):
        np.testing.assert_allclose(distill(form, graph).logits(graph), expected, atol=1e-3)


def test_bad_scores(graph, logits):
    frame = pd.DataFrame(logits, columns=list("abc"))
    for scores, cause in [
        (logits[1:], "each of 200 nodes"),
        (logits * np.nan, "finite"),
        (logits.argmax(axis=1), "class numbers"),
        (frame[1:], "no row for node '0'"),
        (pd.concat([frame, frame[7:8]]), "node '7' has a second row"),
        (frame.rename(index={3: "x"}), "unknown node 'x'"),
        (frame[["a", "c"]], "no column for class 'b'"),
        (frame.assign(label=1), "a column of scores per class"),
    ]:
        with pytest.raises(axkit.InputError, match=cause):
            distill(scores, graph)


def test_command(cli, tmp_path):
    graph = axkit.load_graph(PAPERS)
    teacher = axkit.SGC.fit(graph)
    teacher.save(tmp_path / "teacher.npz")
    table = pd.DataFrame(teacher.logits(graph), pd.Index(graph.ids, name="ID"), graph.class_names)
    table.to_csv(tmp_path / "teacher.csv", sep=";", decimal=",")
    figures = []
    for name in ("teacher.csv", "teacher.npz"):
        status, out, _ = cli("distill", tmp_path / name, PAPERS, "-o", tmp_path / "student.npz", "--json")
        assert status == 0 and axkit.load_model(tmp_path / "student.npz").student_of == name
        figures.append(json.loads(out))
    assert figures[0] == figures[1] and figures[0]["agreement"] > 0.9
    assert "not fitted on" in cli("distill", tmp_path / "teacher.csv", PAPERS, "-o", tmp_path / "s.npz")[1]
    assert "not its teacher" in cli("explain", tmp_path / "student.npz", PAPERS)[1]


def test_a_table_needs_no_torch():
    code = "import sys, axkit.distillation; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
