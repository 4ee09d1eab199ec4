"""The manual's examples run, in order, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import axkit
from axkit.cli.app import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "rules/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```(console|python|csv)\n(.*?)```", re.DOTALL)
RUNNABLE = [page for page in PAGES if EXAMPLE.search(page.read_text())]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def users_own():
    """The module and data that the reader brings."""
    stock = pytest.importorskip("torch_geometric.nn").GraphSAGE
    from tests.support.pyg_models import trained

    graph = axkit.load_graph("tests/samples/papers")
    module, data = trained(lambda features, classes: stock(features, 8, 2, classes), graph, epochs=5)
    return {"module": module, "data": data}


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "axkit-demo"
    with pytest.raises(SystemExit) as stopped:
        main(["demo", "-o", str(folder)])
    assert not stopped.value.code
    return folder


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_the_examples_run(page, cli, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tests").symlink_to(ROOT / "tests")
    shutil.copytree(demo, "axkit-demo")
    text = page.read_text()
    if "import torch" in text:
        pytest.importorskip("torch_geometric")
    names = users_own() if "from_pyg(module, data)" in text else {}
    for language, block in EXAMPLE.findall(text):
        if language == "python":
            exec(block, names)
        if language == "csv":
            Path("claims.csv").write_text(block)
        for command, shown in re.findall(r"^\$ axkit (.*)\n((?:[^$\n].*\n)*)", block, re.MULTILINE):
            status, out, err = cli(*shlex.split(command, comments=True))
            assert status == ("NOT sufficient" in shown), err
            # Figures may differ in their last digits from one CPU to another.
            assert re.sub(r"[\d.,]+", "#", shown) in re.sub(r"[\d.,]+", "#", out)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {name_of(page) for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("name", [name for name in dir(axkit) if not name.startswith("_")])
def test_every_public_name_is_documented(name):
    assert getattr(axkit, name).__doc__
    assert re.search(rf"`(axkit\.)?{name}\b", (ROOT / "docs/api.md").read_text())
