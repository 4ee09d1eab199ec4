"""Matcha under structure shift, beside ERM, T3A, Tent and hop 0; then its proofs and rules.

python benchmarks/matcha.py [--seeds 5] [--data csbm syn-cora twitch] [--relu]

Step sizes and counts are the defaults of `axkit adapt`, which matcha_tuning.py chose.
"""

import argparse
from collections import defaultdict

import numpy as np
import torch
from common import print_table
from matcha_cases import csbm_cases, syn_cora_case, twitch_cases
from providers_common import spread, verified

import axkit
from axkit.explanations.asking.comparing import compare_models
from axkit.neural.matcha.adapter import Adapter
from axkit.neural.matcha.wording import adaptation_report

METHODS = ("ERM", "T3A", "Tent", "hop 0", "ERM + Matcha", "T3A + Matcha", "Tent + Matcha")
SHOWN = {"homo -> hetero": "rows", "Syn-Cora 0.8 -> 0.2": "present"}  # and the domain of their explanations


def cases(data, seed, relu):
    if "csbm" in data:
        yield from csbm_cases(seed, relu)
    if "syn-cora" in data:
        yield syn_cora_case(seed, 1 + seed % 2, relu)
    if "twitch" in data:
        yield from twitch_cases(seed, relu)


def variants(model, graph):
    """The frozen model of each of the METHODS."""
    alone = [axkit.adapt(model, graph, base=base, steps=0) for base in ("t3a", "tent")]
    no_graph = model.fold(model.source._replace(hop_weights=np.eye(model.hops + 1)[0]), model.source)
    return [model, *alone, no_graph, *(axkit.adapt(model, graph, base=b) for b in ("erm", "t3a", "tent"))]


def show(name, model, graph, count):
    """What adaptation did, whether the result verifies, and on Syn-Cora how the rules differ."""
    adapted = axkit.adapt(model, graph)
    adapter = Adapter(model, graph, "tent", torch.device("cpu"))
    adapter.load_state_dict({"hop_weights": torch.tensor(adapted.hop_weights)})
    gap = np.abs(adapter.outcome().logits.numpy() - adapted.logits(graph)).max()
    changes = compare_models(model, adapted, graph, sample=count, time_limit=1.0)
    print(name, *adaptation_report(adapted, graph, changes)[0], sep="\n")
    print(verified(adapted, graph, count, SHOWN[name]), f"Largest logit gap to torch: {gap:.1e} in float32.")
    if name.startswith("Syn-Cora"):
        before, after = (
            axkit.extract_rules(each, graph, kind="grounded").as_ordered() for each in (model, adapted)
        )
        print(before.diff(after, graph))
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=["csbm", "syn-cora", "twitch"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--relu", action="store_true")
    parser.add_argument("--explain", type=int, default=100, help="nodes to explain and verify, first seed")
    arguments = parser.parse_args()
    accuracy, shown = defaultdict(list), []
    for seed in range(arguments.seeds):
        for name, model, graph, nodes in cases(arguments.data, seed, arguments.relu):
            right = [each.predict(graph) == graph.labels for each in variants(model, graph)]
            accuracy[name].append(100 * np.mean(np.array(right)[:, nodes], axis=1))
            if seed == 0 and name in SHOWN and arguments.explain:
                shown.append((name, model, graph))
    rows = (
        [name, *map(spread, np.transpose(runs)), spread([run[6] - run[0] for run in runs])]
        for name, runs in accuracy.items()
    )
    print_table(["target accuracy %", *METHODS, "gain of Tent + Matcha"], rows)
    for case in shown:
        show(*case, arguments.explain)


if __name__ == "__main__":
    main()
