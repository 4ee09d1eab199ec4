import numpy as np
import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.files.writing import file_text

NAMES = ["age", "age is missing", "opened", "plan=basic", "plan=plus", "plan=prepaid"]
FEATURES = [[20, 0, 18_000, 1, 0, 0], [40, 1, 19_000, 0, 1, 0], [70, 0, 20_000, 0, 0, 1], [30, 0, 0, 0, 0, 0]]
#: 1 and 2 send to 0, which sends to 1 and to itself; 3 is alone.
SENT = [[9, 5, 0, 0], [1, 0, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0]]


def parsed(condition):
    head = 'axkit rules 2\nkind: grounded\nclasses: "a", "b"\nedges: directed\n'
    return parse_rules(f'{head}class "a"\nR1 if {condition}\nclass "b"\nR2 otherwise')


def evaluator(rules):
    return rules.evaluator(axkit.Graph(np.array(SENT), np.array(FEATURES), feature_names=NAMES))


@pytest.mark.parametrize(
    ("condition", "values"),
    [
        ('own("plan" = "prepaid")', [0, 0, 1, 0]),
        ('not own("plan" in ("basic", "plus"))', [1, 1, 0, 0]),
        ('own("plan" not in ("basic", "plus"))', [0, 0, 1, 1]),
        ('own("plan" != "plus")', [1, 0, 1, 1]),
        ('own("age" is missing)', [0, 1, 0, 0]),
        ('own("age" is not missing)', [1, 0, 1, 1]),
        ('own("opened" <= 2022-01-08)', [1, 1, 0, 1]),
        ('own("opened") > 2022-01-08 12:00:00', [18_000, 19_000, 20_000, 0]),
        ('own("age" - 10 * ("plan" = "plus")) > 1', [20, 30, 70, 30]),
        ('near("age" > 100) > 1', [0, 0, 0, 0]),
        ('mean("age" over senders) > 1', [55, 20, 0, 0]),
        ('mean(("age" - 20) over receivers) > 1', [20, 0, 0, 0]),
        ('mean("plan" = "prepaid" over senders by weight) > 0.25', [0.75, 0, 0, 0]),
        ('sum("age" over neighbours) > 1', [110, 20, 20, 0]),
        ('sum("age" >= 40 over neighbours by weight) > 1', [9, 0, 0, 0]),
        ('count("age" over senders) >= 2', [2, 1, 0, 0]),
        ('count("age" > 40 over senders) < 1', [1, 0, 0, 0]),
        ("count(receivers) >= 1", [1, 1, 1, 0]),
        ("sum(weight over senders) > 1", [4, 5, 0, 0]),
    ],
)
def test_a_condition_has_its_value_and_is_written_as_it_was_read(condition, values):
    rules = parsed(condition)
    [found] = evaluator(rules).values(rules.quantities).values()
    assert found.tolist() == values
    assert str(rules.rules[0]) == condition
    assert parse_rules(file_text(rules, None)).rules == rules.rules


def test_otherwise_fires_only_where_no_other_rule_does():
    rules = parsed('own("plan" = "plus")')
    assert rules.fired(evaluator(rules)).tolist() == [[0, 1, 0, 0], [1, 0, 1, 1]]
    assert "R2  otherwise" in file_text(rules, None)


def test_sides_and_weights_tell_quantities_apart():
    ways = ["senders", "receivers", "senders by weight"]
    texts = [f'{function}("age" over {way}) > 1' for function in ("sum", "mean") for way in ways]
    assert len(parsed(" and ".join(texts)).quantities) == 6


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ('own("plan" = "gold")', "unknown feature 'plan=gold'"),
        ('own("opened") > 2021-13-01', "is no date"),
        ('mean("age") > 1', "expected 'over'"),
        ('count("age" + "opened" over senders)', "one feature or fact"),
        ('own("age" = 3)', "a category in straight double quotes"),
    ],
)
def test_a_bad_condition_is_refused(condition, cause):
    with pytest.raises(axkit.InputError, match=cause):
        evaluator(parsed(condition))
