import pytest

import axkit
from axkit.rules.language.sentences import sentence


@pytest.mark.parametrize(
    ("terms", "told"),
    [
        ('2 * "a" - 0.5 * "b c"', 'score = 2 * a - 0.5 * "b c"'),
        ('"a" + 3 * "b" - "c" + 2 * "d"', "raised by b, d, a; lowered by c"),
    ],
)
def test_a_short_sum_is_told_whole_and_a_long_one_by_its_largest_terms(terms, told, tmp_path):
    text = f'axkit rules 2\nkind: grounded\nclasses: "yes", "no"\n\nR1 "yes" if own({terms}) >= 1'
    (tmp_path / "rules.dnf").write_text(text)
    rules = axkit.load_rules(tmp_path / "rules.dnf")
    assert sentence(rules.rules[0], rules.header) == f'A node is "yes" if its score is at least 1 ({told}).'
