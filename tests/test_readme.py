"""The README's examples run, in order, and the docs' links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import axkit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_examples_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("demo")[0] == 0
    blocks = re.findall(r"```(console|python)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert {language for language, _ in blocks} == {"console", "python"}
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        for command, shown in re.findall(r"^\$ axkit (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            status, out, err = cli(*shlex.split(command, comments=True))
            assert status == 0, err
            # Figures may differ in their last digits from one CPU to another.
            assert re.sub(r"[\d.,]+", "#", shown) in re.sub(r"[\d.,]+", "#", out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", [name for name in dir(axkit) if not name.startswith("_")])
def test_every_public_name_is_documented(name):
    assert getattr(axkit, name).__doc__
    assert re.search(rf"`(axkit\.)?{name}\b", (ROOT / "docs/api.md").read_text())
