import numpy as np
import pytest

from axkit.problems.solvers.linear import LinearSetting
from tests.support.oracle import random_graph, random_model


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    return random_model(random, 6), random_graph(random, 160, 6)


@pytest.fixture
def explained(monkeypatch):
    """The number of targets in each chunk that is really explained."""
    sizes, explain = [], LinearSetting.explain

    def counting(self, targets, time_limit):
        sizes.append(len(targets))
        return explain(self, targets, time_limit)

    monkeypatch.setattr(LinearSetting, "explain", counting)
    return sizes
