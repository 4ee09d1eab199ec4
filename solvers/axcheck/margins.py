"""A prediction's inequalities, worked out from the neighbourhood, the weights and the features.

Floats are used for two things only, because the model is defined by their rounded results: the entries
``w / sqrt(d_t * d_s)`` of S, and the ends of an interval around a value. All else is exact.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from heapq import nlargest
from math import inf, sqrt
from operator import add
from typing import Any, NamedTuple

from axcheck.shapes import MAX_CELLS, ZEROS_STAY, conform, require

Name = tuple[str, ...]  # (node, feature), or (node,) for a row or a gate


class Term(NamedTuple):
    """Adds ``weight * value * vector`` to the logits. If free, the value is anywhere from `low` to `high`."""

    name: Name
    weight: Fraction
    value: float
    low: float
    high: float
    vector: tuple[Any, ...]


class System(NamedTuple):
    """A set suffices iff, for every rival, the losses of its members add up to more than the need."""

    rivals: list[str]
    losses: dict[Name, list[int]]  # the most that freeing a variable takes from the lead over each rival
    needs: list[Fraction]


def _node(file: Any, node: str) -> Any:
    require(node in file["nodes"], f"node {node!r} is missing from the neighbourhood")
    return file["nodes"][node]


def _propagate(file: Any, target: str) -> tuple[dict[str, Fraction], list[Fraction]]:
    """The target's row of ``sum_k hop_weights[k] S^k``, and its bias."""

    @cache
    def degree(node: str) -> float:
        if node not in file["nodes"] and node in file.get("degrees", ()):
            total = file["degrees"][node]
        else:
            total = reduce(add, (weight for _, weight in _node(file, node)["senders"]), 0.0)  # in this order
        require(0 <= total < inf, f"node {node!r} has a negative or infinite degree")
        return total

    @cache
    def entries(node: str) -> list[tuple[str, Fraction]]:
        senders = _node(file, node)["senders"]
        scales = [sqrt(degree(node) * degree(sender)) if file["normalize"] else 1 for sender, _ in senders]
        scaled = ((name, w / scale) for (name, w), scale in zip(senders, scales, strict=True) if scale)
        return [(name, Fraction(entry)) for name, entry in scaled if entry]

    row: dict[str, Fraction] = defaultdict(Fraction)
    power, bias, walked = {target: Fraction(1)}, [Fraction(0)] * len(file["classes"]), 0
    for hop, (hop_weight, hop_bias) in enumerate(zip(file["hop_weights"], file["hop_biases"], strict=True)):
        if hop:
            walked += hop * sum(len(entries(node)) for node in power)  # numbers lengthen with every hop
            require(walked <= MAX_CELLS, "the neighbourhood is too large to walk")
            earlier, power = power, defaultdict(Fraction)
            for node, weight in earlier.items():
                for sender, entry in entries(node):
                    power[sender] += weight * entry
        for node, weight in power.items():
            row[node] += Fraction(hop_weight) * weight
        total = sum(power.values())
        bias = [old + total * Fraction(new) for old, new in zip(bias, hop_bias, strict=True)]
    return row, bias


def _ends(domain: Any, node: str, feature: str, value: float) -> tuple[float, float]:
    """The interval of a free pair. A function that is linear in it is least at an end."""

    def given(key: str) -> float:  # a number, one for each feature, or one for each feature and node
        bound = domain[key]
        for name in (feature, node):
            bound = bound.get(name) if isinstance(bound, dict) else bound
        conform(bound, float, f"the domain's {key} for feature {feature!r}")
        return bound

    if domain["name"] == "present+k" and value == 0:
        return 0, 1
    if domain["name"] in ("present", "present+k"):
        return min(value, 0), max(value, 0)
    if domain["name"] == "boolean":
        require(value in (0, 1), "the boolean domain needs features of 0 or 1")
        return 0, 1
    if domain["name"] == "around":
        return value - given("radius"), value + given("radius")
    return given("lower"), given("upper")


