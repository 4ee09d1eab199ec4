import pytest

import axkit
from tests.support.rule_cases import SAMPLES


@pytest.mark.parametrize(
    ("name", "message"),
    [("r.sql", "SQL cannot carry axsgc"), ("r.py", "cannot carry axsgc"), ("r.xls", "expected one of")],
)
def test_a_format_that_cannot_carry_the_rules_says_so(name, message, tmp_path):
    with pytest.raises(axkit.InputError, match=message):
        axkit.load_rules(SAMPLES / "axsgc-v1.dnf").export(tmp_path / name)
    assert not list(tmp_path.iterdir())
