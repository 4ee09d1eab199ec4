"""The default model and domain on tables with planted rules: python benchmarks/tables.py [FOLDER...].

Without folders it writes three schemas with three seeds each. Every folder is described by ``axkit init``.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table

import axkit
from axkit.models.performance import by_class

COUNT, RESAMPLES = 4000, 100


def links(random, count):
    pairs = random.integers(0, COUNT, (count, 2))
    return pairs[pairs[:, 0] != pairs[:, 1]].T


def mean(at, values, weights):
    return np.bincount(at, values * weights, COUNT) / np.bincount(at, weights, COUNT).clip(1e-9)


def gaps(random, values):
    return np.where(random.random(COUNT) < 0.07, np.nan, values)


def bank(random):
    """Prepaid, and over a quarter of the incoming money is from CY: 3% of the accounts."""
    nodes = {
        "age": gaps(random, random.integers(18, 85, COUNT)),
        "balance": random.lognormal(8, 1.2, COUNT).round(2),
        "country": random.choice(["US", "DE", "GB", "NA", "CY"], COUNT, p=[0.4, 0.3, 0.15, 0.05, 0.1]),
        "plan": random.choice(["basic", "plus", "prepaid"], COUNT, p=[0.5, 0.25, 0.25]),
        "opened": np.datetime64("2018-01-01") + random.integers(0, 2500, COUNT),
    }
    source, target = links(random, 10_000)
    amount = random.lognormal(5, 1.2, len(source)).round(2)
    label = (nodes["plan"] == "prepaid") & (mean(target, nodes["country"][source] == "CY", amount) > 0.25)
    return nodes, label, {"from_account": source, "to_account": target, "amount": amount}


def suppliers(random):
    """A thin margin or late-paying customers, as one sum of the two, and 1% of the labels wrong."""
    nodes = {
        "margin": random.normal(0.1, 0.04, COUNT).round(4),
        "days_late": random.exponential(12, COUNT).round(),
        "staff": gaps(random, random.lognormal(4, 1, COUNT).round()),
        "sector": random.choice([f"sector {number}" for number in range(30)], COUNT),
    }
    source, target = links(random, 16_000)
    amount = random.lognormal(9, 1, len(source)).round()
    label = mean(source, nodes["days_late"][target], amount) - 200 * nodes["margin"] > 7
    return (
        nodes,
        label ^ (random.random(COUNT) < 0.01),
        {"sender": source, "receiver": target, "amount": amount},
    )


def clinic(random):
    """Over 65, and over half of the contacts smoke. No linear model can say that exactly."""
    nodes = {
        "age": random.integers(1, 95, COUNT),
        "smoker": random.choice(["yes", "no"], COUNT, p=[0.4, 0.6]),
        "ward": random.choice(list("ABCDEF"), COUNT),
        "pulse": gaps(random, random.normal(72, 9, COUNT).round()),
    }
    source, target = links(random, 8000)
    ends, others = np.append(source, target), np.append(target, source)
    label = (nodes["age"] > 65) & (mean(ends, nodes["smoker"][others] == "yes", np.ones(len(ends))) > 0.5)
    return nodes, label, {"person_a": source, "person_b": target}


def written(schema, seed, folder):
    nodes, label, edges = schema(np.random.default_rng(seed))
    ids = np.array([f"N{number}" for number in range(COUNT)])
    folder.mkdir()
    pd.DataFrame({"key": ids, **nodes, "is_flagged": label * 1}).to_csv(folder / "things.csv", index=False)
    edges |= {name: ids[edges[name]] for name in list(edges)[:2]}
    pd.DataFrame(edges).to_csv(folder / "links.csv", index=False)
    return folder


def flips(model, graph, explanations, random):
    """How often a target changes its class when all its free cells take those of random training rows."""
    rows, owners, count = graph.features.toarray(), model.encoding.column_of, 0
    for each in explanations:
        field = np.unique(np.concatenate(each.setting.nodes_by_distance(each.target)))
        fixed = np.zeros((graph.n_nodes, owners[-1] + 1), bool)
        fixed[tuple(each.pairs.T)] = True
        edges = graph.adjacency[field][:, field]
        for _ in range(RESAMPLES):
            donors = random.choice(graph.split.train, (len(field), owners[-1] + 1))[:, owners]
            drawn = np.where(fixed[field][:, owners], rows[field], rows[donors, np.arange(len(owners))])
            logits = model.network.forward(edges, drawn)[np.searchsorted(field, each.target)]
            count += logits.argmax() != each.prediction
    return count


def found(model, graph):
    test = graph.split.test
    row = by_class(graph.labels[test], model.predict(graph)[test], graph.class_names)[1]
    return f"{row['recall']:.0%} / {row['precision'] or 0:.0%}"


def measured(folder):
    if not (folder / "axkit.toml").exists():
        subprocess.run([sys.executable, "-m", "axkit", "init", folder], check=True, capture_output=True)
    model = axkit.train(graph := axkit.load_graph(folder))
    flagged, start = np.flatnonzero(model.predict(graph) == 1), time.process_time()
    explanations = axkit.explain(model, graph, flagged)
    each = (time.process_time() - start) / len(flagged)
    tested = [explanations[target] for target in np.intersect1d(flagged, graph.split.test)[:20]]
    return (
        folder.name,
        found(model, graph),
        found(axkit.train(graph, "sgc"), graph),
        f"{np.median(explanations.sizes):g}",
        f"{1000 * each:.1f}",
        f"{flips(model, graph, tested, np.random.default_rng(0))} of {len(tested) * RESAMPLES:,}",
    )


def main(*given):
    with tempfile.TemporaryDirectory() as root:
        made = (
            written(schema, seed, Path(root, f"{schema.__name__}-{seed}"))
            for schema in (bank, suppliers, clinic)
            for seed in (1, 2, 3)
        )
        header = (
            "Table",
            "linear: recall / precision",
            "sgc",
            "Median size",
            "ms each",
            "Resamplings that flip",
        )
        print_table(header, map(measured, map(Path, given) if given else made))


if __name__ == "__main__":
    main(*sys.argv[1:])
