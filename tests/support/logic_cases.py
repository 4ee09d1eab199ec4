from dataclasses import replace
from itertools import combinations

import numpy as np

from axkit.rules.ruleset import RuleSet
from tests.support.rule_cases import EVERY_CASE, rules_from

EVALUATOR = rules_from('R1 "yes" otherwise').classifier.evaluator(EVERY_CASE)


def given(rules):
    return rules.classifier.predict(EVALUATOR)


def meeting(conditions):
    values = EVALUATOR.values(condition.quantity for condition in conditions)
    return np.all(
        [np.ones(len(EVALUATOR.targets), bool), *(condition.holds(values) for condition in conditions)],
        axis=0,
    )


def smaller(rules):
    """Every rule set with one rule or one condition less."""
    for place, rule in enumerate(rules):
        shorter = (
            [[replace(rule, conditions=rest)] for rest in combinations(rule.conditions, rule.size - 1)]
            if rule.size
            else []
        )
        for instead in [[], *shorter]:
            others = [*rules.rules[:place], *instead, *rules.rules[place + 1 :]]
            yield RuleSet(replace(rules.classifier, rules=others))
