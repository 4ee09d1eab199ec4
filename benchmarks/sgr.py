"""SGR beside a plain encoder of the same size: python benchmarks/sgr.py [CASE ...] [--seeds N] [--full]

Every figure is on test graphs, as the mean and standard deviation over seeds. A seed sets both the generated
graphs and the training. Without --full, the generated sets have fewer validation and test graphs.
"""

import argparse
import sys
import time
from functools import partial

import numpy as np
from common import load, print_table
from flat import fit_flat
from providers_common import spread
from sklearn.metrics import roc_auc_score

import axkit
from axkit.data.generators.motifs import MOTIF_SIZE, cycle_tree, spurious_motif
from axkit.neural.sgr.fitting import fit_sgr

FIRST_SEED = 100  # settings were chosen on graphs from lower seeds
VALIDATION, TEST = 600, 1200
VERIFIED = 150  # test graphs per seed whose rationale is verified
MOTIFS = {"epochs": 8, "hidden": 32, "layers": 4, "cap_degree": True, "learning_rate": 0.01}
MOLECULES = MOTIFS | {"epochs": 12, "batch_size": 64, "select": "auc"}


def motifs(seed, full, bias=0.9, **options):
    return spurious_motif(bias, counts=None if full else (3000, VALIDATION, TEST), seed=seed, **options)


def cycles(seed, full):
    return cycle_tree(seed=seed) if full else cycle_tree(counts=(4000, VALIDATION, TEST), seed=seed)


def molecules(name):
    return lambda seed, full: load(f"ogb/ogbg_mol{name}")


# The data, the options of both models, and SGR's own options. An ablation has no baseline of its own.
CASES = {
    "b0.9": (motifs, MOTIFS, {}),
    "b0.7": (partial(motifs, bias=0.7), MOTIFS, {}),
    "b0.5": (partial(motifs, bias=0.5), MOTIFS, {}),
    "cycle-tree": (cycles, MOTIFS, {}),
    "original": (partial(motifs, variant="original"), MOTIFS, {}),
    "bace": (molecules("bace"), MOLECULES, {"alpha": 0.55}),
    "bbbp": (molecules("bbbp"), MOLECULES, {"alpha": 0.2}),
    "no-shortcut": (motifs, MOTIFS, {"shortcut_weight": 0.0}),
    "no-difference": (motifs, MOTIFS, {"difference_weight": 0.0}),
    "no-swaps": (motifs, MOTIFS, {"difference_weight": 0.0, "environment_weight": 0.0}),
    "random-guider": (motifs, MOTIFS, {"guider_epochs": 0}),
    "biased-validation": (partial(motifs, validation_bias=0.9), MOTIFS, {}),
    "no-cap": (motifs, MOTIFS | {"cap_degree": False}, {}),
    "gcn": (motifs, MOTIFS | {"encoder": "gcn"}, {}),
    "hiv": (molecules("hiv"), MOLECULES | {"batch_size": 128}, {"alpha": 0.1}),
}
ABLATIONS = ("no-shortcut", "no-difference", "no-swaps", "random-guider", "no-cap")
HEADER = [
    "Case",
    "Plain",
    "Plain, capped",
    "SGR",
    "Precision@5",
    "Rationales sufficient",
    "Nodes",
    "Rationale",
    "Smallest",
    "CPU s",
]


def score(logits, test, shared):
    """ROC-AUC where that selects the epoch, and accuracy elsewhere, in percent."""
    if shared.get("select") == "auc":
        return 100 * roc_auc_score(test.labels, logits[:, 1] - logits[:, 0])
    return 100 * np.mean(logits.argmax(axis=1) == test.labels)


def flat_score(data, test, seed, options):
    return score(fit_flat(data, seed=seed, cosine=True, **options).logits(test), test, options)


def precision_at_5(model, test, rng):
    """The share of each graph's five best nodes that are in its motif. Ties fall at random."""
    hits = []
    for graph, scores in enumerate(model.node_scores(test)):
        best = np.lexsort((rng.random(len(scores)), -scores))[:MOTIF_SIZE]
        hits.append(test.truth[test.rows(graph)][best].mean())
    return np.mean(hits)


def verified(model, test):
    """At head scope: the percentage of sufficient rationales, and the sizes of graph, rationale and set."""
    rationales = model.rationales(test)
    sufficient = [
        axkit.verify(model, test, graph, nodes, domain="present").sufficient
        for graph, nodes in enumerate(rationales)
    ]
    smallest = axkit.explain(model, test, domain="present", minimum=True)
    assert all(each.lower_bound == each.size for each in smallest), "a set was not proved smallest"
    return (
        100 * np.mean(sufficient),
        test.sizes.mean(),
        np.mean(list(map(len, rationales))),
        smallest.sizes.mean(),
    )


def run(case, seed, full):
    make, shared, own = CASES[case]
    data = make(seed, full)
    test = data.subset(data.split.test)
    plain = [
        np.nan if case in ABLATIONS else flat_score(data, test, seed, shared | {"cap_degree": capped})
        for capped in (False, True)
    ]
    start = time.process_time()
    model = fit_sgr(data, seed=seed, **shared, **own)
    seconds = time.process_time() - start
    precision = np.nan if test.truth is None else precision_at_5(model, test, np.random.default_rng(seed))
    proofs = verified(model, test if full or test.truth is None else test.subset(range(VERIFIED)))
    figures = *plain, score(model.logits(test), test, shared), precision, *proofs, seconds
    print(case, f"seed {seed}:", np.round(figures, 2).tolist(), file=sys.stderr, flush=True)
    return figures


def row(case, seeds, full):
    figures = np.array([run(case, FIRST_SEED + seed, full) for seed in range(seeds)]).T
    cells = [case]
    for name, values in zip(HEADER[1:], figures, strict=True):
        cell = spread(values, 2 if name == "Precision@5" else 1)
        cells.append("" if np.isnan(values[0]) else f"{values.mean():.1f}" if name in HEADER[6:] else cell)
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all but hiv")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--full", action="store_true", help="the published numbers of graphs")
    arguments = parser.parse_args()
    cases = arguments.cases or [case for case in CASES if case != "hiv"]
    if unknown := set(cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    print_table(HEADER, (row(case, arguments.seeds, arguments.full) for case in cases))
