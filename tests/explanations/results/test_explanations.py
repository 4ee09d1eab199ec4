import numpy as np
import pytest

import axkit
from tests.support.oracle import as_set, random_graph, random_model


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    graph = random_graph(random, 40, 6).replace(feature_names="abcdef")
    return random_model(random, 6).replace(feature_names="abcdef"), graph


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_features_at_needs_no_expansion(case, domain):
    for explanation in axkit.explain(*case, domain=domain):
        expected = {j for u, j in as_set(explanation.pairs) if u % 3 == 0}
        assert set(np.flatnonzero(explanation.features_at(range(0, 40, 3)))) == expected


def test_a_few_print_in_full_and_many_as_a_summary(case):
    few = axkit.explain(*case, [3, 5])
    assert str(few) == f"{few[3]}\n\n{few[5]}"
    assert str(axkit.explain(*case)).startswith("Explained ")
