"""The manual's examples run, in order, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import axcheck.cli
import axkit
from axkit.cli.app import app, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "rules/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```(?!sh\n)(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)  # sh is for installing
FILES = {"csv": "claims.csv", "dnf": "rules.dnf", "toml": "shop/axkit.toml"}  # where the manual says they lie
# Small data stand in for those that the reader brings.
STAND_INS = {"MUTAG": "tests/samples/molecules"} | dict.fromkeys(
    ["Cora", "SOURCE", "TARGET"], "tests/samples/papers"
)
RUNNABLE = [page for page in PAGES if EXAMPLE.search(page.read_text())]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def users_own():
    """The module and data that the reader brings."""
    stock = pytest.importorskip("torch_geometric.nn").GraphSAGE
    from tests.support.pyg_models import trained

    graph = axkit.load_graph("Cora")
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


def run_commands(block, cli):
    for line, shown in re.findall(r"^\$ (.*)\n((?:[^$\n].*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        if program == "axcheck":
            with pytest.raises(SystemExit) as stopped:
                axcheck.cli.main(arguments)
            assert not stopped.value.code
            continue
        assert program == "axkit"
        status, out, err = cli(*arguments)
        assert status == ("NOT sufficient" in shown), err
        # Figures may differ in their last digits from one CPU to another.
        assert re.sub(r"[\d.,]+", "#", shown) in re.sub(r"[\d.,]+", "#", out)


def run_examples(text, cli):
    if re.search(r"import torch|from torch|MUTAG", text):
        pytest.importorskip("torch_geometric")
    names = users_own() if "from_pyg(module, data)" in text else {}
    for language, block in EXAMPLE.findall(text):
        if language == "python":
            exec(block, names)
        elif language == "console":
            run_commands(block, cli)
        elif language == "sql":
            script = block.replace(".read rules.sql", Path("rules.sql").read_text())
            rows = pytest.importorskip("duckdb").connect().execute(script).fetchall()
            assert {row[1] for row in rows} == {"fraud", "ok"}
        else:
            Path(FILES[language]).write_text(block)
        if language == "toml":
            axkit.load_graph("shop")


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_the_examples_run(page, cli, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name, sample in STAND_INS.items():
        shutil.copytree(ROOT / sample, name)
    shutil.copytree(demo, "axkit-demo")
    if page.name == "sql.md":  # it goes on from there
        run_examples((ROOT / "docs/tables.md").read_text(), cli)
    try:
        run_examples(page.read_text(), cli)
    finally:
        sys.modules.pop("exported", None)


def test_the_gallerys_example_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules").symlink_to(ROOT / "rules")
    text = (ROOT / "rules/README.md").read_text()
    [write] = re.findall(r"^    python (.*)", text, re.MULTILINE)
    subprocess.run([sys.executable, *shlex.split(write, comments=True)], check=True)
    [apply] = re.findall(r"^    axkit (.*)", text, re.MULTILINE)
    status, _, err = cli(*shlex.split(apply))
    assert not status, err


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=name_of)
def test_no_example_stands_where_it_is_not_run(page):
    rest = EXAMPLE.sub("", re.sub(r"```sh\npip install .*\n```", "", page.read_text()))
    assert not re.search(r"```|^    (axkit|axcheck|import|from) ", rest, re.MULTILINE)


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
    assert re.search(rf"`(axkit\.)?{name}\b", (ROOT / "docs/reference.md").read_text())


def test_every_command_is_documented():
    listed = (ROOT / "docs/reference.md").read_text()
    assert not [name for name in typer.main.get_command(app).commands if f"`{name}`" not in listed]


def test_the_pages_that_the_code_names_exist():
    for source in [*ROOT.glob("axkit/**/*.py"), *ROOT.glob("axkit/**/*.json"), *ROOT.glob("solvers/**/*.py")]:
        for page in re.findall(r"docs/[\w-]+\.md", source.read_text()):
            assert (ROOT / page).exists(), f"{source} names {page}"
