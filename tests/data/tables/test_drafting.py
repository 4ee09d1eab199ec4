import tomllib

import numpy as np
import pandas
import pytest

from axkit import InputError, load_graph
from axkit.cli.init_command import init

COUNT = 60


def drafted(folder):
    init(folder)
    return tomllib.loads((folder / "axkit.toml").read_text())


def test_numbered_ids_among_other_small_numbers(tmp_path, capsys):
    random, ids = np.random.default_rng(0), np.arange(COUNT)
    people = {
        "customerNo": random.permutation(ids),
        "churned": random.choice(["yes", "no"], COUNT),
        "full name": [f"Person {n}" for n in ids],
        "zip": random.choice([10115, 80331], COUNT),
        "spent": random.random(COUNT) * 100,
        "joined": [f"{1 + n % 28}.03.2021" for n in ids],
        "tariff": random.choice(["s", "m", "l"], COUNT),
    }
    calls = {
        "row": np.arange(200),
        "minutes": random.integers(1, 50, 200),
        "callee": [*random.choice(ids, 199), 999],
        "caller": random.choice(ids, 200),
    }
    pandas.DataFrame(people).to_csv(tmp_path / "z people.csv", sep=";", decimal=",")
    (tmp_path / "calls.csv").write_text("Calls, 2024\n\n" + pandas.DataFrame(calls).to_csv(index=False))
    nodes, edges = drafted(tmp_path).values()
    assert nodes == {
        "file": "z people.csv",
        "id": "customerNo",
        "label": "churned",
        "ignore": ["", "full name"],
        "categories": ["zip"],
    }
    assert edges == {
        "file": "calls.csv",
        "source": "caller",
        "target": "callee",
        "weight": "minutes",
        "directed": True,
        "repeats": "sum",
        "unknown": "skip",
    }
    assert "date from 2021-03-01 to 2021-03-28" in capsys.readouterr().out
    with pytest.warns(match="skipped 1 edge"):
        assert [column.name for column in load_graph(tmp_path).encoding.columns] == list(people)[3:]


def test_peers_in_parquet_with_odd_names(tmp_path):
    random, genes = np.random.default_rng(0), [f"G{n}" for n in range(COUNT)]
    table = {'the "gene"\\': genes, "mass": random.random(COUNT), "family": random.choice(list("abc"), COUNT)}
    pandas.DataFrame(table).to_parquet(tmp_path / "genes.parquet")
    pairs = {
        "gene_a": random.choice(genes, 99),
        "gene_b": random.choice(genes, 99),
        "year": range(1900, 1999),
    }
    pandas.DataFrame(pairs).to_csv(tmp_path / "binds.tsv", sep="\t", index=False)
    nodes, edges = drafted(tmp_path).values()
    assert (nodes["id"], nodes["label"]) == ('the "gene"\\', "family")
    assert edges == {"file": "binds.tsv", "source": "gene_a", "target": "gene_b", "directed": False}
    assert load_graph(tmp_path).feature_names == ("mass",)
    with pytest.raises(InputError, match="the file exists"):
        init(tmp_path)


def test_tables_that_make_no_graph(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    with pytest.raises(InputError, match=r"the tables here are 'a\.csv'"):
        init(tmp_path)
    assert not (tmp_path / "axkit.toml").exists()
