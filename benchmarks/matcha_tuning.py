"""Fix Matcha's step size and count, per base method, on validation graphs that matcha.py never scores.

The choice has the best mean accuracy over the eight CSBM shifts and Syn-Cora's third replicate, among those
that lose at most half a point with no shift.
"""

from collections import defaultdict

import numpy as np
import torch
from common import print_table
from matcha_cases import csbm_cases, syn_cora_case

from axkit.neural.matcha.adaptation import SCHEDULES
from axkit.neural.matcha.adapter import Adapter
from axkit.neural.training.loop import descend

SEED = 1000
RATES = (0.3, 1.0, 3.0)
STEPS = (0, 5, 10, 20, 30, 50)


def main():
    accuracy, names = defaultdict(list), []  # by (base, rate, steps), an entry per case
    for cases in (csbm_cases(SEED), [syn_cora_case(SEED, 3)]):
        for name, model, graph, nodes in cases:
            names.append(name)
            for base in SCHEDULES:
                for rate in RATES:
                    adapter = Adapter(model, graph, base, torch.device("cpu"))
                    optimiser = torch.optim.SGD(adapter.parameters(), rate)
                    for step in range(STEPS[-1] + 1):
                        if step in STEPS:
                            right = adapter.outcome().logits.argmax(1).numpy() == graph.labels
                            accuracy[base, rate, step].append(100 * right[nodes].mean())
                        descend(adapter.loss(), optimiser)
    rows = [[*key, *(f"{value:.1f}" for value in values)] for key, values in accuracy.items()]
    print_table(["base", "step size", "steps", *names], rows)
    for base in SCHEDULES:
        floor = accuracy[base, RATES[0], 0][0] - 0.5
        safe = [key for key, values in accuracy.items() if key[0] == base and values[0] >= floor]
        print("Chosen:", *max(safe, key=lambda key: np.mean(accuracy[key][1:])))


if __name__ == "__main__":
    main()
