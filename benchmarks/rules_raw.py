"""Rules over the data: fidelity to the SGC on the test nodes, reloaded from the file and run alone.

Name data sets as arguments to run only those.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import load, print_table, timed
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

import axkit
from axkit.data.propagation import propagation_matrix
from axkit.rules.language.evaluator import chunks
from axkit.rules.scoring.results import percent
from axsolve.network.distances import nodes_by_distance

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.rule_engines import ENGINES, in_axkit

NAMES = ("Cora", "CiteSeer", "PubMed", "Amazon Photo", "Twitch DE")
RUNS = {
    "grounded": {"kind": "grounded"},
    "scorecard": {"kind": "scorecard"},
    "scorecard, precision 0.99": {"kind": "scorecard", "precision": 0.99},
}


def plain_tree(graph, model, predicted):
    """The fidelity of a tree with 64 leaves on "feature j occurs at hop k"."""
    links, present = propagation_matrix(graph, model.propagation).astype(bool), graph.features.astype(bool)
    blocks = [
        [shell @ present for shell in nodes_by_distance(links, targets, model.hops)]
        for targets in chunks(graph.targets())
    ]
    columns, test = sparse.block_array(blocks, format="csr", dtype=np.float32), graph.split.test
    columns.indices, columns.indptr = columns.indices.astype(np.int32), columns.indptr.astype(np.int32)
    rest = np.setdiff1d(graph.targets(), test)
    tree = DecisionTreeClassifier(max_leaf_nodes=64, random_state=0).fit(columns[rest], predicted[rest])
    return tree.score(columns[test], predicted[test])


def rows(name, folder):
    graph = load(name)
    model, test = axkit.SGC.fit(graph), graph.split.test
    predicted = model.predict(graph)
    yield name, "majority class", 1, 0, percent(np.bincount(predicted[test]).max() / len(test)), "", "", ""
    yield name, "tree on raw hop features", 64, "", percent(plain_tree(graph, model, predicted)), "", "", ""
    for title, options in list(RUNS.items())[: None if name == "Cora" else 2]:
        made, seconds = timed(lambda options=options: axkit.extract_rules(model, graph, **options))
        made.save(folder / "rules.dnf")
        rules = axkit.load_rules(folder / "rules.dnf")
        given = rules.predict(graph)[test]
        size = rules.size if rules.kind == "scorecard" else f"{rules.size} / {rules.as_ordered().size}"
        fidelity, coverage = np.mean((given == predicted[test])[given >= 0]), np.mean(given >= 0)
        exports = ""
        if name in ("Cora", "CiteSeer"):
            expected = in_axkit(rules, graph)
            exports = ", ".join(
                engine for engine, run in ENGINES.items() if run(rules, graph, folder) == expected
            )
        yield name, title, len(rules), size, percent(fidelity), percent(coverage), f"{seconds:.1f} s", exports


if __name__ == "__main__":
    header = [
        "Data",
        "Kind",
        "Rules",
        "Terms, or conditions: DNF / ordered",
        "Fidelity where covered",
        "Coverage",
    ]
    with TemporaryDirectory() as folder:
        print_table(
            [*header, "Time", "Same on every node in"],
            (row for name in sys.argv[1:] or NAMES for row in rows(name, Path(folder))),
        )
