"""Time and memory to load a CSV folder: python benchmarks/loading.py [NODES]

Each node has 5 weighted edges and 20 rows of features.csv, out of 10,000 features. No row is repeated.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import peak_megabytes, print_table

import axkit

EDGES, VALUES, FEATURES = 5, 20, 10_000


def write_folder(folder, n_nodes):
    """Written a little at a time, so that the peak of memory is the reader's."""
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


def main(n_nodes=100_000):
    with TemporaryDirectory() as temporary:
        write_folder(folder := Path(temporary), n_nodes)
        size = sum(file.stat().st_size for file in folder.iterdir())
        load_graph = axkit.load_graph  # imported before the clock starts
        start = time.process_time()
        graph = load_graph(folder)
        seconds = time.process_time() - start
    counts = (graph.n_nodes, graph.n_edges, graph.features.nnz, size // 10**6)
    print_table(
        ["Nodes", "Edges", "Feature values", "Files, MB", "CPU seconds", "Peak MB"],
        [[*(f"{count:,}" for count in counts), f"{seconds:.1f}", f"{peak_megabytes():,.0f}"]],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
