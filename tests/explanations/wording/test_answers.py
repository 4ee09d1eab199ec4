import numpy as np

import axkit

# One node whose lead is 9 - 5. Its explanations are {a, b} and {a, c, d}.
MODEL = axkit.SGC(
    [[4, 0], [3, 0], [1, 0], [1, 0], [0, 1]], [0, 4], feature_names=list("abcde"), class_names=["yes", "no"]
)

GRAPH = axkit.Graph([[0]], np.ones((1, 5)), feature_names=list("abcde"), node_ids=["v"])

HEADING = "Node v -> yes (leads no by 4)\n"


def test_roles_in_words():
    assert str(axkit.relevance(MODEL, GRAPH, 0, by="feature")) == HEADING + (
        "Roles of 5 features in the minimal explanations (scope input, domain present):\n"
        '  1 necessary (in every one): "a"\n'
        '  4 relevant (in some): "a", "b", "c", "d"\n'
        '  1 irrelevant (in none): "e"'
    )
    assert axkit.relevance(MODEL, GRAPH, 0, of=[(0, 2)]).relevant.tolist() == [[0, 2]]
