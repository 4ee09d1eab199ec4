"""Verdicts and explanations with one ReLU layer, against a mixed-integer program and hand-made cases."""

from itertools import product

import numpy as np
import pytest

import axkit
from axkit.errors import InputError
from axsolve.relu import deletion
from axsolve.relu.bounds import dual_bound, interval_bounds, tighten
from axsolve.relu.circuit import Region, output, preactivations
from axsolve.relu.search import Effort
from benchmarks.relu_milp import Milp
from tests.oracle import domain_and_ends, random_graph
from tests.relu_cases import lone_node, mlp, random_relu

TOLERANCE = 1e-5  # the program's


def case(seed, name, hops=None):
    """A model, a graph, a domain, the program's least margin for a set, and a check of counterexamples."""
    random = np.random.default_rng(seed)
    ties = seed % 4 == 3
    graph = random_graph(random, real=name != "boolean" and not ties)
    model = random_relu(random, hops=hops, ties=ties)
    domain, ends = (name, None) if name == "rows" else domain_and_ends(name, graph, random)
    program, prediction = Milp(model, graph), model.predict(graph)[0]

    def least(members):
        if name == "rows":
            return program.over_rows(0, prediction, members.ravel())
        return program.over_pairs(0, prediction, members, ends, binary=name == "boolean")

    def margin_at(features, members):
        assert np.array_equal(features[tuple(members.T)], program.features[tuple(members.T)])
        if name == "rows":
            sizes = [np.abs(matrix).sum(axis=1, keepdims=True) for matrix in (features, program.features)]
            assert np.all(sizes[0] <= sizes[1])
            assert np.allclose(features * sizes[1], program.features * sizes[0])
        else:
            assert np.all((np.minimum(*ends) <= features) & (features <= np.maximum(*ends)))
            assert name != "boolean" or np.isin(features, [0, 1]).all()
        return program.margin(0, prediction, features)

    return model, graph, domain, least, margin_at


@pytest.mark.parametrize("hops", [(1, 1), (0, 3), None], ids=["gcn", "mlp then hops", "any"])
@pytest.mark.parametrize("name", ["present", "boolean", "rows", "around", "per pair"])
def test_explanations_and_verdicts_agree_with_a_milp(name, hops):
    for seed in range(4):
        model, graph, domain, least, margin_at = case(seed + 4 * len(name), name, hops)
        margin = 0.05 * (seed % 2)
        found = axkit.explain(model, graph, [0], domain=domain, margin=margin, time_limit=60)[0]
        if found.size < 0:
            assert margin_at(graph.features.toarray(), np.empty((0, 1), int)) <= margin + 1e-12
            continue
        verdict, worst = axkit.verify(model, graph, 0, found), least(found.members)
        assert found.minimal and verdict.sufficient and verdict.minimal
        assert margin < verdict.worst_margin <= worst + TOLERANCE
        for member in range(found.size):
            rest = np.delete(found.members, member, axis=0)
            verdict = axkit.verify(model, graph, 0, rest, domain=domain, margin=margin)
            assert verdict.sufficient is False
            assert verdict.worst_margin <= margin_at(verdict.counterexample.toarray(), rest) <= margin + 1e-12


def wide_case(seed, hops=(1, 1), n_features=6):
    """Many unstable units, so that linear bounds are loose."""
    random = np.random.default_rng(seed)
    graph = axkit.Graph(
        np.ones((3, 3)) - np.eye(3) - np.eye(3)[::-1] > 0, random.random((3, n_features)) < 0.7
    )
    return random_relu(random, n_features, units=8, hops=hops), graph


@pytest.mark.parametrize("hops", [(1, 1), (0, 2)])
@pytest.mark.parametrize("name", ["present", "boolean", "per feature"])
def test_branching_finds_the_least_margin_to_three_digits(name, hops):
    searched = 0
    for seed in range(5):
        model, graph = wide_case(seed, hops)
        domain, ends = domain_and_ends(name, graph, np.random.default_rng(seed))
        prediction = model.predict(graph)[0]
        least = Milp(model, graph).over_pairs(0, prediction, [], ends, binary=name == "boolean")
        for shift in (1e-3, -1e-3):  # raise the predicted class until its least margin is `shift`
            biases = model.output.hop_biases.copy()
            biases[0, prediction] += shift - least
            shifted = model.from_arrays(model.arrays() | {"output_hop_biases": biases})
            if shifted.predict(graph)[0] == prediction:
                assert axkit.verify(shifted, graph, 0, [], domain=domain).sufficient is (shift > 0)
                searched += (
                    axkit.verify(shifted, graph, 0, [], domain=domain, time_limit=1e-9).sufficient is None
                )
    assert searched >= 2


