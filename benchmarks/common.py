"""What the benchmarks share: the data sets, timing and tables."""

import os
import re
import sys
import time
from pathlib import Path

import axkit

DATA_SETS = {
    "Cora": "planetoid/Cora",
    "CiteSeer": "planetoid/CiteSeer",
    "PubMed": "planetoid/PubMed",
    "Cora-ML": "citation_full/cora_ml",
    "Coauthor-CS": "coauthor/CS",
    "Amazon Photo": "amazon/Photo",
    "Twitch DE": "twitch/DE",
    "Twitch ENGB": "twitch/ENGB",
}


def data_path(name):
    """Where a data set lies, by its name above or its folder. Without AXKIT_DATA the benchmark is skipped."""
    if "AXKIT_DATA" not in os.environ:
        print("Skipped: AXKIT_DATA is not set.", file=sys.stderr)
        sys.exit(0)
    return Path(os.environ["AXKIT_DATA"]) / DATA_SETS.get(name, name)


def load(name):
    return axkit.load_graph(data_path(name))


def timed(function, repeats=1):
    """The function's result, and its best time in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def peak_megabytes():
    """The most memory this process has held (Linux). `getrusage` would count its parent's too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
