"""axcheck on a certificate for every node and on false ones, and z3 on exported claims.

python benchmarks/certificates.py
"""

import tempfile
from pathlib import Path

import numpy as np
import z3
from common import load, print_table
from minimum import NAMES, cpu_timed

import axkit
from axcheck.cli import judge_all, read

FALSE = Path(__file__).parents[1] / "tests" / "axcheck" / "false"


def accepted(path):
    """For each claim of a file, whether axcheck accepts it."""
    return [not result["rejected"] for result in judge_all(read(path))]


def z3_agreement(model, graph, path):
    """50 smallest explanations, and the same with one pair dropped: as narrowly false as a claim can be."""
    random = np.random.default_rng(0)
    found = axkit.explain(model, graph, minimum=True)
    nodes = random.choice(np.flatnonzero(found.sizes > 0), 50, replace=False).tolist()
    agreed = []
    for dropped, expected in ((0, "unsat"), (1, "sat")):
        claims = {node: random.permutation(found[node].pairs)[dropped:] for node in nodes}
        axkit.certify(model, graph, explanations=claims).save(path)
        context = z3.Context()
        agreed.append(z3.Z3_eval_smtlib2_string(context.ref(), path.read_text()).split().count(expected))
    return f"{agreed[0]} of 50 true, {agreed[1]} of 50 false"


def row(name, folder):
    graph, path = load(name), folder / "all.json"
    model = axkit.SGC.fit(graph, hops=2)
    axkit.certify(model, graph, range(50))  # compile
    certificate, searching = cpu_timed(lambda: axkit.certify(model, graph))
    _, writing = cpu_timed(lambda: certificate.save(path))
    results, checking = cpu_timed(lambda: accepted(path))
    steps = np.array([len(claim["proof"]) for claim in read(path)["claims"]])
    return (
        name,
        f"{sum(results):,} of {len(results):,}",
        f"{np.sum(certificate.sizes == certificate.lower_bounds):,}",
        f"{np.sum(steps > 1)}, the largest with {steps.max()} steps",
        f"{path.stat().st_size / 1e6:.1f}",
        f"{searching + writing:.1f}",
        f"{checking:.1f}",
        z3_agreement(model, graph, folder / "claims.smt2"),
    )


if __name__ == "__main__":
    header = [
        "",
        "accepted",
        "smallest",
        "with branches",
        "MB",
        "certify CPU s",
        "axcheck CPU s",
        "z3 agrees",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, (row(name, Path(scratch)) for name in NAMES))
    rejected = [not any(accepted(path)) for path in FALSE.glob("*.json")]
    print(f"axcheck rejects {sum(rejected)} of {len(rejected)} false certificates.")
