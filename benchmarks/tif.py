"""TIF beside a flat GNN of equal width and a forest on counts: python benchmarks/tif.py [CASE ...]

Every figure is on test graphs, as the mean and standard deviation over runs. A run is one of ten folds of a
real set (the next fold validates), or one seed of a generated set, split 60:20:20. Settings for the real
sets were chosen on the validation fifth of their default split; "Untuned" is over all other graphs.
"""

import argparse
import sys
import time
from functools import cache
from typing import NamedTuple

import numpy as np
from common import data_path, print_table
from flat import fit_flat
from providers_common import spread
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

import axkit
from axkit.data.generators.communities import graph_cycle, graph_five, multiple_cycle
from axkit.neural.tif import metrics
from axkit.neural.tif.fitting import fit_tif

EXPLAINED = 60  # test graphs per run that the explanation metrics see
FLAT_EPOCHS = 2  # a flat epoch is cheaper, so the flat GNN gets this many for each of TIF's
SHARED = ("hidden", "layers", "batch_size", "dropout", "select")


class Case(NamedTuple):
    data: object  # a run's number -> its collection
    runs: int
    options: dict
    baselines: bool = True


@cache
def folds(name):
    return axkit.load_graph(data_path(name)).folds(10)


def real(name, **options):
    return Case(lambda run: folds(name)[run], 10, options)


def generated(make, per_class, **options):
    return Case(lambda run: make(per_class, seed=run + 1), 3, options)  # settings were chosen on seed 0


def ablation(case, **changes):
    return case._replace(options=case.options | changes, baselines=False)


COMMUNITIES = {"clusters": (16, 4), "encoder": "gcn", "hidden": 16, "layers": 1, "smoothing": 4}
SHORT = {"epochs": 6, "batch_size": 16}
CASES = {
    "MUTAG": real("tu/MUTAG", hidden=32, epochs=30),
    "PROTEINS": real("tu/PROTEINS", hidden=32, epochs=12, batch_size=64),
    "ENZYMES": real("tu/ENZYMES", hidden=32, epochs=40, batch_size=64),
    "GraphCycle": generated(graph_cycle, 700, **COMMUNITIES, **SHORT),
    "GraphFive": generated(graph_five, 400, **COMMUNITIES, **SHORT),
    "MultipleCycle": generated(multiple_cycle, 500, hidden=32, layers=3, **SHORT),
}
for name in ("MUTAG", "GraphFive"):
    CASES[f"{name}-linear-router"] = ablation(CASES[name], router="linear")
    CASES[f"{name}-no-perturbation"] = ablation(CASES[name], perturbation=0.0)
CASES["GraphFive-no-additions"] = ablation(CASES["GraphFive"], smoothing=0, sharpness_weight=0.0)
LARGE = {
    "DD": real("tu/DD.zip", clusters=(32, 8), hidden=32, epochs=20),
    "COLLAB": real("collab/COLLAB.zip", hidden=32, epochs=10),
}
TABLES = (
    ("TIF", "Untuned", "Macro F1", "Flat GIN", "Flat, degrees", "Counts", "CPU s"),
    ("Explanation accuracy", "Shuffled", "Uncoarsened", "Path consistency", "Path importance", "Leaves kept"),
    ("Kernel", "Kernel, shuffled", "Rand index", "Isomorphic"),
)


def counts(data):
    """Nodes, edges, five statistics of the degrees, and the edges that are in no triangle."""
    edges = (data.adjacency != 0).astype(float)
    degrees = np.diff(edges.indptr)
    lone = degrees - np.diff((edges @ edges * edges).indptr)
    rows = []
    for nodes in map(data.rows, range(len(data))):
        own = degrees[nodes]
        statistics = own.mean(), own.std(), own.min(), np.median(own), own.max()
        rows.append([len(own), own.sum() / 2, *statistics, lone[nodes].sum() / 2])
    return np.array(rows)


def with_degrees(data):
    """The same graphs, with the degree as a further feature and as the only one."""
    degrees = sparse.csr_array(np.diff(data.adjacency.indptr)[:, None] * 1.0)
    both = sparse.hstack([data.features, degrees], format="csr")
    return [data.replace(features=features, feature_names=None) for features in (both, degrees)]


