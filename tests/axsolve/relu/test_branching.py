import numpy as np
import pytest

import axkit
from tests.axsolve.cases import wide_case
from tests.support.oracle import domain_and_ends
from tests.support.relu_milp import Milp


@pytest.mark.parametrize("hops", [(1, 1), (0, 2)])
@pytest.mark.parametrize("name", ["present", "boolean", "per feature"])
def test_branching_finds_the_least_margin_to_three_digits(name, hops):
    searched = 0
    for seed in range(5):
        model, graph = wide_case(seed, hops)
        domain, ends = domain_and_ends(name, graph, np.random.default_rng(seed))
        prediction = model.predict(graph)[0]
        least = Milp(model, graph).over_pairs(0, prediction, [], ends, binary=name == "boolean")
        for shift in (1e-3, -1e-3):  # raise the predicted class until its least margin is `shift`
            biases = model.output.hop_biases.copy()
            biases[0, prediction] += shift - least
            shifted = model.from_arrays(model.arrays() | {"output_hop_biases": biases})
            if shifted.predict(graph)[0] == prediction:
                assert axkit.verify(shifted, graph, 0, [], domain=domain).sufficient is (shift > 0)
                searched += (
                    axkit.verify(shifted, graph, 0, [], domain=domain, time_limit=1e-9).sufficient is None
                )
    assert searched >= 2
