import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import axkit

SAMPLES = Path(__file__).parents[0] / "samples"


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


def test_a_network_of_every_operation_opens():
    model, graph = axkit.load_model(SAMPLES / "network-v2.npz"), axkit.load_graph(SAMPLES / "papers")
    assert model.fingerprint == "40b182a54f97f5c2"
    assert model.probabilities(graph)[[1, 2, 29]].max(axis=1) == pytest.approx(
        [0.60682083, 0.70369881, 0.99952772], abs=1e-7
    )


def test_a_graph_classifier_opens():
    model, data = axkit.load_model(SAMPLES / "gin-v2.npz"), axkit.load_graph(SAMPLES / "molecules")
    assert model.fingerprint == "8f431ff06c108b25"
    assert model.probabilities(data)[:3].max(axis=1) == pytest.approx([0.73416921, 0.7256596, 0.8001056])


def test_calibrated_and_gpr_models_need_no_torch_and_the_rest_say_what_to_install():
    code = f"""
import sys
class NoTorch:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ImportError("no torch")
sys.meta_path.insert(0, NoTorch())
import axkit, pathlib, numpy as np
for path in pathlib.Path({str(SAMPLES)!r}).glob("*.npz"):
    try:
        model = axkit.load_model(path)
        model.calibration and print("calibrated")
        model = model.replace(contract=None, feature_names=None)
        graph = axkit.Graph(np.ones((2, 2)), np.ones((2, model.n_features)), [0, 1])
        graphs = axkit.GraphCollection(np.eye(2), graph.features, [1, 1])
        print(model.kind, round(model.probabilities(graphs if model.noun == "graph" else graph).sum()))
    except axkit.InputError as error:
        print(error)
for call in ("axkit.adapt(model, graph)", "axkit.train(graph, 'gcn')", "axkit.from_pyg"):
    try:
        eval(call)
    except axkit.InputError as error:
        print(call, str(error).rpartition("; ")[2])
print("numba" in sys.modules)
"""
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    lines = out.splitlines()
    assert "calibrated" in lines and {"gpr 2", "gpr-relu 2"} & set(lines) and lines[-1] == "False"
    assert {"network 2", "graph-network 2"} <= set(lines)
    assert all(line.endswith("install axkit with its neural extra") for line in lines[-4:-1])
