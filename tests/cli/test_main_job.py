import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "samples"


MODEL, DATA = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"


def test_train_predict_explain_verify(cli, tmp_path):
    model, found = tmp_path / "model", tmp_path / "found"
    assert cli("train", DATA, "-o", model)[0] == 0
    assert cli("predict", model, DATA, "-o", tmp_path / "classes.csv")[0] == 0
    assert (tmp_path / "classes.csv").read_text().startswith("id,class,confidence\np0,")
    assert "Explained 30 nodes; 30 proved minimal" in cli("explain", model, DATA, "-o", found)[1]
    status, out, _ = cli("verify", model, DATA, found)
    assert status == 0
    assert "30 sufficient (30 minimal), 0 refuted" in out
    assert "Added features or edges are not covered" in out
    assert cli("verify", model, DATA, found, "--domain", "boolean")[0] == 1
    assert {path.name for path in tmp_path.iterdir()} == {"model", "found", "classes.csv"}


@pytest.mark.parametrize("domain", ["present", "boolean", "rows", "around:0.25"])
def test_a_table_of_explanations_verifies(cli, tmp_path, domain):
    assert cli("explain", MODEL, DATA, "--domain", domain, "-o", tmp_path / "found.csv")[0] == 0
    status, out, _ = cli("verify", MODEL, DATA, tmp_path / "found.csv", "--domain", domain, "--json")
    assert (status, json.loads(out)["minimal"], json.loads(out)["domain"]) == (0, 30, domain)


@pytest.mark.parametrize("options", [[], ["--minimum"], ["--margin", "3", "--json"]])
def test_a_summary_is_the_same_whether_or_not_the_sets_are_kept(cli, tmp_path, options):
    _, dropped, _ = cli("explain", MODEL, DATA, *options)
    _, kept, _ = cli("explain", MODEL, DATA, *options, "-o", tmp_path / "found")
    assert dropped == kept.partition("Wrote ")[0] != ""


def test_named_nodes_are_printed_with_the_users_names(cli):
    _, out, _ = cli("explain", MODEL, DATA, "--nodes", "p1, p2", "--detail")
    assert out.startswith("Node p1 -> Neural (leads")
    assert "\n\nNode p2 -> Bayes" in out
    assert "  hop 1: " in out
    (record,) = json.loads(cli("explain", MODEL, DATA, "--nodes", "p1", "--json")[1])["explanations"]
    assert len(record["pairs"]) == record["size"] > 0


def test_anyones_table_is_proved_or_refuted(cli, tmp_path):
    words = (DATA / "nodes.csv").read_text().splitlines()[0].split(",")[2:]
    (tmp_path / "all.csv").write_text("target,node,feature\n" + "".join(f"p1,,{word}\n" for word in words))
    status, out, _ = cli("verify", MODEL, DATA, tmp_path / "all.csv")
    assert (status, "sufficient but not minimal" in out) == (0, True)
    (tmp_path / "none.csv").write_text("target,node,feature\np1\n")
    status, out, _ = cli("verify", MODEL, DATA, tmp_path / "none.csv")
    assert (status, "NOT sufficient" in out, "Counterexample" in out) == (1, True, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("explain {tmp}/absent {data}", "absent: no such file"),
        ("explain {model} {tmp}/absent", "absent"),
        ("explain {data}/nodes.csv {data}", "nodes.csv: not an axkit model file"),
        ("explain {found} {data}", "but an axkit explanations file"),
        ("explain {tmp}/cut {data}", "cut: the model file is truncated or damaged"),
        ("explain {model} {data} --nodes p1,p99", "unknown node 'p99'"),
        ("explain {model} {tmp}/renamed", "the data lack 'gene'; the model lacks 'genes'"),
        ("explain {model} {tmp}/real --domain boolean", "feature 'gene' of node 'p0' is 0.5"),
        ("explain {model} {tmp}/inf", "nodes.csv, line 2"),
        ("explain {model} {data} --margin -1", "margin must be"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(cli, tmp_path, command, message):
    (tmp_path / "cut").write_bytes(MODEL.read_bytes()[:900])
    nodes = (DATA / "nodes.csv").read_text()
    first = nodes[nodes.index("p0,") :][:12]
    changes = {
        "renamed": ("gene,", "genes,"),
        "real": (first, first[:-1] + "0.5"),
        "inf": (first, first[:-1] + "inf"),
    }
    for name, change in changes.items():
        shutil.copytree(DATA, tmp_path / name)
        (tmp_path / name / "nodes.csv").write_text(nodes.replace(*change))
    (tmp_path / "earlier").write_text("earlier output")
    places = {"tmp": tmp_path, "data": DATA, "model": MODEL, "found": SAMPLES / "explanations-present-v1.npz"}
    status, out, err = cli(*(word.format(**places) for word in command.split()), "-o", tmp_path / "earlier")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert (tmp_path / "earlier").read_text() == "earlier output"


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_help_loads_no_heavy_module():
    loaded = modules_after("from axkit.cli.app import main; main(['--help'])")
    assert not loaded & {"numpy", "scipy", "numba", "sklearn", "torch", "sympy"}


def test_the_main_job_needs_no_torch(tmp_path):
    assert "torch" not in modules_after(
        f"from axkit.cli.app import main; main(['demo', '-o', {str(tmp_path)!r}])"
    )
