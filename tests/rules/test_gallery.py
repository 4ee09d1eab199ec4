from pathlib import Path
from runpy import run_path

import pytest

import axkit
from axkit.data.loading import DEMO_DATA

GALLERY = Path(__file__).parents[2] / "rules"


def test_every_file_loads_and_is_written_back_the_same():
    def without_comments(text):
        return [line.partition("  # ")[0] for line in text.splitlines()[1:] if not line.startswith("#")]

    paths = sorted(GALLERY.glob("*.dnf"))
    assert len(paths) >= 6
    for path in paths:
        assert without_comments(axkit.load_rules(path).text()) == without_comments(path.read_text("utf-8"))


@pytest.mark.parametrize("name", ["demo", "bank"])
def test_the_rules_have_the_accuracy_they_state(name, tmp_path):
    folder = DEMO_DATA if name == "demo" else run_path(GALLERY / "bank.py")["write_bank"](tmp_path)
    score = axkit.load_rules(GALLERY / f"{name}.dnf").score(axkit.load_graph(folder))
    assert f"Accuracy  {score.accuracy:.1%}" in (GALLERY / f"{name}.dnf").read_text("utf-8")
