import pytest

import axkit


def test_axsgc_rules_need_their_own_model(planted):
    graph, model = planted
    rules = axkit.extract_rules(model, graph, "axsgc", max_rules=4)
    with pytest.raises(axkit.InputError, match="need the model"):
        rules.predict(graph)
    with pytest.raises(axkit.InputError, match="but this is model"):
        rules.predict(graph, axkit.SGC(model.weights * 2))
