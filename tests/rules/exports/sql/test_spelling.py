import numpy as np

from tests.support.export_cases import random_cards


def test_sql_holds_no_line_break_or_control_character_of_a_name(tmp_path):
    random_cards(np.random.default_rng(0)).export(tmp_path / "r.sql")
    text = (tmp_path / "r.sql").read_text()
    assert "line\nbreak" not in text
    assert text.replace("\n", "").isprintable()
