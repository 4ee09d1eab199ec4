"""AXSGC rules: both held-out fidelities, and the best of three times of ``axkit rules`` as a process."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import data_path, load, print_table, timed

import axkit
from axkit.rules.scoring.results import percent


def rows(name, folder):
    graph = load(name)
    model = axkit.SGC.fit(graph)
    model.save(folder / "model.npz")
    for domain in ("present", "boolean"):
        rules = axkit.extract_rules(model, graph, "axsgc", domain=domain)
        score = rules.held_out
        arguments = [
            "rules",
            folder / "model.npz",
            data_path(name),
            "--kind",
            "axsgc",
            "--domain",
            domain,
            "-o",
            folder / "rules.dnf",
        ]
        command = [sys.executable, "-m", "axkit", *arguments]
        _, seconds = timed(
            lambda command=command: subprocess.run(command, check=True, capture_output=True), 3
        )
        shares = map(percent, (score.fidelity, score.raw_fidelity, score.majority, score.model_accuracy))
        yield (
            name,
            domain,
            len(rules),
            f"{rules.size} / {rules.as_ordered().size}",
            *shares,
            f"{seconds:.1f} s",
        )


if __name__ == "__main__":
    header = ["Data", "Domain", "Rules", "Conditions: DNF / ordered", "On AXp predicates", "On raw data"]
    with TemporaryDirectory() as folder:
        print_table(
            [*header, "Majority class", "Model's accuracy", "Whole process"],
            (row for name in ("Cora", "CiteSeer") for row in rows(name, Path(folder))),
        )
