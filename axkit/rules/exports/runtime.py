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
from array import array
from collections import defaultdict
from pathlib import Path
from typing import Any

# The rules.
CONTRACT: dict = {}
QUANTITIES: list = []
RULES: list = []
CARDS: list = []
LEAD = 0.0
CAVEAT = ""
TABLES: dict = {}
COLUMNS: list = []
# The end of the rules.

_BITS = 8192  # nodes that are counted at once
_FORMULA = re.compile(
    r"['\s]*[=+\-@]"
)  # what a spreadsheet would run; such a cell gets an apostrophe in front
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def _decimal(value: Any) -> float:
    """The value, with what was a float32 as the decimal that it prints as: 0.7, not 0.699999988."""
    if not math.isfinite(value := float(value)):
        raise ValueError("feature values and weights must be finite")
    whole = value.is_integer() and abs(value) <= 2**53
    if whole or not 1e-37 < abs(value) < 1e38 or array("f", [value])[0] != value:
        return value
    exponent = math.floor(math.log10(abs(value))) + 1
    if (value * 10.0 ** (10 - exponent)).is_integer():  # short enough to be meant as it is
        return value
    scales = (10.0 ** (digits - exponent) for digits in (6, 7, 8, 9))
    shorter = (round(value * scale) / scale for scale in scales)
    return next((short for short in shorter if array("f", [short])[0] == value), value)


def _settled(value: float, size: float) -> float:
    """A sum without its rounding errors, given the total size of its terms."""
    if not 1e-290 < size < 1e13:
        return value
    scale = 10.0 ** (13 - math.floor(math.log10(size)))
    return round(value * scale) / scale


def _checked(features: dict) -> dict:
    """The features as the rules read them."""
    features = {node: {name: _decimal(row[name]) for name in row} for node, row in features.items()}
    values = {value for row in features.values() for value in row.values()} - {0}
    totals = [total for row in features.values() if (total := sum(row.values()))]
    within_one = min(values, default=0) >= 0 and max(totals, default=0) <= 1.02
    normalized = within_one and 2 * sum(total >= 0.98 for total in totals) > len(totals)
    if CONTRACT["features"] == "boolean" and values - {1}:
        raise ValueError("the rules are for 0/1 features, but these have other values")
    if CONTRACT["features"] in ("real", "unnormalized") and values == {1}:
        raise ValueError("the rules are for real-valued features, but these are all 0 or 1")
    if CONTRACT["features"] == "unnormalized" and normalized:
        raise ValueError("the rules are for real-valued features, but these are row-normalised")
    if CONTRACT["features"] == "normalized" and not within_one:
        raise ValueError("the rules are for row-normalised features: divide each row by its sum")
    if CONTRACT["features"] == "binarized":
        return {node: {name: 1 for name in row if row[name]} for node, row in features.items()}
    return features


def _weights(edges: Any) -> dict:
    """The weight of each (source, target). Repeats add up where edges have weights."""
    listed = [(source, target, _decimal(weight[0]) if weight else 1.0) for source, target, *weight in edges]
    amounts = CONTRACT["weighted"] or any(value != 1 for _, _, value in listed)
    weights: dict = {}
    for source, target, value in listed:
        weights[source, target] = weights.get((source, target), 0) + value if amounts else 1.0
    if not CONTRACT["directed"]:
        for (source, target), value in list(weights.items()):
            if not math.isclose(weights.setdefault((target, source), value), value):
                raise ValueError(
                    f"the rules are for undirected edges, but {source!r} - {target!r} has two weights"
                )
    weighted = any(value != 1 for value in weights.values())
    if weights and CONTRACT["weighted"] not in (None, weighted):
        raise ValueError(
            "the rules are for unweighted edges, but these have weights"
            if weighted
            else "the rules are for weighted edges, but these have no weights"
        )
    return weights


def _matrix(nodes: Any, weights: dict) -> dict:
    """The propagation matrix, as matrix[receiver][sender]."""
    matrix: dict = {node: {} for node in nodes}
    for (source, target), weight in weights.items():
        if source not in matrix or target not in matrix:
            raise ValueError(
                f"the edge from {source!r} to {target!r} names a node that has no features entry"
            )
        receiver, sender = (source, target) if CONTRACT["reverse"] else (target, source)
        matrix[receiver][sender] = weight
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


def _sides(nodes: Any, weights: dict) -> dict:
    """The weight between each node and each of its senders, receivers and neighbours."""
    sides: dict = {side: {node: {} for node in nodes} for side in ("senders", "receivers", "neighbours")}
    for (source, target), weight in weights.items():
        back = weights.get((target, source), 0) if CONTRACT["directed"] else 0
        if source != target:
            sides["senders"][target][source] = sides["receivers"][source][target] = weight
            sides["neighbours"][target][source] = sides["neighbours"][source][target] = weight + back
    return sides


def _values(function: str, arguments: Any, features: dict, matrix: dict, sides: dict) -> dict:
    """One quantity at every node."""
    if function == "count":
        return _counts(arguments, features, matrix)
    hop_weights = CONTRACT["hop_weights"] if function == "near" else [1]
    if function in ("mean", "sum", "tally"):
        *arguments, over, by_weight = arguments
        hop_weights, matrix = [0, 1], {}
        for node, row in sides[over].items():
            shares = {other: weight if by_weight else 1 for other, weight in row.items() if weight}
            total = sum(map(abs, shares.values())) if function == "mean" else 1
            matrix[node] = {other: share / total for other, share in shares.items()}
    if function == "tally":
        own = _summed(arguments, [1], features, matrix, float)
        return {node: sum(bool(own[other]) for other in row) for node, row in matrix.items()}
    sums, sizes = (_summed(arguments, hop_weights, features, matrix, way) for way in (float, abs))
    return {node: _settled(sums[node], sizes[node]) for node in features}


