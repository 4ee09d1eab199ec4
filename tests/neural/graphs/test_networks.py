import numpy as np
import pytest

import axkit

DATA = axkit.spurious_motif(0.9, counts=(12, 3, 9))  # the test graphs have higher degrees than training met


@pytest.mark.parametrize("weight", [1, 0.7])
@pytest.mark.parametrize("options", [{}, {"encoder": "gcn", "pooling": "mean"}, {"cap_degree": False}])
def test_sgr_is_its_network(options, weight):
    data = DATA.replace(adjacency=DATA.adjacency * weight)
    model = axkit.train(
        data, "sgr", epochs=1, guider_epochs=0, hidden=4, layers=2, selector_layers=2, **options
    )
    logits = model.network_on(data).forward(data.adjacency, data.features, data.graph_of)
    assert logits == pytest.approx(model.logits(data), rel=1e-9, abs=1e-9)
    assert (model.domain, model.scope) == ("nodes", "input")


def test_a_virtual_node_is_checked_by_running_and_head_scope_stays():
    model = axkit.train(DATA, "sgr", epochs=1, guider_epochs=0, hidden=4, layers=2, virtual_node=True)
    assert "Checked by running (scope input" in str(axkit.explain(model, DATA, [0], budget=1)[0])
    assert "Proved (scope head" in str(axkit.explain(model, DATA, [0], domain="present")[0])


def test_the_default_for_a_collection_is_a_gin_that_learns_on_raw_columns():
    data = axkit.spurious_motif(1 / 3, counts=(150, 60, 3))
    data = data.replace(
        features=np.column_stack([2000 + (data.truth * data.labels[data.graph_of]), np.ones(data.n_nodes)]),
        feature_names=None,
    )
    model, held_out = axkit.train(data, epochs=15, layers=1, hidden=8), data.split.validation
    assert (
        model.kind == "graph-network"
        and np.mean(model.predict(data)[held_out] == data.labels[held_out]) > 0.9
    )
