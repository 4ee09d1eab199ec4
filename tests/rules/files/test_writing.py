import numpy as np
import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.ruleset import RuleSet
from axkit.text import quoted
from tests.support.rule_cases import AWKWARD, path_graph, random_dnf, random_graph


def test_a_hand_written_file_is_written_back_tidily():
    parsed = parse_rules(
        '# mine\r\nAXKIT RULES 1\r\nKind : Grounded\r\nclasses: "yes","no"\r\n\r\nCLASS "no":\r\n'
        '\tR1: IF Near(-"x"+2"y")>.5 # why\r\n    AND not count("x" within 1 hop)\r\n'
        'class "yes"\r\n R2 if count("y" at hop 1) > 0.5'
    )
    rules = RuleSet(parsed)
    assert rules.text().split("\n\n", 2)[2] == (
        'class "no"\n  R1  if near(-"x" + 2 * "y") > 0.5 and count("x" within 1 hop) < 1\n\n'
        'class "yes"\n  R2  if count("y" at hop 1) >= 1\n'
    )
    assert rules.predict(path_graph()).tolist() == [0, -1, 1, -1]


@pytest.mark.parametrize("seed", range(8))
def test_any_names_and_header_survive_the_file(seed, tmp_path):
    header = (
        'features: binarized\nedges: directed\nweights: any\ncaveat: "Poor."\n'
        + "propagation: loops fill, loop_weight 2, reverse\nhop_weights: .1, -3"
    )
    quantities = [
        f"near({quoted(a)} - {quoted(b)})" for a, b in zip(AWKWARD, AWKWARD[::-1], strict=True) if a != b
    ]
    rules = random_dnf(
        np.random.default_rng(seed), quantities, ordered=seed % 2, classes=AWKWARD, header=header
    )
    rules.save(tmp_path / "r.dnf")
    loaded, graph = axkit.load_rules(tmp_path / "r.dnf"), random_graph(seed)
    assert (loaded.header, loaded.rules, loaded.ordered) == (rules.header, rules.rules, rules.ordered)
    assert np.array_equal(loaded.predict(graph), rules.predict(graph))
    assert all(line.isprintable() for line in rules.text().split("\n"))
