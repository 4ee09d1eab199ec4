"""Rules over the data: fidelity to a teacher on the test nodes, reloaded from the file and run alone.

Name cases as arguments to run only those.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tables
from common import load, print_table
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

import axkit
from axkit.data.given import as_graph
from axkit.data.propagation import propagation_matrix
from axkit.rules.language.walks import chunks, walks
from axkit.rules.scoring.results import percent
from axsolve.network.distances import nodes_by_distance

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.rule_engines import ENGINES, in_axkit

RUNS = {
    "grounded": {},
    "grounded, 100 terms": {"max_terms": 100},
    "scorecard": {"kind": "scorecard"},
    "scorecard, precision 0.99": {"kind": "scorecard", "precision": 0.99},
}


def sgc(name, _):
    graph = load(name)
    return axkit.SGC.fit(graph), graph


def on_cora(name, _):
    from subgraph_models import trained

    module, data, _ = trained(name)
    return axkit.from_pyg(module, data), as_graph(data)


def syn_cora(_, replicate=1):
    """The GraphSAGE of subgraph_models.py, on a graph whose edges mostly join different classes."""
    import torch
    from subgraph_models import NormalizeFeatures, TwoLayers, as_data, nn

    graph = load(f"syn-cora/h0.20-r{replicate}.npz")
    data = NormalizeFeatures()(as_data(graph))
    torch.manual_seed(1)
    module = TwoLayers(nn.SAGEConv(graph.n_features, 32), nn.SAGEConv(32, 5), torch.relu, 0.5)
    optimiser = torch.optim.Adam(module.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(200):
        optimiser.zero_grad()
        logits = module(data.x, data.edge_index)[data.train_mask]
        torch.nn.functional.cross_entropy(logits, data.y[data.train_mask]).backward()
        optimiser.step()
    return axkit.from_pyg(module.eval(), data), as_graph(data)


def bank(seed, folder):
    folder = tables.written(tables.bank, seed, folder / f"bank-{seed}")
    subprocess.run([sys.executable, "-m", "axkit", "init", folder], check=True, capture_output=True)
    return axkit.train(graph := axkit.load_graph(folder)), graph


def padded(empty, _):
    """Three communities of 150 nodes, each fond of its own words, with columns that hold nothing."""
    random, labels = np.random.default_rng(0), np.arange(450) % 3
    edges = np.triu(random.random((450, 450)) < np.where(labels[:, None] == labels, 0.012, 0.002), 1)
    words = sparse.csr_array(
        random.random((450, 24)) < np.where(labels[:, None] == np.arange(24) % 4, 0.35, 0.1)
    )
    graph = axkit.Graph(edges | edges.T, sparse.hstack([words, sparse.csr_array((450, empty))]), labels)
    return axkit.SGC.fit(graph), graph


#: What makes each case's teacher and graph, and which of RUNS it gets.
CASES = {
    "Cora": (partial(sgc, "Cora"), (0, 1, 2, 3)),
    "CiteSeer": (partial(sgc, "CiteSeer"), (0, 1, 2)),
    **{name: (partial(sgc, name), (0, 2)) for name in ("PubMed", "Amazon Photo", "Twitch DE")},
    "GraphSAGE": (partial(on_cora, "sage"), (0,)),
    "GAT": (partial(on_cora, "gat"), (0,)),
    "Syn-Cora": (syn_cora, (0,)),
    **{f"Bank {seed}": (partial(bank, seed), (0,)) for seed in (1, 2, 3)},
    **{f"{empty:,} empty columns": (partial(padded, empty), (0,)) for empty in (0, 200_000)},
}


def plain_tree(graph, model, predicted):
    """The fidelity of a tree with 64 leaves on "feature j occurs at hop k"."""
    links, present = propagation_matrix(graph, model.propagation).astype(bool), graph.features.astype(bool)
    blocks = [
        [shell @ present for shell in nodes_by_distance(links, graph.targets()[part], model.hops)]
        for part in chunks(walks(links, model.hops))
    ]
    columns, test = sparse.block_array(blocks, format="csr", dtype=np.float32), graph.split.test
    columns.indices, columns.indptr = columns.indices.astype(np.int32), columns.indptr.astype(np.int32)
    rest = np.setdiff1d(graph.targets(), test)
    tree = DecisionTreeClassifier(max_leaf_nodes=64, random_state=0).fit(columns[rest], predicted[rest])
    return tree.score(columns[test], predicted[test])


def remark(name, rules, graph, predicted, folder):
    """For the bank, how well the flagged accounts are found, and by what; else where the exports agree."""
    if name.startswith("Bank"):
        given, wanted = (each[graph.split.test] == 1 for each in (rules.predict(graph), predicted))
        found = f"recall {percent(given[wanted].mean())}, precision {percent(wanted[given].mean())}"
        return f"{found}: {rules.rules[0]}"
    if name not in ("Cora", "CiteSeer"):
        return ""
    expected = in_axkit(rules, graph)
    return "same in " + ", ".join(
        key for key, run in ENGINES.items() if run(rules, graph, folder) == expected
    )


def rows(name, folder):
    make, runs = CASES[name]
    model, graph = make(folder)
    predicted, test = model.predict(graph), graph.split.test
    majority = np.bincount(predicted[test]).max() / len(test)
    yield name, "majority class", "", percent(majority), "", "", ""
    if "empty" not in name:
        yield name, "plain tree", "64 leaves", percent(plain_tree(graph, model, predicted)), "", "", ""
    if model.kind == "sgc":
        axkit.explain(model, graph, [0])  # loads the kernels
    for title, options in (list(RUNS.items())[run] for run in runs):
        start = time.process_time()
        axkit.extract_rules(model, graph, **options).save(folder / "rules.dnf")
        seconds, rules = time.process_time() - start, axkit.load_rules(folder / "rules.dnf")
        given = rules.predict(graph)[test]
        shares = np.mean((given == predicted[test])[given >= 0]), np.mean(given >= 0)
        yield (
            name,
            title,
            rules.summary,
            *map(percent, shares),
            f"{seconds:.1f}",
            remark(name, rules, graph, predicted, folder),
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_table(
            ["Case", "Kind", "Size", "Fidelity where covered", "Coverage", "CPU seconds", "Remark"],
            (row for name in sys.argv[1:] or CASES for row in rows(name, Path(folder))),
        )
