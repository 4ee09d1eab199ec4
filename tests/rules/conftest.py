import numpy as np
import pytest

import axkit
from axkit.rules.learners import grounded, scorecard
from tests.support.rule_cases import SAMPLES


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    """Small graphs need no more, and the tests stay quick."""
    for learner in (grounded, scorecard):
        monkeypatch.setattr(learner, "EXAMPLES", 2_000)


@pytest.fixture(scope="session")
def papers():
    return axkit.load_graph(SAMPLES / "papers")


@pytest.fixture(scope="session")
def model():
    return axkit.load_model(SAMPLES / "sgc-v1.npz")


@pytest.fixture(scope="module")
def planted():
    """Three communities, each fond of its own words, and their SGC."""
    rng = np.random.default_rng(0)
    labels = np.arange(450) % 3
    edges = np.triu(rng.random((450, 450)) < np.where(labels[:, None] == labels, 0.012, 0.002), 1)
    features = rng.random((450, 24)) < np.where(labels[:, None] == np.arange(24) % 4, 0.35, 0.1)
    graph = axkit.Graph(edges | edges.T, features, labels, [f"w{j}" for j in range(24)])
    return graph, axkit.SGC.fit(graph)
