import operator
from decimal import Decimal

import numpy as np
import pytest

import axkit
from axkit.rules.language.rounding import as_decimals
from tests.support.rule_cases import rules_from
from tests.support.rule_engines import ENGINES, in_axkit

RUNNERS = {"axkit": lambda rules, graph, _: in_axkit(rules, graph), **ENGINES}
OPERATORS = {">=": operator.ge, ">": operator.gt, "<": operator.lt, "<=": operator.le}
#: A threshold, values of "a" and "b", and how the values are stored.
CASES = [
    ("1700000000", ["1699999999", "1699999999.99", "1700000000", "1700000001"], "0", float),
    ("1700001021952", ["1700001021951", "1700001021952", "1700001021953"], "0", float),
    ("9007199254740990", ["9007199254740989", "9007199254740990", "9007199254740991"], "0", float),
    ("1048576.25", ["1048576.24", "1048576.25", "1048576.26"], "0", float),
    ("0.7", ["0.69999999", "0.7", "0.70000001"], "0", float),
    ("0.01", ["1234567.56", "1234567.57", "1234567.58"], "-1234567.56", float),
    ("0", ["-1e-30", "0", "1e-30"], "0", float),
    ("0.7", ["0.6999999", "0.7", "0.7000001"], "0", np.float32),
    ("-0.1", ["-0.1000001", "-0.1", "-0.0999999"], "0", np.float32),
    ("0.8", ["0.69", "0.7", "0.71"], "0.1", np.float32),
    ("1e20", ["0.99e20", "1e20", "1.01e20"], "0", np.float32),
    ("0.12345679", ["0.1234567", "0.12345679", "0.1234568"], "0", np.float32),
]


def lone_nodes(features):
    return axkit.Graph(np.eye(len(features)), features, feature_names=["a", "b"])


@pytest.mark.parametrize("engine", RUNNERS)
@pytest.mark.parametrize(("threshold", "values", "other", "dtype"), CASES)
def test_a_comparison_is_that_of_the_decimals(engine, threshold, values, other, dtype, tmp_path):
    graph = lone_nodes(np.array([[float(value), float(other)] for value in values], dtype))
    for symbol in OPERATORS if engine == "axkit" else (">=", ">"):
        rules = rules_from(f'R1 "yes" if own("a" + "b") {symbol} {threshold}')
        given = RUNNERS[engine](rules, graph, tmp_path)
        expected = [
            OPERATORS[symbol](Decimal(value) + Decimal(other), Decimal(threshold)) for value in values
        ]
        assert [given[id_][0] == "yes" for id_ in graph.ids] == expected


@pytest.mark.parametrize("engine", RUNNERS)
@pytest.mark.parametrize(("base", "step"), [(1.7e9, 1), (1.7e15, 1), (0, 1e-30)])
def test_scores_tie_only_when_equal(engine, base, step, tmp_path):
    rules = rules_from(
        f'S1 "no" scores {base}\nS2 "yes" scores near("a")', "scorecard", header="hop_weights: 1"
    )
    given = RUNNERS[engine](rules, lone_nodes([[base + k * step, 0] for k in (-1, 0, 1)]), tmp_path)
    assert [given[id_][0] for id_ in "012"] == ["no", "no", "yes"]


@pytest.mark.parametrize("engine", RUNNERS)
def test_float32_edge_weights(engine, tmp_path):
    graph = axkit.Graph(np.float32(0.7) * np.eye(1), [[1]])
    rules = rules_from(
        'R1 "yes" if near("0") >= 0.7', header="propagation: loops none, unnormalized\nhop_weights: 0, 1"
    )
    assert RUNNERS[engine](rules, graph, tmp_path) == {"0": ("yes", "R1")}


def test_a_float32_is_read_as_it_prints_and_a_float64_as_it_is():
    rng = np.random.default_rng(0)
    doubles = rng.normal(size=5000) * 10.0 ** rng.integers(-20, 3, 5000)
    singles = doubles.astype(np.float32)
    np.testing.assert_array_equal(as_decimals(doubles), doubles)
    assert (
        np.isclose(as_decimals(singles.astype(float)), singles.astype(str).astype(float), 1e-15, 0).mean()
        > 0.999
    )


def test_logic_and_reasons_tell_large_whole_numbers_apart():
    one, other = (rules_from(f'R1 "yes" if own("a") >= {1700000000 + k}') for k in (0, 1))
    graph = lone_nodes([[1700000000, 0], [1700000000.5, 0]])
    assert one.diff(other, graph).differing == 2
    assert [text.split("(is ")[1] for text in one.classifier.reasons(one.classifier.evaluator(graph))] == [
        "1700000000)",
        "1700000000.5)",
    ]
