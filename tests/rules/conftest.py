import pytest

import axkit
from axkit.rules.learners import grounded, scorecard
from tests.support.rule_cases import SAMPLES


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    """Small graphs need no more, and the tests stay quick."""
    for learner in (grounded, scorecard):
        monkeypatch.setattr(learner, "EXAMPLES", 2_000)
    monkeypatch.setattr(grounded, "ROUNDS", 1)


@pytest.fixture(scope="session")
def papers():
    return axkit.load_graph(SAMPLES / "papers")


@pytest.fixture(scope="session")
def model():
    return axkit.load_model(SAMPLES / "sgc-v1.npz")
