from itertools import combinations

import numpy as np
import pytest

from tests.support.logic_cases import EVALUATOR, given, meeting, smaller
from tests.support.rule_cases import OWN, random_dnf


def meaning(rules):
    """The function of a list, or the formula of each class."""
    values, classes = EVALUATOR.values(rules.classifier.quantities), rules.classifier.classes
    fired = np.array([rule.holds(values, len(EVALUATOR.targets)) for rule in rules])
    return (
        given(rules).tolist()
        if rules.ordered
        else [fired[classes == c].any(axis=0).tolist() for c in range(3)]
    )


@pytest.mark.parametrize("ordered", [False, True])
def test_simplifying_keeps_the_function_and_leaves_nothing_to_drop(ordered):
    rng = np.random.default_rng(0)
    for _ in range(80):
        rules = random_dnf(rng, OWN, ordered=ordered)
        simple = rules.simplified()
        assert meaning(simple) == meaning(rules)
        assert all(meaning(other) != meaning(rules) for other in smaller(simple))
        assert np.array_equal(given(rules.as_ordered()), given(rules))


def test_overlaps_and_gaps_are_those_of_the_cases():
    rng = np.random.default_rng(1)
    for _ in range(100):
        rules = random_dnf(rng, OWN[: rng.integers(1, 4)], ordered=False)
        pairs = combinations(zip(rules, rules.classifier.fired(EVALUATOR), strict=True), 2)
        assert rules.overlaps() == [
            (a.id, b.id) for (a, x), (b, y) in pairs if a.class_name != b.class_name and any(x & y)
        ]
        if (gap := rules.gap()) is None:
            assert np.all(given(rules) >= 0)
        else:
            assert set(given(rules)[meeting(gap)]) == {-1}
