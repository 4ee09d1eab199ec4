"""SCAR on the Planetoid graphs: calibration beside its baselines and ablations, and the proofs.

python benchmarks/scar.py [--models gcn gat sgc] [--data Cora CiteSeer PubMed] [--seeds 5]

All settings are the defaults of `axkit train`. The rows of a table share the networks trained per seed.
"""

import argparse
from collections import defaultdict

import numpy as np
from common import load, print_table
from providers_common import logit_gap, spread, verified

from axkit.neural.nodes.fitting import trainer_for
from axkit.neural.scar.confidence import confidence_figures
from axkit.neural.scar.search import LAST_DECAYS, Search
from axkit.neural.training.devices import choose_device

METHODS = ("uncalibrated", "temperature scaling", "SCAR", "decay only", "pull only", "alpha = beta", "kept")


def measure(kind, graph, seeds, last_decays):
    """Each method's figures on the test nodes, per seed, and what was proved."""
    figures, chosen, test = defaultdict(list), [], graph.split.test
    for seed in range(seeds):
        trainer = trainer_for(kind, graph, device=choose_device(), seed=seed)
        search = Search(trainer, last_decays)
        models = [
            search.best(search.candidates),
            search.best(search.candidates, pull=False),
            search.best([search.ordinary]),
            search.best(search.candidates, grouped=False),
        ]
        models.append(search.choose(search.candidates))
        for method, model in zip(
            METHODS, [search.ordinary.model, search.tempered(search.ordinary), *models], strict=True
        ):
            each = model.probabilities(graph)
            flips = np.sum(each.argmax(axis=1)[test] != search.ordinary.classes[test])
            figures[method].append(confidence_figures(each[test], graph.labels[test]) | {"flips": flips})
        chosen.append(models[0])
    network = trainer.network
    gaps = logit_gap(
        network, lambda: network.inputs(graph, graph.targets()), search.candidates[-1].model, graph
    )
    decays = ", ".join(f"{m.notes.get('training', {}).get('last_decay', 'usual')}" for m in chosen)
    proofs = (
        f"Last decays: {decays}. Labels proved safe in {sum(m.calibration.keeps_labels for m in chosen)} "
        f"of {seeds}; nodes guarded: {sum(len(m.guarded(graph)) for m in chosen)}. {gaps}"
    )
    return figures, proofs, chosen[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["gcn", "gat", "sgc"])
    parser.add_argument("--data", nargs="+", default=["Cora", "CiteSeer", "PubMed"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--decays", nargs="+", type=float, default=LAST_DECAYS, help="to try, last layer")
    parser.add_argument("--explain", type=int, default=100, help="nodes to explain and verify, first seed")
    arguments = parser.parse_args()
    for kind in arguments.models:
        for name in arguments.data:
            graph = load(name)
            figures, proofs, model = measure(kind, graph, arguments.seeds, arguments.decays)
            rows = [
                [
                    method,
                    spread([100 * run["ece"] for run in runs]),
                    *(spread([run[key] for run in runs], 3) for key in ("nll", "brier")),
                    spread([100 * run["accuracy"] for run in runs]),
                    spread([run["flips"] for run in runs], 0),
                ]
                for method, runs in figures.items()
            ]
            print_table([f"{kind}, {name}", "ECE %", "NLL", "Brier", "accuracy %", "flips"], rows)
            print(proofs, verified(model, graph, arguments.explain), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