@pytest.mark.parametrize("seed", range(5))
def test_bounds_hold_for_any_multipliers(seed):
    model, graph = wide_case(seed, n_features=3)
    system, random = model.lower(graph).problem(0).system, np.random.default_rng(seed)
    circuit, (gains, offset), n = system.circuit, system.rivals[0], system.n_variables
    low, high = -np.ones(n), np.zeros(n)
    multipliers, shares = gains * random.uniform(-0.2, 1.2, gains.shape), random.random((2, *gains.shape))
    region = Region(low, high, *interval_bounds(circuit, low, high), multipliers, shares)
    bound, slopes, corner = dual_bound(circuit, gains, offset, region)
    points = np.vstack([list(product([-1.0, 0.0], repeat=n)), -random.random((200, n))])
    excess, widths = (points - corner) @ slopes, region.upper - region.lower
    gap = np.quantile(excess, 0.05)
    assert tighten(circuit, region, slopes, corner, gap)
    assert np.sum(region.upper - region.lower) < widths.sum()
    for point, extra in zip(points, excess, strict=True):
        z = preactivations(circuit, point)
        assert offset + output(gains, z) >= bound + extra
        assert extra > gap or np.all((region.lower <= z) & (z <= region.upper))


def test_the_worst_case_may_lie_between_the_ends():
    valley = mlp([[1, -1]], [-0.5, 0.5], [[1, 0], [1, 0]], [0, 0.25])  # the margin is |x - 1/2| - 1/4
    graph = lone_node([1])
    assert axkit.verify(valley, graph, 0, [], domain="boolean").sufficient
    for domain in ("present", "rows"):
        verdict = axkit.verify(valley, graph, 0, [], domain=domain)
        assert verdict.sufficient is False and verdict.flips
        assert 0.25 <= verdict.counterexample[0, 0] <= 0.75


@pytest.mark.parametrize("domain", ["present", "boolean", "rows"])
def test_ties_are_decided_exactly_or_not_at_all(domain):
    graph = lone_node([1])
    tied = axkit.verify(mlp([[1]], [0], [[1, 0]]), graph, 0, [], domain=domain)
    assert tied.sufficient is False and not tied.flips
    barely = mlp([[1]], [0], [[1, 0]], [1e-30, 0])  # sufficient, by less than the rounding bound
    assert axkit.verify(barely, graph, 0, [], domain=domain).sufficient is not False
    hidden_lead = mlp([[1, 1e-20]], [0, 0], [[1, 1], [0, 1]])  # floats see a tie on the input itself
    found = axkit.explain(hidden_lead, graph, domain=domain)[0]
    assert (found.prediction, found.size) == (1, 1)
    assert axkit.explain(mlp([[1]], [0], [[1, 1]]), graph, domain=domain).sizes.tolist() == [-1]


def test_huge_and_tiny_numbers_prove_nothing_false():
    for scale in (1e50, 1e-200):
        model = mlp([[scale], [-scale]], [0], [[scale, 0]], [0, min(scale, 1) ** 2 / 2])
        assert not axkit.verify(model, lone_node([2, 1]), 0, []).sufficient


def test_with_little_work_a_set_is_still_proved_and_verify_agrees(monkeypatch):
    model, graph = wide_case(1, n_features=12)
    thorough, hurried = (axkit.explain(model, graph, time_limit=limit) for limit in (30, 1e-9))
    monkeypatch.setattr(deletion, "_explain_work", lambda system: 1e5)
    for found in (*hurried, *axkit.explain(model, graph), *thorough):
        verdict = axkit.verify(model, graph, found.target, found)
        assert verdict.sufficient and (verdict.minimal or not found.minimal)
    assert all(found.minimal for found in thorough)
    assert not all(found.minimal for found in hurried)


def test_a_hidden_layer_without_hops_is_solved_node_by_node():
    random = np.random.default_rng(0)
    graph = axkit.Graph(random.random((25, 25)) < 0.15, random.random((25, 12)) < 0.4)
    model = random_relu(random, 12, units=12, hops=(0, 6))  # 300 units: too many to branch on together
    for found in axkit.explain(model, graph, range(3)):
        verdict = axkit.verify(model, graph, found.target, found)
        assert found.minimal and verdict.sufficient and verdict.minimal


def test_a_field_past_the_limit_is_refused():
    graph = axkit.Graph(np.ones((400, 400)), np.zeros((400, 20_000), bool))
    model = random_relu(np.random.default_rng(0), 20_000, units=16, hops=(1, 1))
    with pytest.raises(InputError, match="node '0': its 8,000,000 variables are too many"):
        axkit.explain(model, graph, [0], domain="boolean")


def test_effort_only_cuts_a_search_short():
    model, graph = wide_case(1, n_features=12)
    system = model.lower(graph).problem(0).system
    fixed = system.explain().fixed
    verdicts = [system.decide(fixed, Effort(work)).sufficient for work in (0, 1e5, 1e6, 1e7, 1e10)]
    assert verdicts[0] is None and verdicts[-1]
    assert verdicts == sorted(verdicts, key=bool)
