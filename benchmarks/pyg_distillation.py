"""How often an SGC student agrees with its teacher, beside an SGC trained on the labels."""

import sys

import numpy as np
from common import load, print_table, timed

import axkit
from tests.support.pyg_models import GAT, GCN, trained

SEEDS = range(3)


def rows(name):
    graph = load(name)
    baseline = axkit.SGC.fit(graph).predict(graph)
    for kind in (GCN, GAT):
        figures = []
        for seed in SEEDS:
            module, data = trained(kind, graph, seed=seed)
            student, seconds = timed(lambda: axkit.distill(module, data, seed=seed))  # noqa: B023
            record, taught = student.notes["teacher"], module(data.x, data.edge_index).argmax(1).numpy()
            everywhere = np.mean(student.predict(graph) == taught)
            figures.append((everywhere, record["held_out_agreement"], np.mean(baseline == taught), seconds))
        *shares, seconds = np.transpose(figures)
        cells = [f"{share.mean():.1%} (least {share.min():.1%})" for share in shares]
        yield name, kind.__name__, *cells, f"{seconds.mean():.1f}"


if __name__ == "__main__":
    header = ["Data", "Teacher", "All nodes", "Held-out fifth", "SGC trained on labels", "Seconds"]
    print_table(header, (row for name in sys.argv[1:] or ["Cora"] for row in rows(name)))
