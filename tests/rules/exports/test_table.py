import numpy as np

from axkit.data.tables.csv_files import read_table
from tests.support.export_cases import random_cards
from tests.support.rule_cases import AWKWARD, rules_from


def test_the_table_keeps_names_as_text(tmp_path):
    cards = random_cards(np.random.default_rng(0))
    cards.export(tmp_path / "r.csv")
    assert [name for _, (name,) in read_table(tmp_path / "r.csv", ["class"], wide=True)] == list(
        cards.to_frame()["class"]
    )
    assert set(cards.to_frame()["class"]) == set(AWKWARD)
    assert ",'=1+1," in (tmp_path / "r.csv").read_text()
    rules_from('R1 "yes" if near("x") > 1 and count("y" at hop 1)\nR2 "no" otherwise').export(
        tmp_path / "r.csv"
    )
    assert (tmp_path / "r.csv").read_text() == (
        'rule,class,quantity,operator,threshold\nR1,yes,"near(""x"")",>,1.0\n'
        'R1,yes,"count(""y"" at hop 1)",>=,1.0\nR2,no,,,\n'
    )
