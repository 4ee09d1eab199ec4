from tests.support.rule_cases import path_graph, rules_from


def test_a_scorecard_breaks_ties_by_order_and_abstains_under_its_lead():
    body = 'S1 "no" scores 0 + near("y")\nS2 "yes" scores near("x")'
    ties, abstains = (
        rules_from(body, "scorecard", header=f"hop_weights: 1\nlead: {lead}") for lead in (0, 1)
    )
    assert ties.predict(path_graph()).tolist() == [0, 1, 1, 1]
    assert abstains.predict(path_graph()).tolist() == [0, 1, -1, -1]
    assert abstains.classifier.reasons(abstains.classifier.evaluator(path_graph()))[::3] == [
        'leads by 1: "x" +1',
        "the best class leads by 0, under 1",
    ]
