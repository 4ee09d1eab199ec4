"""Rules exported by axkit. This file needs only Python's standard library.

    import rules                                  # or: python rules.py DATA_FOLDER > classes.csv
    rules.predict(features, edges)                # {node: (class, rule id)}; (None, None) where no rule fires

`features` maps every node to a dict of its features by name; those left out are 0. `edges` lists
(source, target) or (source, target, weight). An undirected edge is given once, or once in each direction.
"""

import csv
import math
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

# The rules.
CONTRACT: dict = {}
QUANTITIES: list = []
RULES: list = []
CARDS: list = []
LEAD = 0.0
# The end of the rules.


def _checked(features: dict) -> dict:
    """The features as the rules read them."""
    values = {value for row in features.values() for value in row.values()} - {0}
    if not all(map(math.isfinite, values)):
        raise ValueError("feature values must be finite")
    if CONTRACT["features"] == "boolean" and values - {1}:
        raise ValueError("the rules are for 0/1 features, but these have other values")
    if CONTRACT["features"] == "real" and values == {1}:
        raise ValueError("the rules are for real-valued features, but these are all 0 or 1")
    if CONTRACT["features"] == "binarized":
        return {node: {name: 1 for name in row if row[name]} for node, row in features.items()}
    return features


def _matrix(nodes: Any, edges: Any) -> dict:
    """The propagation matrix, as matrix[receiver][sender]."""
    matrix: dict = {node: {} for node in nodes}
    for source, target, *weight in edges:
        if source not in matrix or target not in matrix:
            raise ValueError(
                f"the edge from {source!r} to {target!r} names a node that has no features entry"
            )
        receiver, sender = (source, target) if CONTRACT["reverse"] else (target, source)
        matrix[receiver][sender] = weight[0] if weight else 1.0
        if not CONTRACT["directed"]:
            matrix[sender][receiver] = matrix[receiver][sender]
    for node, row in matrix.items():
        if CONTRACT["loops"] == "add":
            row[node] = row.get(node, 0) + CONTRACT["loop_weight"]
        elif CONTRACT["loops"] == "replace" or (CONTRACT["loops"] == "fill" and node not in row):
            row[node] = CONTRACT["loop_weight"]
    degree = {node: sum(row.values()) if CONTRACT["normalize"] else 1 for node, row in matrix.items()}
    return {
        node: {
            s: w / math.sqrt(degree[node] * degree[s])
            for s, w in row.items()
            if w and degree[node] * degree[s]
        }
        for node, row in matrix.items()
    }


def _values(function: str, arguments: Any, features: dict, matrix: dict) -> dict:
    """One quantity at every node."""
    if function == "count":
        name, nearest, farthest = arguments
        counts = {}
        for node in features:
            rings = [{node}]
            for _ in range(farthest):
                rings.append({sender for other in rings[-1] for sender in matrix[other]}.difference(*rings))
            counts[node] = sum(bool(features[other].get(name)) for ring in rings[nearest:] for other in ring)
        return counts
    own = {
        node: sum(weight * row.get(name, 0) for name, weight in arguments) for node, row in features.items()
    }
    if function == "own":
        return own
    last, *others = reversed(CONTRACT["hop_weights"])
    total = {node: last * value for node, value in own.items()}
    for weight in others:
        total = {
            node: weight * own[node] + sum(w * total[s] for s, w in row.items())
            for node, row in matrix.items()
        }
    return total


def _decide(values: list) -> tuple:
    for id_, name, conditions in RULES:
        if all((values[quantity] >= cut) == above for quantity, above, cut in conditions):
            return name, id_
    scores = [base + values[quantity] for _, _, base, quantity in CARDS]
    for place, (id_, name, _, _) in enumerate(CARDS):
        if scores[place] - max(scores[:place] + scores[place + 1 :]) >= LEAD:
            return name, id_
    return None, None


def predict(features: dict, edges: Any) -> dict:
    """For each node, its class and the id of the rule that gave it."""
    features, matrix = _checked(features), _matrix(features, edges)
    columns = [_values(function, arguments, features, matrix) for function, arguments in QUANTITIES]
    return {node: _decide([column[node] for column in columns]) for node in features}


def _read_folder(folder: Path) -> tuple:
    """The features and edges in plain, comma-separated nodes.csv, edges.csv and perhaps features.csv."""

    def rows(name: str) -> list:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    features: dict = defaultdict(dict)
    for row in rows("nodes.csv"):
        features[row["id"]] = {key: float(row[key]) for key in row if key not in ("id", "label", "split")}
    for row in rows("features.csv") if (folder / "features.csv").exists() else []:
        features[row["node"]][row["feature"]] = float(row.get("value", 1))
    known = {name for row in features.values() for name in row}
    for function, arguments in QUANTITIES:
        for name, *_ in [arguments] if function == "count" else arguments:
            if name not in known:
                raise ValueError(f"the data have no feature {name!r}")
    return dict(features), [
        (row["source"], row["target"], float(row.get("weight", 1))) for row in rows("edges.csv")
    ]


def _main(arguments: list) -> int:
    try:
        if len(arguments) != 1:
            raise ValueError("give one argument, a folder with nodes.csv and edges.csv")
        results = predict(*_read_folder(Path(arguments[0])))
    except (OSError, KeyError, TypeError, ValueError) as error:
        print(f"a file lacks the column {error}" if isinstance(error, KeyError) else error, file=sys.stderr)
        return 2
    formula = re.compile(r"(?![+-]?[\d.]+$)(?=['\s]*[=+\-@])")  # what a spreadsheet would run
    rows = [("id", "class", "rule"), *((node, *result) for node, result in results.items())]
    cells = (["'" + cell if cell and formula.match(cell) else cell for cell in row] for row in rows)
    csv.writer(sys.stdout, lineterminator="\n").writerows(cells)
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
