"""Verdicts and explanations against a mixed-integer program and hand-made cases."""

import numpy as np
import pytest

import axkit
from tests.support.oracle import domain_and_ends, random_graph
from tests.support.relu_cases import lone_node, mlp, random_relu
from tests.support.relu_milp import Milp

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
