"""Made-up tables of a bank: ``python -m rules.bank FOLDER``.

An account is fraud if it is prepaid and over a quarter of its incoming money comes from country CY.
"""

import sys
from pathlib import Path

import numpy as np
import pandas

ACCOUNTS = 4_000
DESCRIPTION = """[nodes]
file = "accounts.csv"
id = "account_id"
label = "status"

[edges]
file = "transfers.csv"
source = "from_account"
target = "to_account"
weight = "amount"
directed = true
repeats = "sum"
"""


def write_bank(folder, seed=0):
    random, ids = np.random.default_rng(seed), np.array([f"A{number:05d}" for number in range(ACCOUNTS)])
    country = random.choice(
        ["US", "DE", "GB", "FR", "NA", "CY"], ACCOUNTS, p=[0.38, 0.2, 0.15, 0.12, 0.05, 0.1]
    )
    plan = random.choice(["basic", "plus", "prepaid"], ACCOUNTS, p=[0.5, 0.25, 0.25])
    pairs = random.integers(ACCOUNTS, size=(10_000, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    source, target = pairs.repeat(random.geometric(0.6, len(pairs)), axis=0).T
    amount = random.lognormal(5, 1.2, len(source)).round(2)
    from_cy, total = (np.bincount(target, amount * share, ACCOUNTS) for share in (country[source] == "CY", 1))
    accounts = {
        "account_id": ids,
        "age": np.where(random.random(ACCOUNTS) < 0.05, np.nan, random.integers(18, 85, ACCOUNTS)),
        "balance": (random.lognormal(8, 1.2, ACCOUNTS) - 1500).round(2),
        "country": country,
        "plan": plan,
        "opened": np.datetime64("2018-01-01") + random.integers(2500, size=ACCOUNTS),
        "status": np.where((plan == "prepaid") & (from_cy > total / 4), "fraud", "ok"),
    }
    transfers = {"from_account": ids[source], "to_account": ids[target], "amount": amount}
    folder.mkdir(parents=True, exist_ok=True)
    for name, columns in (("accounts.csv", accounts), ("transfers.csv", transfers)):
        pandas.DataFrame(columns).to_csv(folder / name, index=False)
    (folder / "axkit.toml").write_text(DESCRIPTION)
    return folder


if __name__ == "__main__":
    write_bank(Path(sys.argv[1]))
