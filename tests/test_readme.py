"""The examples on bundled data run, in order, and the docs' links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import axkit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = [page for page in PAGES if re.search("axkit-demo/data|samples/papers|axkit init shop", page.read_text())]


def users_own():
    """The module and data that the README's reader brings."""
    stock = pytest.importorskip("torch_geometric.nn").GraphSAGE
    from tests.support.pyg_models import trained

    graph = axkit.load_graph("tests/samples/papers")
    module, data = trained(lambda features, classes: stock(features, 8, 2, classes), graph, epochs=5)
    return {"module": module, "data": data}


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tests").symlink_to(ROOT / "tests")
    assert cli("demo")[0] == 0
    blocks, names = re.findall(r"```(console|python|csv)\n(.*?)```", page.read_text(), re.DOTALL), {}
    assert "python" in {language for language, _ in blocks}
    if page.name == "README.md":
        names = users_own()
    for language, block in blocks:
        if language == "python":
            exec(block, names)
        if language == "csv":
            Path("claims.csv").write_text(block)
        for command, shown in re.findall(r"^\$ axkit (.*)\n((?:[^$\n].*\n)*)", block, re.MULTILINE):
            status, out, err = cli(*shlex.split(command, comments=True))
            assert status == ("NOT sufficient" in shown), err
            # Figures may differ in their last digits from one CPU to another, and so may further sets.
            assert re.sub(r"[\d.,]+", "#", shown.partition("\n2. ")[0]) in re.sub(r"[\d.,]+", "#", out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", [name for name in dir(axkit) if not name.startswith("_")])
def test_every_public_name_is_documented(name):
    assert getattr(axkit, name).__doc__
    assert re.search(rf"`(axkit\.)?{name}\b", (ROOT / "docs/api.md").read_text())
