import axkit


def test_a_scorecard_has_small_whole_weights_with_the_models_signs(planted):
    graph, model = planted
    cards = axkit.extract_rules(model, graph, "scorecard", max_terms=30)
    for label, card in enumerate(cards):
        for name, weight in card.points.terms:
            assert abs(weight) in range(1, 10)
            assert weight * model.weights[graph.feature_names.index(name), label] > 0


def test_abstaining_buys_precision(planted):
    graph, model = planted
    plain, careful = (
        axkit.extract_rules(model, graph, "scorecard", max_terms=12, precision=p) for p in (None, 0.97)
    )
    assert plain.held_out.covered_fidelity < 0.97 <= careful.held_out.covered_fidelity
    assert 0.3 < careful.held_out.coverage < plain.held_out.coverage == 1
