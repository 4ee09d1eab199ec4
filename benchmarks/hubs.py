"""Rules and the report around hubs, in CPU seconds: on stars, a heavy-tailed graph and Amazon Photo.

    python benchmarks/hubs.py [star] [heavy-tailed] [photo]

Linear cost grows tenfold from a graph to one ten times its size, and quadratic cost a hundredfold.
"""

import sys
import tempfile
import time
from pathlib import Path

from common import load, peak_megabytes, print_table
from scale import synthetic

import axkit

SIZES = (1_000, 10_000, 50_000)


def counting(place):
    """A task that applies one rule with a count."""
    text = f'axkit rules 1\nkind: grounded\nclasses: "yes", "no"\n\nR1 "yes" if count("7" {place}) >= 3'
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "rules.dnf").write_text(text)
        rules = axkit.load_rules(path)
    return lambda model, graph: rules.predict(graph)


def fitting(kind):
    return lambda model, graph: str(axkit.extract_rules(model, graph, kind))


TASKS = {
    "`axsgc` rules, fitted and scored": fitting("axsgc"),
    "The same, and applied to every node": lambda model, graph: axkit.extract_rules(
        model, graph, "axsgc"
    ).predict(graph, model),
    "Default rules, fitted and scored": fitting("grounded"),
    "A scorecard, fitted and scored": fitting("scorecard"),
    "A count within 2 hops": counting("within 2 hops"),
    "A count within 3 hops": counting("within 3 hops"),
    "A count at hop 3": counting("at hop 3"),
    "The report": axkit.make_report,
}


def cpu_seconds(task, model, graph):
    fresh, start = model.replace(), time.process_time()
    task(fresh, graph)
    return time.process_time() - start


def cases(part):
    if part != "photo":
        return {f"{part}, {size:,} nodes": synthetic(part, size) for size in SIZES}
    graph = load("Amazon Photo")
    return {"Amazon Photo": (axkit.SGC.fit(graph), graph)}


if __name__ == "__main__":
    for task in TASKS.values():  # loads the libraries and kernels
        task(*synthetic("star", 100))
    for part in sys.argv[1:] or ["star", "heavy-tailed", "photo"]:
        inputs = cases(part)
        rows = (
            [name, *(f"{cpu_seconds(task, *each):.3g} s" for each in inputs.values())]
            for name, task in TASKS.items()
        )
        print_table(["Task", *inputs], rows)
    print(f"Peak memory: {peak_megabytes():,.0f} MB")
