import numpy as np
import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.ruleset import RuleSet
from axkit.text import quoted
from tests.support.rule_cases import AWKWARD, SAMPLES, path_graph, random_dnf, random_graph, rules_from

HEAD = 'axkit rules 1\nkind: grounded\nclasses: "yes", "no"\n'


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


@pytest.mark.parametrize("name", ["axsgc", "grounded-ordered", "scorecard"])
def test_files_of_version_1_still_run(name, papers, model):
    score = axkit.load_rules(SAMPLES / f"{name}-v1.dnf").score(papers, model)
    assert "held-out test" in score.chosen
    assert f"# {score.headline()[2]}\n" in (SAMPLES / f"{name}-v1.dnf").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there are no rules"),
        (HEAD, "there are no rules"),
        ("id,label\n", "line 1: a rule file starts with"),
        ("axkit rules 3", "line 1: the format version is 3"),
        ('axkit rules 1\nkind: grounded\nR1 "yes" otherwise', "no 'classes:' line"),
        (HEAD + "featurs: real", "line 4: unknown header key 'featurs'"),
        (HEAD + "kind: axsgc", "line 4: 'kind' is given twice"),
        (HEAD + 'fitted: "3 nodes"\nR1 "yes" otherwise', "cut short"),
        (HEAD + 'R1 "yse" otherwise', "line 4: unknown class 'yse'"),
        (HEAD + 'R1 "yes" if neer("x") > 1', "line 4: expected 'near' or .*, found 'neer'"),
        (HEAD + 'R1 "yes" if near(x) > 1', "line 4: expected a feature in straight double quotes, found 'x'"),
        (HEAD + 'R1 "yes" if near("x) > 1', "line 4: .* never closed"),
        (HEAD + 'R1 "yes" if near("x") > 0,5', "line 4: expected 'and' or the end of the line, found ','"),
        (HEAD + 'R1 "yes" if near("x") > nan', "line 4: expected a threshold"),
        (HEAD + 'R1 "yes" if near("x") > 1e999', "line 4: numbers must be at most"),
        (HEAD + 'R1 "yes" if near("x")', "line 4: expected '>='"),
        (HEAD + 'R1 "yes" if near("x" + "x") > 1', "line 4: feature 'x' stands twice"),
        (HEAD + 'R1 "yes" if count("x" at hop 1) >= 0', "line 4: .* the same for all data"),
        (HEAD + 'R1 "yes" if __import__("os")', "line 4: expected 'near'"),
        (HEAD + 'R1 "yes" if kept("x" at hop 1)', "line 4: the file mixes kinds"),
        (HEAD + 'R1 "yes" scores 1', "line 4: the file mixes kinds"),
        (HEAD + 'R1 "yes" otherwise\nR1 "no" otherwise', "line 5: the id 'R1' is taken by line 4"),
        (HEAD + 'class "yes"\nR1 always\nclass "yes"', "line 6: class 'yes' has a formula already"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(text, message):
    with pytest.raises(axkit.InputError, match=f"^my.dnf.*{message}"):
        parse_rules(text, "my.dnf")


def test_no_part_of_a_generated_file_passes_for_the_whole():
    text = (SAMPLES / "grounded-ordered-v1.dnf").read_text().rstrip()
    for end in range(0, len(text), 7):
        with pytest.raises(axkit.InputError):
            parse_rules(text[:end])


def test_a_file_of_version_2_still_runs():
    rules = axkit.load_rules(SAMPLES / "grounded-v2.dnf")
    graph = path_graph(features=[[2019, 0], [2017, 0], [2016, 0], [2020, 1]])
    assert rules.predict(graph).tolist() == [0, 1, 1, 0]
    assert (rules.header.weighted, rules.header.caveat in repr(rules)) == (False, True)
    assert parse_rules(rules.text()).rules == rules.rules


def test_an_unknown_feature_is_named_with_its_line():
    rules = RuleSet(parse_rules(HEAD + '\nR1 "yes" if near("xx") > 1', "my.dnf"))
    with pytest.raises(axkit.InputError, match=r"my.dnf, line 5: unknown feature 'xx'.*did you mean 'x'"):
        rules.predict(path_graph())


@pytest.mark.parametrize(
    ("header", "change", "message"),
    [
        ("features: boolean", {"features": np.eye(4, 2) / 2}, "for 0/1 features"),
        ("features: real", {}, "for real-valued features"),
        ("features: normalized", {}, "for row-normalised features"),
        ("features: unnormalized", {"features": np.full((4, 2), 0.5)}, "these are row-normalised"),
        ("weights: required", {}, "for weighted edges"),
        ("weights: none", {"adjacency": 2 * np.eye(4)}, "for unweighted edges"),
        ("edges: directed", {"mirrored": True}, "read as undirected"),
        ("columns: 3", {}, "for 3 unnamed features"),
        ("", {"adjacency": np.eye(4, k=1)}, "for undirected edges"),
    ],
)
def test_data_that_break_the_contract_are_refused(header, change, message):
    with pytest.raises(axkit.InputError, match=message):
        rules_from('R1 "yes" otherwise', header=header).predict(path_graph().replace(**change))


def test_binarized_rules_see_every_value_as_one():
    rules = rules_from('R1 "yes" if own("x") >= 1', header="features: binarized")
    assert rules.predict(path_graph(features=np.eye(4, 2) / 2)).tolist() == [0, -1, -1, -1]
