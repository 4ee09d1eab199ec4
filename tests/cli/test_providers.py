import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import axkit

SAMPLES = Path(__file__).parents[1] / "samples"
PAPERS = SAMPLES / "papers"


def test_train_with_scar_reports_draws_and_predicts(cli, tmp_path):
    model, picture, table = tmp_path / "model.npz", tmp_path / "diagram.svg", tmp_path / "predictions.csv"
    options = ["--scar", "--epochs", 5, "--set", "hidden=4", "--set", "last-decay=1e-4", "--diagram", picture]
    status, out, _ = cli("train", PAPERS, "--model", "gcn", *options, "-o", model)
    assert status == 0 and "last-layer decay 0.0001" in out and "0 from the pull" in out
    assert "temperature scaling" in out and "Kept " in out and "<svg" in picture.read_text()
    fitted = axkit.load_model(model)
    assert fitted.hidden.weights.shape == (10, 4)
    bins, panel = fitted.notes["scar"]["figures"]["SCAR"]["bins"], fitted.figures()["Reliability"].axes[2]
    assert [bar.get_height() for bar in panel.patches] == list(np.compress(bins["counts"], bins["accuracy"]))

    status, out, _ = cli("predict", model, PAPERS, "-o", table, "--json")
    assert status == 0 and json.loads(out)["labels_proved"] == fitted.calibration.keeps_labels
    confidence = np.loadtxt(table, delimiter=",", skiprows=1, usecols=2)
    assert confidence == pytest.approx(fitted.probabilities(axkit.load_graph(PAPERS)).max(axis=1), abs=1e-6)


def test_adapt_shows_what_changed(cli, tmp_path):
    source, output, graph = SAMPLES / "gpr-v1.npz", tmp_path / "adapted.npz", axkit.load_graph(PAPERS)
    status, out, _ = cli("adapt", source, PAPERS, "-o", output, "--base", "t3a", "--json")
    figures, before, after = json.loads(out), axkit.load_model(source), axkit.load_model(output)
    assert status == 0 and figures["hop_weights_after"] == after.hop_weights.tolist()
    changed = np.flatnonzero(before.predict(graph) != after.predict(graph))
    assert [each["id"] for each in figures["changed"]] == [graph.ids[node] for node in changed]
    status, out, _ = cli("adapt", source, PAPERS, "-o", output, "--steps", 0, "--base", "erm")
    assert "Changed: 0 of 30 predictions" in out and "30 proved still sufficient" in out
    assert "(scope input, domain present)" in out and "Accuracy after: " in out
    assert (
        "Matcha over --base tent"
        in cli("adapt", source, PAPERS, "-o", output, "--steps", 1, "--sample", 0)[1]
    )
    assert axkit.adapt(before, graph, steps=1).fingerprint == axkit.load_model(output).fingerprint


def test_each_class_and_the_caveat_are_printed(cli, tmp_path):
    (data := tmp_path / "data").mkdir()
    rows = "".join(f"{node},{'ok' if node % 10 else 'fraud'},1\n" for node in range(100))
    (data / "nodes.csv").write_text("id,label,f\n" + rows)
    (data / "edges.csv").write_text("source,target\n0,1\n")
    model = tmp_path / "model.npz"
    for words in (
        ["train", data, "--hops", 0, "-o", model],
        ["predict", model, data, "-o", tmp_path / "p.csv"],
    ):
        out = cli(*words)[1]
        assert "recall  precision" in out and out.count("no better than always naming the majority") == 1
        figures = json.loads(cli(*words, "--json")[1])
        assert sorted(row["recall"] for row in figures["test_classes"]) == [0, 1] and figures["caveat"]
    assert "no better than" in cli("distill", model, data, "-o", tmp_path / "student.npz")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", PAPERS, "--model", "gcn", "--set", "hidden"], "expected --set NAME=VALUE"),
        (["train", PAPERS, "--model", "gcn", "--set", "seed=1"], "seed is not for --set"),
        (["train", PAPERS, "--model", "gpr", "--set", "learning_rate=1e30"], "the run diverged"),
        (["train", PAPERS, "--device", "cuda:99"], "there is no device 'cuda:99'"),
        (["train", PAPERS, "--epochs", 5], "sgc has no option 'epochs'"),
        (["train", PAPERS, "--diagram", "a.png"], "--diagram needs --scar"),
        (["train", PAPERS, "--scar", "--diagram", "a.txt"], "ends in .png"),
        (["train", PAPERS, "--scar", "--diagram", "absent/a.png"], "no such folder"),
        (["adapt", SAMPLES / "sgc-v1.npz", PAPERS], "only a gpr model"),
    ],
)
def test_bad_input_saves_no_model(cli, tmp_path, arguments, message):
    status, out, err = cli(*arguments, "-o", tmp_path / "model.npz")
    assert (status, out) == (2, "") and message in err and not list(tmp_path.iterdir())


def test_without_torch(tmp_path):
    """SGC trains, calibrated and adapted models predict, and the rest say what to install."""
    script = """
import json, sys
class NoTorch:
    def find_spec(self, name, *rest):
        if name == "torch":
            raise ModuleNotFoundError("No module named 'torch'")
sys.meta_path.insert(0, NoTorch())
from axkit.cli.app import main
from axkit import *
assert train(load_graph(json.loads(sys.argv[1])[0][1])).kind == "sgc"
for arguments in json.loads(sys.argv[1]):
    try:
        main([*arguments, "-o", "output"])
    except SystemExit as stopped:
        print("status", stopped.code or 0)
"""
    working = [["predict", SAMPLES / f"{name}-v1.npz", PAPERS] for name in ("gcn-scar", "gpr", "gpr-relu")]
    refused = [
        ["train", PAPERS, "--scar"],
        ["adapt", "m", PAPERS],
        ["predict", SAMPLES / "gat-v1.npz", PAPERS],
    ]
    commands = json.dumps([["train", PAPERS], *working, *refused], default=str)
    run = subprocess.run(
        [sys.executable, "-c", script, commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert [line[-1] for line in run.stdout.splitlines() if line.startswith("status")] == list("0000222")
    assert run.stderr.count("install axkit with its neural extra") == 3
