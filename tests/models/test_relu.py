import pickle
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.errors import InputError
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axkit.problems.domains import Present
from axsolve.network.relu_layers import ReluLayers
from tests.support.oracle import random_graph
from tests.support.relu_cases import lone_node, mlp, random_relu
from tests.support.relu_milp import Milp

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize("seed", range(10))
def test_logits_match_dense_and_exact_arithmetic(seed):
    random = np.random.default_rng(seed)
    graph, model = random_graph(random, real=True), random_relu(random)
    dense, logits = Milp(model, graph), model.logits(graph)
    assert np.allclose(logits, dense.second @ np.maximum(dense.z, 0) @ dense.output + dense.second_bias)
    operator = propagation_matrix(graph, model.propagation)
    layers = ReluLayers(*model.layers)
    exact, error = layers.exact(operator, graph.features), layers.error(operator, graph.features)
    for node, column in np.ndindex(logits.shape):
        assert abs(float(exact(node)[column]) - logits[node, column]) <= error[node]


def test_labels_do_not_depend_on_rounding():
    model, graph = mlp(np.eye(2), [0, 0], [[1, 1], [0, 1]]), lone_node([1, 1e-20])
    assert model.logits(graph).tolist() == [[1, 1]]
    assert model.predict(graph).tolist() == [1]
    assert model.predict(lone_node([1, -1e-20])).tolist() == [0]  # a true tie goes to the lowest index


def test_layers_must_fit():
    with pytest.raises(InputError, match="has 3 units, and the output layer takes 4"):
        ReluModel(checked_layer(np.ones((2, 3)), [1]), checked_layer(np.ones((4, 2)), [1]))


def test_a_domain_it_does_not_know_is_refused():
    class Other(Present):
        constraints = MappingProxyType({"additions": 1})

        def __str__(self):
            return "other"

    with pytest.raises(InputError, match="the other domain is for linear models"):
        axkit.explain(mlp(np.eye(2), [0, 0], np.eye(2)), lone_node([1, 0]), domain=Other())


def test_saving_and_pickling_keep_the_model(tmp_path):
    model = random_relu(np.random.default_rng(0)).replace(feature_names="abc", binarize=True)
    model.save(tmp_path / "model.npz")
    for copy in (axkit.load_model(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert (type(copy), copy.fingerprint) == (ReluModel, model.fingerprint)


def test_version_1_file_opens():
    model, graph = axkit.load_model(SAMPLES / "relu-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    assert (model.kind, model.hops, model.fingerprint) == ("relu", 2, "23788fc6e07f2d6f")
    assert model.predict(graph).tolist() == [
        1,
        2,
        0,
        1,
        2,
        2,
        1,
        2,
        0,
        0,
        2,
        2,
        1,
        2,
        0,
        1,
        2,
        0,
        1,
        2,
        0,
        1,
        2,
        0,
        1,
        2,
        2,
        1,
        1,
        2,
    ]


def test_commands_explain_and_verify(cli, tmp_path):
    given = SAMPLES / "relu-v1.npz", SAMPLES / "papers"
    assert cli("explain", *given, "-o", tmp_path / "found.npz")[0] == 0
    status, out, _ = cli("verify", *given, tmp_path / "found.npz")
    assert status == 0
    assert "30 sufficient (30 minimal)" in out


def test_the_order_of_columns_changes_nothing():
    model, graph = axkit.load_model(SAMPLES / "relu-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    mirrored = graph.replace(features=graph.features[:, ::-1], feature_names=graph.feature_names[::-1])
    for one, other in zip(axkit.explain(model, graph), axkit.explain(model, mirrored), strict=True):
        named = [
            {(node, data.feature_names[column]) for node, column in found.pairs}
            for data, found in ((graph, one), (mirrored, other))
        ]
        assert named[0] == named[1]
