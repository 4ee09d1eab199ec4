import numpy as np
import pytest

from axkit import InputError
from axkit.data.generators.csbm import SHIFTS, csbm_graph


@pytest.mark.parametrize("setting", sorted({setting for pair in SHIFTS.values() for setting in pair}))
def test_graphs_have_the_degree_homophily_and_means_asked_for(setting):
    graph = csbm_graph(*setting, n_features=100)
    sources, targets = graph.adjacency.nonzero()
    assert not graph.is_directed and np.all(sources != targets) and set(graph.adjacency.data) == {1}
    assert len(sources) / 5000 == pytest.approx(setting.degree / 2, rel=0.06)
    assert np.mean(graph.labels[sources] == graph.labels[targets]) == pytest.approx(
        setting.homophily, abs=0.03
    )
    values = graph.features.toarray().reshape(2, -1) * 10
    assert values.mean(axis=1) - setting.attribute_shift == pytest.approx([-0.03, 0.03], abs=0.007)
    assert values.std() == pytest.approx(1, abs=0.01)


def test_seeds_and_limits():
    first, again, other = (csbm_graph(n_nodes=20, n_features=2, seed=seed).fingerprint for seed in (0, 0, 1))
    assert first == again != other and len(SHIFTS) == 8
    for options in ({"n_nodes": 7}, {"homophily": 2}, {"degree": -1}, {"n_features": 10**9}):
        with pytest.raises(InputError):
            csbm_graph(**options)
