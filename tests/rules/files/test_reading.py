import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from tests.support.rule_cases import SAMPLES, path_graph

HEAD = 'axkit rules 1\nkind: grounded\nclasses: "yes", "no"\n'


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
    assert tuple(parse_rules(rules.text())) == rules.rules
