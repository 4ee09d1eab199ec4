import numpy as np
import pytest

import axkit
from axkit.errors import InputError
from tests.support.relu_cases import random_relu


def test_a_field_past_the_limit_is_refused():
    graph = axkit.Graph(np.ones((400, 400)), np.zeros((400, 20_000), bool))
    model = random_relu(np.random.default_rng(0), 20_000, units=16, hops=(1, 1))
    with pytest.raises(InputError, match="node '0': its 8,000,000 variables are too many"):
        axkit.explain(model, graph, [0], domain="boolean")
