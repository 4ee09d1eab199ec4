import numpy as np
import pytest

import axkit
from axkit import InputError
from tests.support.oracle import random_graph, random_model


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    graph = random_graph(random, 40, 6).replace(feature_names="abcdef")
    return random_model(random, 6).replace(feature_names="abcdef"), graph


def test_files_belong_to_one_model_and_graph(case, tmp_path):
    model, graph = case
    axkit.explain(model, graph).save(tmp_path / "found")
    with pytest.raises(InputError, match="found: these explanations belong to another model"):
        axkit.load_explanations(tmp_path / "found", model=axkit.SGC(model.weights), graph=graph)
    with pytest.raises(InputError, match="another graph"):
        axkit.load_explanations(tmp_path / "found", model=model, graph=graph.replace(adjacency=np.eye(40)))
