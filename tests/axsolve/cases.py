"""Small random problems, and their answers by brute force."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.problems.posing import pose
from axsolve.fixed_sets import FixedSet, FixedSets, pair_keys
from axsolve.linear.problem import LinearProblem
from axsolve.network.inputs import Intervals
from axsolve.network.layer import Layer
from axsolve.search.groups import GroupedProblem, over_groups
from tests.support.oracle import fractions, random_graph, random_model
from tests.support.relu_cases import random_relu


def gate_problem(terms):
    prediction = int(terms.sum(axis=0).argmax())
    return LinearProblem.of_logits(terms, np.zeros(terms.shape[1]), Intervals.gates(len(terms)), prediction)


def sufficient_sets(terms):
    """Every sufficient set of gates, decided in fractions."""
    exact, prediction = fractions(terms), terms.sum(axis=0).argmax()
    slopes = np.delete(exact[:, [prediction]] - exact, prediction, axis=1)
    slopes = (slopes * 2**200).astype(object) // 1  # whole numbers add faster
    sets = np.array(list(product([False, True], repeat=len(terms))))
    leads = np.minimum(slopes, 0).sum(axis=0) + sets.astype(object) @ np.maximum(slopes, 0)
    return sets[np.all(leads > 0, axis=1)]


def wide_case(seed, hops=(1, 1), n_features=6):
    """Many unstable units, so that linear bounds are loose."""
    random = np.random.default_rng(seed)
    graph = axkit.Graph(
        np.ones((3, 3)) - np.eye(3) - np.eye(3)[::-1] > 0, random.random((3, n_features)) < 0.7
    )
    return random_relu(random, n_features, units=8, hops=hops), graph


def all_sets(count):
    return np.array(list(product([False, True], repeat=count)))


def gate_cases(count=20, size=7):
    """Problems over gates, each with all its sufficient sets."""
    for seed in range(count):
        terms = np.random.default_rng(seed).normal(size=(size, 3))
        yield gate_problem(terms), sufficient_sets(terms)


def minimal_among(sets):
    return {tuple(each) for each in sets if np.all(sets <= each, axis=1).sum() == 1}


def changes(problem):
    """Every set whose freeing breaks an inequality."""
    sets = all_sets(problem.n_variables)
    return sets[[not problem.check(~free).sufficient for free in sets]]


def one_by_one(problem, exact):
    """The problem with each variable as its own group, with or without the exact searches."""
    return (over_groups if exact else GroupedProblem)(problem, np.arange(problem.n_variables), problem.slack)


def random_sparse(random, *shape):
    return sparse.csr_array(random.normal(size=shape) * (random.random(shape) < 0.4))


def random_layer(random, inputs, outputs, hops=2):
    return Layer(*(random.normal(size=size) for size in [(inputs, outputs), hops + 1, (hops + 1, outputs)]))


def linear_solver(seed, name):
    """The solver of a small random graph and model, in the domain of this name."""
    random = np.random.default_rng(seed)
    graph = random_graph(random, 5, 4, real=name != "boolean")
    return pose(random_model(random, 4), graph, name).solver


def is_axp(problem, fixed):
    """By `check` alone."""
    rests = (fixed & (np.arange(len(fixed)) != member) for member in np.flatnonzero(fixed))
    return problem.check(fixed).sufficient and not any(problem.check(rest).sufficient for rest in rests)


def listed(solver, target, found):
    """A target's problem, and a `FixedSet` as a mask of its variables."""
    problem, pairs = solver.pair_problem(target)
    return problem, np.isin(pair_keys(pairs), pair_keys(found.members()))


def assert_blocks_give_axps(name):
    """The block kernels propose AXps, confirm them, and confirm nothing with a pair less."""
    sizes, targets = [], np.arange(5)
    for seed in range(10):
        solver = linear_solver(seed, name)
        sets, proved = solver.explain_in_floats(targets)
        for target, worst in zip(targets[proved], solver.confirm(targets, sets)[proved], strict=True):
            problem, fixed = listed(solver, target, found := sets[target])
            assert is_axp(problem, fixed) and found.size == fixed.sum()
            assert worst == pytest.approx(problem.check(fixed).worst_margin)
            if found.size:
                fewer = FixedSets.pack([FixedSet.of(found.members()[1:], True, found.bands)])
                assert np.isnan(solver.confirm(np.array([target]), fewer)).all()
            sizes.append(found.size)
    assert len(sizes) > 40 and max(sizes) > 2  # floats leave ties unproved
