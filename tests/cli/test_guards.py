"""Outputs are checked before the work: they cost no input, and can be written."""

from pathlib import Path

import pytest

from axkit.data.loading import would_spoil

OGB = "raw/num-node-list.csv.gz raw/edge.csv.gz split/scaffold/test.csv.gz mapping/mol.csv.gz"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(names):
    files = [Path("set", name) for name in names.split()]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    return files


@pytest.mark.parametrize(
    ("names", "harmful", "harmless"),
    [
        ("nodes.csv edges.csv", "features.json Edges.tsv nodes.parquet", "model.npz classes.csv"),
        ("raw/nodes.csv raw/edges.csv", "model.npz raw/features.csv", "raw/model.npz classes.csv"),
        ("graph.npz", "model.npz nodes.csv my_target.csv", "classes.csv"),
        ("cora.content cora.cites", "other.content nodes.csv", "model.npz"),
        ("ind.c.graph ind.c.allx ind.c.test.index", "ind.d.graph", "model.npz"),
        ("t_target.csv t_edges.csv t_features.json", "u_target.csv", "model.npz"),
        ("T_A.txt T_graph_indicator.txt README.txt", "T_node_labels.txt plan_a.txt", "notes.txt model.npz"),
        (OGB, "model.npz raw/graph-label.csv.gz", "classes.csv"),
        ("set.txt", "model.npz", "classes.csv"),
    ],
)
def test_every_layout_is_protected(names, harmful, harmless):
    for number, file in enumerate(touch(names)):
        Path(f"soft{number}").symlink_to(file)
        Path(f"hard{number}").hardlink_to(file)
        assert all(would_spoil(Path(name), "set#1") for name in (file, f"soft{number}", f"hard{number}"))
    assert all(would_spoil(Path("set", name), "set") for name in harmful.split())
    assert not any(would_spoil(Path("set", name), "set") for name in [*harmless.split(), "../model.npz"])


def test_companions_of_a_named_file_and_linked_inputs_are_protected(cli):
    content, cites = touch("cora.content cora.cites")
    cites.rename("real")
    cites.symlink_to("../real")
    for output in (cites, "real"):
        status, _, err = cli("train", content, "-o", output)
        assert (status, "an input of this command" in err, cites.read_text()) == (2, True, "mine")


@pytest.mark.parametrize(
    ("output", "told"), [("set", "regular file"), ("x" * 250, "too long"), ("dangling", "no such file")]
)
def test_an_unwritable_output_is_found_before_any_input_is_read(cli, output, told):
    touch("nodes.csv")
    Path("dangling").symlink_to("absent/model.npz")
    status, _, err = cli("train", "set", "-o", output)
    assert (status, err.startswith(f"axkit: {output}: "), told in err) == (2, True, True)


def test_two_outputs_need_two_files(cli):
    Path("link.png").symlink_to("out.png")
    assert "name one file" in cli("train", "set", "--scar", "-o", "out.png", "--diagram", "link.png")[2]
    assert [file.name for file in Path().iterdir()] == ["link.png"]


@pytest.mark.parametrize("name", ["data/nodes.csv", "model.npz"])
def test_the_demo_replaces_nothing_of_the_users(cli, name):
    (file,) = touch(name)
    assert (cli("demo", "-o", "set")[0], file.read_text()) == (2, "mine")
