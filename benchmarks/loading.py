"""Time and memory to load CSV folders: python benchmarks/loading.py [ACCOUNTS]

"Bank" has accounts with numbers, categories, dates and gaps, and ten transfers for each, of which two in five
repeat a pair. "Sparse" has a tenth as many nodes, each with 5 weighted edges and 20 rows of features.csv, out
of 10,000 features. Each folder is loaded in a process of its own.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import peak_megabytes, print_table

import axkit

EDGES, VALUES, FEATURES = 5, 20, 10_000
DESCRIPTION = """
[nodes]
file = "accounts.csv"
id = "account_id"
label = "is_fraud"

[edges]
file = "transfers.csv"
source = "from_account"
target = "to_account"
weight = "amount"
directed = true
repeats = "sum"
"""


def write_bank(folder, count):
    import pyarrow as pa
    from pyarrow import csv

    rng, transfers = np.random.default_rng(0), 10 * count
    ids = pa.array([f"A{number:07d}" for number in range(count)])
    accounts = {
        "account_id": ids,
        "age": pa.array(rng.integers(18, 85, count), mask=rng.random(count) < 0.05),
        "balance": (rng.lognormal(8, 1.2, count) - 1500).round(2),
        "credit_score": pa.array(rng.normal(680, 60, count).round(), mask=rng.random(count) < 0.1),
        "country": rng.choice(["US", "DE", "GB", "FR", "NA", "CY"], count),
        "plan": rng.choice(["basic", "plus", "prepaid"], count),
        "opened": np.datetime64("2018-01-01") + rng.integers(0, 2500, count),
        "is_fraud": (rng.random(count) < 0.03).astype(int),
    }
    pairs = rng.integers(0, count, (6 * count, 2))
    sources, targets = rng.permutation(np.r_[pairs, rng.choice(pairs, transfers - len(pairs))]).T
    payments = {
        "txn_id": np.arange(transfers),
        "from_account": ids.take(sources),
        "to_account": ids.take(targets),
        "amount": rng.lognormal(5, 1.2, transfers).round(2),
        "channel": pa.array(["wire", "card", "app"]).take(rng.integers(0, 3, transfers)),
    }
    for name, columns in (("accounts.csv", accounts), ("transfers.csv", payments)):
        csv.write_csv(pa.table(columns), str(folder / name), csv.WriteOptions(quoting_style="none"))
    (folder / "axkit.toml").write_text(DESCRIPTION)


def write_sparse(folder, n_nodes):
    rng = np.random.default_rng(0)
    endings = np.array([f",word{word},0.{1 + word % 999}\n" for word in range(FEATURES)], object)
    with (
        (folder / "nodes.csv").open("w") as nodes,
        (folder / "edges.csv").open("w") as edges,
        (folder / "features.csv").open("w") as features,
    ):
        nodes.write("id,label\n")
        edges.write("source,target,weight\n")
        features.write("node,feature,value\n")
        for node in range(n_nodes):
            nodes.write(f"user{node},class{node % 7}\n")
            others = ((node + 1 + rng.choice(n_nodes // 2 - 1, EDGES, replace=False)) % n_nodes).tolist()
            edges.write("".join(f"user{node},user{o},{1 + (node + o) % 9}.5\n" for o in others))
            features.write(f"user{node}".join(["", *endings[rng.choice(FEATURES, VALUES, replace=False)]]))


def loaded(folder):
    start = time.process_time()
    graph = axkit.load_graph(folder)
    seconds, peak = time.process_time() - start, peak_megabytes()
    size = sum(file.stat().st_size for file in folder.iterdir())
    counts = (graph.n_nodes, graph.n_edges, graph.features.nnz, size // 10**6)
    return [*(f"{count:,}" for count in counts), f"{seconds:.1f}", f"{peak:,.0f}"]


def measured(name, write, count):
    with TemporaryDirectory() as temporary, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        write(folder := Path(temporary), count)
        return [name, *pool.submit(loaded, folder).result()]


def main(count=1_000_000):
    cases = ("Bank", write_bank, count), ("Sparse", write_sparse, count // 10)
    header = ["Folder", "Nodes", "Edges", "Feature values", "Files, MB", "CPU seconds", "Peak MB"]
    print_table(header, (measured(*case) for case in cases))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