def flat_accuracies(data, options, seed):
    """A flat GIN's accuracy on the validation graphs, and on the test graphs."""
    shared = {name: options[name] for name in SHARED if name in options}
    shared["layers"] = max(shared.get("layers", 2), 3)  # TIF has further layers below the root
    flat = fit_flat(data, seed=seed, epochs=FLAT_EPOCHS * options["epochs"], learning_rate=1e-2, **shared)
    return [
        100 * np.mean(flat.logits(data, part).argmax(axis=1) == data.labels[part]) for part in data.split[1:]
    ]


def baselines(data, options, seed):
    train, _, test = data.split
    table = counts(data)
    forest = RandomForestClassifier(min_samples_leaf=2, random_state=seed)
    forest.fit(table[train], data.labels[train])
    figures = {
        "Flat GIN": flat_accuracies(data, options, seed)[1],
        "Counts": 100 * forest.score(table[test], data.labels[test]),
    }
    if data.truth is not None:  # the features of a generated set are noise, which can drown the structure
        tried = [flat_accuracies(each, options, seed) for each in with_degrees(data)]
        figures["Flat, degrees"] = max(tried, key=lambda pair: pair[0])[1]
    return figures


def explanation_figures(model, data, test, options, seed):
    """Real sets are judged at the leaf by a GCN, and generated ones at level 1 against their truth."""
    figures = {"Path importance": 100 * metrics.path_importance(model, test)}
    test = test.subset(np.random.default_rng(seed).permutation(len(test))[:EXPLAINED])
    figures["Path consistency"] = 100 * metrics.path_consistency(model, test, noise=0.05, runs=5, seed=seed)
    smallest = axkit.explain(model, test, domain="present", minimum=True)
    assert all(each.lower_bound == each.size for each in smallest), "a set was not proved smallest"
    figures["Leaves kept"] = smallest.sizes.mean()
    shares = [path.shares(None if test.truth is None else 1) for path in model.paths(test)]
    control = metrics.shuffled(shares, seed=seed)
    if test.truth is not None:
        kernel, rand_index, isomorphic = 100 * np.array(metrics.consistency(test, shares))
        figures |= {"Kernel": kernel, "Rand index": rand_index, "Isomorphic": isomorphic}
        return figures | {"Kernel, shuffled": 100 * metrics.consistency(test, control).kernel}
    steps = {"epochs": options["epochs"], "batch_size": 64, "learning_rate": 1e-2, "select": "loss"}
    judge = fit_flat(data, seed=seed, encoder="gcn", pooling="mean", hidden=32, **steps)
    whole = [np.eye(size) for size in test.sizes]
    for name, each in (("Explanation accuracy", shares), ("Shuffled", control), ("Uncoarsened", whole)):
        figures[name] = 100 * metrics.explanation_accuracy(judge, test, each)
    return figures


def run(name, case, number):
    data = case.data(number)
    test = data.subset(data.split.test)
    start = time.process_time()
    model = fit_tif(data, seed=number, **case.options)
    figures = {"CPU s": time.process_time() - start}
    predictions = model.predict(test)
    figures["TIF"] = 100 * np.mean(predictions == test.labels)
    figures["Macro F1"] = 100 * f1_score(test.labels, predictions, average="macro")
    if data.truth is None:
        untuned = ~np.isin(data.split.test, data.replace(split=None).split.validation)
        figures["Untuned"] = 100.0 * (predictions == test.labels)[untuned]
    figures |= baselines(data, case.options, number) if case.baselines else {}
    figures |= explanation_figures(model, data, test, case.options, number)
    print(name, number, f"{figures['TIF']:.1f}", file=sys.stderr)
    return figures


def cell(runs, column):
    values = [figures[column] for figures in runs if column in figures]
    if not values:
        return ""
    return f"{np.mean(np.hstack(values)):.1f}" if column in ("Untuned", "CPU s") else spread(values)


if __name__ == "__main__":
    known = CASES | LARGE
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(known)}; by default all but the last two")
    parser.add_argument("--runs", type=int, default=10, help="at most this many folds or seeds")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(known):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    results = {
        name: [run(name, known[name], number) for number in range(min(known[name].runs, arguments.runs))]
        for name in arguments.cases or CASES
    }
    for columns in TABLES:
        rows = [[name, *(cell(runs, column) for column in columns)] for name, runs in results.items()]
        print_table(["Case", *columns], [row for row in rows if any(row[1:])])
