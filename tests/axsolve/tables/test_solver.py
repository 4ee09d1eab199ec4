"""Tables against trying every case, on random graph classifiers."""

import numpy as np
import pytest
from scipy import sparse

from axsolve.network.aggregation import Aggregate, Pool
from axsolve.network.network import Network
from axsolve.network.operations import Input, activation, add, affine
from axsolve.network.propagation import Propagation
from axsolve.numerics.clock import NO_SEARCH
from axsolve.tables import branching, decider
from axsolve.tables.solver import GraphSolver
from tests.support.networks import GraphCase, present

KINDS = ("edges", "nodes")
#: Small graphs are made to take each path that large ones take.
PATHS = {
    "as it is": {},
    "bounds and sweeps": {"_FEW": 0},
    "narrow sweeps": {"_FEW": 0, "_WIDTHS": (1,), "_ROUNDS": 1},
}


def without_attacks(monkeypatch):
    monkeypatch.setattr(decider, "descended", lambda leads, point, *_: (point, np.inf))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("kind", KINDS)
def test_verdicts_just_either_side_of_the_worst_case(kind, path, monkeypatch):
    for name, value in PATHS[path].items():
        monkeypatch.setattr(branching, name, value)
        without_attacks(monkeypatch)
    first = 40 * list(PATHS).index(path)
    verdicts = [GraphCase(seed, kind).verdict_near_the_worst_case() for seed in range(first, first + 40)]
    assert verdicts.count(None) <= 3 and verdicts.count(True) >= 10 and verdicts.count(False) >= 10


@pytest.mark.parametrize("most", [8, 1000])
def test_tables_that_are_too_wide_give_way(most, monkeypatch):
    monkeypatch.setattr(decider, "WHOLE_STEPS", 1)
    monkeypatch.setattr(decider, "MOST_STEPS", most)
    verdicts = [GraphCase(seed, kind).verdict_near_the_worst_case() for seed in range(10) for kind in KINDS]
    assert verdicts.count(None) <= 1


@pytest.mark.parametrize("kind", KINDS)
def test_explanations_are_sufficient_and_minimal(kind):
    for seed in range(15):
        case = GraphCase(seed, kind)
        problem, rows = case.problem()
        found = problem.explain()
        assert found.minimal and case.worst(rows[~found.fixed], problem.prediction) > 0, seed
        for member in np.flatnonzero(found.fixed):
            assert case.worst(rows[~found.fixed | (np.arange(len(rows)) == member)], problem.prediction) <= 0


def star(n_leaves, kind, lead, budget=None):
    """A star whose first class leads by `lead` plus the number of nodes with no neighbour or over 20."""
    hub = sparse.csr_array(
        (np.ones(n_leaves), (np.zeros(n_leaves), np.arange(n_leaves) + 1)), (n_leaves + 1,) * 2
    )
    degree = Aggregate((Input((), 1),), Propagation(loops="none", normalize=False), "ignored", "sum")
    hinges = activation(affine(degree, [[-1, 1, 1]], [1, -20, -21]), "relu")
    network = Network(add([Pool((affine(hinges, [[1, 0], [1, 0], [-1, 0]]),), "sum")], 1, [lead, 0]))
    ones = present(sparse.csr_array(np.ones((n_leaves + 1, 1))))
    return GraphSolver(network, kind, 0.0, budget=budget).problem(hub + hub.T, ones)[0]


def test_interchangeable_leaves_are_counted_and_not_listed():
    nothing = np.zeros(61, bool)
    assert star(60, "nodes", 0.5).check(nothing).sufficient
    assert star(60, "nodes", -0.5, budget=39).check(nothing).sufficient
    assert star(60, "nodes", -0.5, budget=40).check(nothing).witness.sum() == 21
    assert star(60, "edges", -0.5).check(nothing[1:]).sufficient


def test_a_tie_is_undecided():
    assert star(30, "nodes", 0.0).check(np.zeros(31, bool)).sufficient is None


def test_the_whole_graph_suffices_with_no_search():
    assert star(30, "nodes", -0.5).check(np.ones(31, bool), NO_SEARCH).sufficient


def test_a_node_classifier_is_refused():
    with pytest.raises(ValueError, match="pools nothing"):
        GraphSolver(Network(affine(Input((), 2), np.eye(2))), "nodes", 0.0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_clear_lead_is_proved_where_a_hub_blows_up_the_tables_rounding(kind):
    hub = sparse.csr_array((np.ones(200), (np.zeros(200), np.arange(1, 201))), (201, 201))
    nodes = Input((), 1)
    for _ in range(14):  # values stay near 1, but the hub's sum may be 14 times any other's
        summed = Aggregate((nodes,), Propagation(loops="none", normalize=False), "ignored", "sum")
        nodes = activation(affine(summed, [[200**-0.5]]), "relu")
    network = Network(affine(Pool((nodes,), "mean"), [[1, 0]]))
    ones = present(sparse.csr_array(np.ones((201, 1))))
    problem, rows = GraphSolver(network, kind, 0.0).problem(hub + hub.T, ones)
    assert problem.check(np.ones(len(rows), bool), NO_SEARCH).sufficient
