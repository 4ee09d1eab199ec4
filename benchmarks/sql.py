"""Exported rules on a bank's own two tables, against `axkit apply`: python benchmarks/sql.py

The rules come from the default model on one bank, and run on that bank and on another. PostgreSQL must be
installed. Times include loading the CSV files.
"""

import csv
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import print_table, timed

sys.path.append(str(Path(__file__).parents[1]))
from rules.bank import write_bank
from tests.support.databases import LOADERS, postgres


def rows_printed(*arguments):
    text = subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout
    return list(map(tuple, csv.reader(text.splitlines()[1:])))


def axkit(*arguments):
    subprocess.run([Path(sys.executable).with_name("axkit"), *arguments], check=True, capture_output=True)


def results(folder):
    banks = [write_bank(folder / str(seed), seed) for seed in (0, 1)]
    axkit("train", banks[0], "-o", folder / "model.npz")
    axkit("rules", folder / "model.npz", banks[0], "-o", folder / "rules.dnf")
    for suffix in ("sql", "py"):
        axkit("export", folder / "rules.dnf", "-o", folder / f"rules.{suffix}")
    query, expected = (folder / "rules.sql").read_text(), []
    for bank in banks:
        axkit("apply", folder / "rules.dnf", bank, "-o", bank / "classes.csv")
        expected.append(sorted(map(tuple, csv.reader((bank / "classes.csv").read_text().splitlines()[1:]))))
    postgres()
    ways = {
        name: lambda bank, run=run: run(query, [bank / "accounts.csv", bank / "transfers.csv"])
        for name, run in LOADERS.items()
    }
    for name, run in (ways | {"Python": partial(rows_printed, "-SE", folder / "rules.py")}).items():
        runs = [timed(partial(run, bank)) for bank in banks]
        equal = (
            f"{sum(a == b for a, b in zip(sorted(rows), own, strict=True)):,} of {len(own):,}"
            for (rows, _), own in zip(runs, expected, strict=True)
        )
        yield name, *equal, f"{min(seconds for _, seconds in runs):.1f}"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table(
            ["Engine and loading", "Equal, same bank", "Equal, new bank", "Seconds"], results(Path(scratch))
        )
