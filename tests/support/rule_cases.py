"""Small graphs and random rule files for the tests of rules."""

import itertools
from pathlib import Path

import numpy as np

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.ruleset import RuleSet
from axkit.text import quoted

SAMPLES = Path(__file__).parents[1] / "samples"
AWKWARD = [
    'say "hi", ok',
    "line\nbreak",
    "=1+1",
    "it's; DROP TABLE nodes --",
    "数据 é",
    "a\\b #%_{$}",
    "\x1b[2J",
]


def rules_from(body, kind="grounded", classes=("yes", "no"), header=""):
    text = f"axkit rules 1\nkind: {kind}\nclasses: {', '.join(map(quoted, classes))}\n{header}\n{body}"
    return RuleSet(parse_rules(text))


def path_graph(**options):
    """a - b - c, and d alone."""
    adjacency = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    features = [[1, 0], [0, 1], [0, 0], [1, 1]]
    given = {
        "features": features,
        "labels": [0, 0, 1, 1],
        "feature_names": list("xy"),
        "class_names": ["yes", "no"],
    }
    return axkit.Graph(adjacency, node_ids=list("abcd"), **given | options)


def random_graph(seed, names=AWKWARD, count=30, *, directed=False, real=False):
    """Sparse, with loops and isolated nodes, so that many propagated values are round numbers."""
    rng = np.random.default_rng(seed)
    adjacency = (rng.random((count, count)) < (1.5 if directed else 0.7) / count) * 1.0
    features = (rng.random((count, len(names))) < 0.4) * 1.0
    if real:
        adjacency *= rng.integers(1, 4, adjacency.shape)
        features *= rng.integers(-2, 5, features.shape) / 2
    adjacency = adjacency if directed else np.maximum(adjacency, adjacency.T)
    return axkit.Graph(adjacency, features, feature_names=names, node_ids=[f"n{i}" for i in range(count)])


def random_dnf(
    rng, quantities, *, ordered, classes=("yes", "no", "maybe"), header="", thresholds=(0, 0.5, 1)
):
    def condition():
        quantity = rng.choice(quantities)
        if quantity.startswith("count"):
            return f"{quantity} {rng.choice(['>=', '<'])} {rng.integers(1, 3)}"
        return f"{quantity} {rng.choice(['>=', '>', '<', '<='])} {rng.choice(thresholds)}"

    labels = rng.integers(len(classes), size=rng.integers(1, 8))
    lines, block = [], None
    for number, label in enumerate((labels if ordered else np.sort(labels)[::-1]).tolist()):
        name = quoted(classes[label])
        lines += [f"class {name}"] * (not ordered and label != block)
        block = label
        conditions = " and ".join(condition() for _ in range(rng.integers(1, 4)))
        lines.append(f"R{9 - number} {name * ordered} if {conditions}")
    return rules_from("\n".join(lines), classes=classes, header=header)


#: Three own features take every value at and between the thresholds of `random_dnf`.
OWN = ['own("a")', 'own("b")', 'own("c")']
_GRID = list(itertools.product([-1, 0, 0.25, 0.5, 0.75, 1, 2], repeat=3))
EVERY_CASE = axkit.Graph(np.zeros((len(_GRID), len(_GRID))), _GRID, feature_names=list("abc"))