def _counts(arguments: Any, features: dict, matrix: dict) -> dict:
    """A count at every node. Who has the feature travels along the edges as bits, so hubs cost no more."""
    name, nearest, farthest = arguments
    counts, having = dict.fromkeys(features, 0), [node for node, row in features.items() if row.get(name)]
    for start in range(0, len(having), _BITS):
        nearer = dict.fromkeys(features, 0)
        reached = nearer | {node: 1 << place for place, node in enumerate(having[start : start + _BITS])}
        for _ in range(farthest):
            nearer, reached = reached, reached.copy()
            for node, senders in matrix.items():
                for bits in filter(None, map(nearer.__getitem__, senders)):
                    reached[node] |= bits
        for node, bits in reached.items():
            counts[node] += (bits ^ nearer[node] if nearest else bits).bit_count()
    return counts


def _summed(arguments: Any, hop_weights: Any, features: dict, matrix: dict, way: Any) -> dict:
    """A propagated sum at every node, with each part put through `way`."""
    terms, constant, facts = arguments
    own = {
        node: sum(way(weight * row.get(name, 0)) for name, weight in terms)
        + sum(way(w) for names, above, cut, w in facts if (sum(row.get(n, 0) for n in names) >= cut) == above)
        + way(constant)
        for node, row in features.items()
    }
    last, *others = map(way, reversed(hop_weights))
    total = {node: last * value for node, value in own.items()}
    for weight in others:
        total = {
            node: weight * own[node] + sum(way(w) * total[s] for s, w in row.items())
            for node, row in matrix.items()
        }
    return total


def _decide(values: list) -> tuple:
    for id_, name, conditions in RULES:
        if all((values[quantity] >= cut) == above for quantity, above, cut in conditions):
            return name, id_
    scores = [base + values[quantity] for _, _, base, quantity in CARDS]
    slack = min(1e-12 * sum(map(abs, scores)), 0.25)  # so that rounding breaks no tie
    for place, (id_, name, _, _) in enumerate(CARDS):
        if scores[place] - max(scores[:place] + scores[place + 1 :]) >= LEAD - slack:
            return name, id_
    return None, None


def predict(features: dict, edges: Any) -> dict:
    """For each node, its class and the id of the rule that gave it."""
    features, weights = _checked(features), _weights(edges)
    matrix, sides = _matrix(features, weights), _sides(features, weights)
    columns = [_values(function, arguments, features, matrix, sides) for function, arguments in QUANTITIES]
    return {node: _decide([column[node] for column in columns]) for node in features}


def _unescaped(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _escaped(cell: Any) -> Any:
    return "'" + cell if cell and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


# The reader.
def _read_folder(folder: Path) -> tuple:
    """The features and edges in plain, comma-separated nodes.csv, edges.csv and perhaps features.csv."""

    def rows(name: str, *special: str) -> list:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            lines = (list(map(_unescaped, row)) for row in csv.reader(file, skipinitialspace=True))
            header, *body = [row for row in lines if any(row)]
        keys = [key.lower() if key.lower() in special else key for key in header]
        if any(len(row) != len(keys) for row in body):
            raise ValueError(f"{name} has a row that is longer or shorter than its header")
        return [{key: row[place] for place, key in enumerate(keys)} for row in body]

    features: dict = defaultdict(dict)
    for row in rows("nodes.csv", "id", "label", "split"):
        features[row["id"]] = {key: float(row[key]) for key in row if key not in ("", "id", "label", "split")}
    for row in rows("features.csv", "node", "feature", "value") if (folder / "features.csv").exists() else []:
        own, value = features[row["node"]], float(row.get("value", 1))
        if row["feature"] in own and (own[row["feature"]] != value or value not in (0, 1)):
            raise ValueError(f"features.csv repeats feature {row['feature']!r} of node {row['node']!r}")
        own[row["feature"]] = value
    known = {name for row in features.values() for name in row}
    for function, arguments in QUANTITIES:
        tested = [] if function == "count" else [[name] for names, *_ in arguments[2] for name in names]
        for name, *_ in [arguments] if function == "count" else [*arguments[0], *tested]:
            if name not in known:
                raise ValueError(f"the data have no feature {name!r}")
    edges = rows("edges.csv", "source", "target", "weight", "type")
    if {"directed", "undirected"} <= {row.get("type", "").lower() for row in edges}:
        raise ValueError("edges.csv mixes directed and undirected edges; list the undirected ones both ways")
    if unused := edges and sorted(set(edges[0]) - {"", "source", "target", "weight"}):
        print(f"edges.csv: the columns {unused} are not used", file=sys.stderr)
    return dict(features), [(row["source"], row["target"], float(row.get("weight", 1))) for row in edges]


# The end of the reader.


def _main(arguments: list) -> int:
    try:
        if len(arguments) != 1:
            raise ValueError("give one argument, the folder that holds the tables")
        results = predict(*_read_folder(Path(arguments[0])))
    except (OSError, KeyError, TypeError, ValueError) as error:
        print(f"a file lacks the column {error}" if isinstance(error, KeyError) else error, file=sys.stderr)
        return 2
    rows = [("id", "class", "rule"), *((node, *result) for node, result in results.items())]
    if CAVEAT:
        print(CAVEAT, file=sys.stderr)
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(_escaped, row) for row in rows)
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