def _input_terms(file: Any, row: dict[str, Fraction]) -> Iterator[Term]:
    domain, weights, width = file["domain"], file["weights"], len(file["classes"])
    zeros_stay = domain["name"] in ZEROS_STAY
    count = sum(len(_node(file, node)["features"] if zeros_stay else weights) for node in row)
    require(count * width <= MAX_CELLS, f"{count:,} variables and {width} classes are past the limit")
    for node, weight in row.items():
        features = _node(file, node)["features"]
        require(features.keys() <= weights.keys(), f"a feature of node {node!r} has no weights")
        if domain["name"] == "rows":
            products = ([Fraction(x) * Fraction(w) for w in weights[name]] for name, x in features.items())
            yield Term((node,), weight, 1, 0, 1, tuple(map(sum, zip([0] * width, *products, strict=True))))
            continue
        for feature in features if zeros_stay else weights:
            value = features.get(feature, 0)
            low, high = _ends(domain, node, feature, value)
            require(low <= value <= high, "a feature lies outside its interval")
            yield Term((node, feature), weight, value, low, high, tuple(weights[feature]))


def _integers(numbers: Iterable[Any]) -> tuple[dict[Any, int], int]:
    """Each number times a common scale, and that scale. Every denominator here is a power of two."""
    ratios = {number: number.as_integer_ratio() for number in set(numbers)}
    scale = max((below for _, below in ratios.values()), default=1)
    return {number: above * (scale // below) for number, (above, below) in ratios.items()}, scale


def system_of(file: Any, target: str, winner: str) -> System:
    """What keeps the class `winner` ahead of every other at the target, by more than the margin."""
    classes = file["classes"]
    require(winner in classes, f"unknown class {winner!r}")
    if file["scope"] == "head":
        require(target in file["gates"], "the target has no gates")
        require(file["domain"]["name"] == "present", "gates have only the present domain")
        gates, bias = file["gates"][target], list(map(Fraction, file["bias"]))
        terms = [Term((name,), Fraction(1), 1, 0, 1, tuple(vector)) for name, vector in gates.items()]
    else:
        row, bias = _propagate(file, target)
        terms = list(_input_terms(file, row))

    own = classes.index(winner)
    rivals = [rival for rival in range(len(classes)) if rival != own]
    vectors = {term.vector for term in terms}
    as_entry, entry_scale = _integers(entry for vector in vectors for entry in vector)
    as_value, value_scale = _integers(x for term in terms for x in (term.value, term.low, term.high))
    weight_scale = max((term.weight.denominator for term in terms), default=1)
    contrasts = {each: [as_entry[each[own]] - as_entry[each[r]] for r in rivals] for each in vectors}
    scale = entry_scale * value_scale * weight_scale

    losses, leads = {}, [0] * len(rivals)  # the leads with every variable at its worst
    for name, fraction, value, low, high, vector in terms:
        weight = fraction.numerator * (weight_scale // fraction.denominator)
        at, least, most = weight * as_value[value], *sorted(weight * as_value[x] for x in (low, high))
        worst = [slope * (least if slope > 0 else most) for slope in contrasts[vector]]
        losses[name] = [slope * at - floor for slope, floor in zip(contrasts[vector], worst, strict=True)]
        leads = list(map(add, leads, worst))
    offsets = [(Fraction(file["margin"]) - bias[own] + bias[rival]) * scale for rival in rivals]
    needs = [offset - lead for offset, lead in zip(offsets, leads, strict=True)]
    if file["domain"]["name"] == "present+k":  # absent pairs cannot be fixed, and only the worst k count
        absent = [losses.pop(term.name) for term in terms if term.value == 0]
        for r in range(len(rivals)):
            harms = [loss[r] for loss in absent]
            needs[r] -= sum(harms) - sum(nlargest(file["domain"]["additions"], harms))
    return System([classes[rival] for rival in rivals], losses, needs)
