import numpy as np
import pytest

import axkit
from axkit import InputError


def test_an_explanation_follows_its_features_to_other_columns():
    graph = axkit.Graph([[0]], [[1, 1]], feature_names="ab")
    model = axkit.SGC([[2, 0], [0, 1]], feature_names="ab")
    explanation = axkit.explain(model, graph)[0]
    assert axkit.verify(model, graph.replace(feature_names="ba"), 0, explanation).minimal
    unnamed = graph.replace(feature_names=None)
    assert all(axkit.verify_all(model, unnamed, axkit.explain(model, graph.replace(feature_names="ba"))))
    with pytest.raises(InputError, match="different variables"):
        axkit.verify(model, graph, 0, explanation, domain="rows")


def test_a_small_integer_mask_is_not_read_as_indices():
    graph, model = axkit.Graph(np.ones((3, 3)), [[1], [0], [0]]), axkit.SGC([[3, 0]], [0, 0.5], hops=1)
    assert axkit.verify(model, graph, 0, [[0], [1], [1]], domain="rows").sufficient is False
