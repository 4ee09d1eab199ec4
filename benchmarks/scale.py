"""Large graphs: a million nodes, heavy tails, a star, public data sets, and two threads against one.

    python benchmarks/scale.py [million] [public] [star] [threads] [photo]

A part's rows by pair and by feature come from one run.
Each row runs in a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numba
import numpy as np
from common import data_path, load, peak_megabytes, print_table, timed
from scipy import sparse

import axkit

FEATURES, SET, CLASSES, DEGREE = 1000, 20, 10, 10


def random_features(random, n_nodes):
    """Exactly SET distinct features a node: sorted draws, spread apart by their rank."""
    columns = random.integers(FEATURES - SET + 1, size=(n_nodes, SET), dtype=np.int32)
    columns.sort(axis=1)
    columns += np.arange(SET, dtype=np.int32)
    ends = np.arange(n_nodes + 1, dtype=np.int32) * SET
    return sparse.csr_array((np.ones(columns.size, bool), columns.ravel(), ends), shape=(n_nodes, FEATURES))


def synthetic(shape, n_nodes):
    """A graph and an SGC with standard normal weights. Heavy tails: Chung-Lu, degree exponent 2.5."""
    random = np.random.default_rng(0)
    if shape == "star":
        ends = np.zeros(n_nodes - 1, int), np.arange(1, n_nodes)
    else:
        chance = np.arange(10.0, n_nodes + 10) ** (-2 / 3 if shape == "heavy-tailed" else 0)
        ends = random.permutation(n_nodes)[
            random.choice(n_nodes, (2, n_nodes * DEGREE // 2), p=chance / chance.sum())
        ]
    edges = sparse.csr_array((np.ones(len(ends[0]), bool), tuple(ends)), shape=(n_nodes, n_nodes))
    graph = axkit.Graph(edges + edges.T, random_features(random, n_nodes))
    return axkit.SGC(random.normal(size=(FEATURES, CLASSES))), graph


def warm_up():
    model, graph = synthetic("uniform", 100)
    for by in ("pair", "feature"):
        assert all(axkit.verify_all(model, graph, axkit.explain(model, graph, by=by)))


def explain_and_verify(by, name, n_nodes=None, nodes=None):
    warm_up()
    if n_nodes:
        model, graph = synthetic(name, n_nodes)
    else:
        graph = load(name)
        model = axkit.SGC.fit(graph, binarize=name == "Coauthor-CS")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "explanations"
        found, explaining = timed(lambda: axkit.explain(model, graph, nodes, by=by, output=path))
        proved, verifying = timed(
            lambda: sum(each.minimal is True for each in axkit.verify_all(model, graph, found))
        )
        return (
            name,
            by,
            f"{len(found):,} of {graph.n_nodes:,}",
            f"{np.median(found.sizes):,.0f}",
            f"{explaining:.2f} s",
            f"{verifying:.2f} s",
            f"{proved:,}",
            f"{path.stat().st_size / 1e6:,.1f} MB",
            f"{peak_megabytes():,.0f} MB",
        )


def alone(arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(explain_and_verify, *arguments).result()


def threads():
    warm_up()
    model, graph = synthetic("uniform", 100_000)
    seconds = {1: [], 2: []}
    for _ in range(5):
        for count, times in seconds.items():
            numba.set_num_threads(count)
            times.append(timed(lambda: axkit.explain(model.replace(), graph))[1])
    one, two = map(min, seconds.values())
    print(
        f"100,000 nodes, best of five: one thread {one:.2f} s, two {two:.2f} s, {one / two:.2f} times as fast"
    )


ROWS = {
    "million": [
        ("pair", "uniform", 1_000_000),
        ("feature", "uniform", 1_000_000),
        ("feature", "heavy-tailed", 1_000_000),
    ],
    "photo": [("pair", "Amazon Photo"), ("feature", "Amazon Photo")],
    "public": [(by, name) for name in ("PubMed", "Coauthor-CS", "Twitch DE") for by in ("pair", "feature")],
    "star": [("pair", "star", 50_000, range(8)), ("feature", "star", 5_000), ("feature", "star", 50_000)],
}

if __name__ == "__main__":
    header = [
        "Graph",
        "By",
        "Nodes",
        "Median size",
        "Explain and write",
        "Verify",
        "Proved minimal",
        "File",
        "Peak memory",
    ]
    for part in sys.argv[1:] or ["million", "star", "threads", "photo", "public"]:
        if part in ("photo", "public"):
            data_path("PubMed")
        if part in ROWS:
            print_table(header, map(alone, ROWS[part]))
        else:
            {"threads": threads}[part]()
