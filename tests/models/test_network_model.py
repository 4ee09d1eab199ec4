import copy
import pickle

import numpy as np
import pytest

import axkit
from axkit.archive import Archive, write_archive
from axkit.models.network_model import NetworkModel
from axkit.problems.domains import Present
from axkit.problems.rounding import default_margin
from tests.support.networks import Case


def model_and_graph(seed):
    case = Case(seed, "edges")
    return NetworkModel(case.network, roundoff=2.0**-24), axkit.Graph(case.adjacency, case.features)


@pytest.mark.parametrize("seed", range(15))
def test_any_network_survives_a_file_and_has_a_margin(seed, tmp_path):
    model, graph = model_and_graph(seed)
    model.save(tmp_path / "model.npz")
    for other in (axkit.load_model(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert other.fingerprint == model.fingerprint
        np.testing.assert_array_equal(other.logits(graph), model.logits(graph))
    assert 0 < default_margin(model, graph, Present()) < 0.1


def damaged(header, arrays):
    """The file with one field or array spoilt, in every way."""
    for number, record in enumerate(header["options"]["operations"]):
        for name in record:
            for value in (None, "x", [], [-1], [number], [0.0], float("nan"), {"loop_weight": "x"}):
                if value != record[name]:
                    changed = copy.deepcopy(header)
                    changed["options"]["operations"][number][name] = value
                    yield changed, arrays
    for name, array in arrays.items():
        for value in (array[:0], array[None], array * np.nan, np.zeros(()), np.full(array.shape, "x")):
            yield header, arrays | {name: value}
        yield header, {key: value for key, value in arrays.items() if key != name}


@pytest.mark.parametrize("seed", [1, 4])
def test_a_damaged_file_is_refused(seed, tmp_path):
    model_and_graph(seed)[0].save(tmp_path / "model.npz")
    archive = Archive(tmp_path / "model.npz", "model", 2)
    for header, arrays in damaged(archive.header, dict(archive)):
        write_archive(tmp_path / "bad.npz", "model", 2, header, arrays, durable=False)
        with pytest.raises(axkit.InputError, match=r"bad\.npz"):
            axkit.load_model(tmp_path / "bad.npz")
