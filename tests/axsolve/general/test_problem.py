"""Explanations, smallest sets and smallest changes against all subsets."""

from itertools import product
from math import inf

import numpy as np
import pytest

from axsolve.search.groups import over_groups
from axsolve.search.smallest import smallest
from tests.support.networks import Case


def cases(kind):
    """Problems that some deletion refutes, each with a test of sufficiency by brute force."""
    for seed in range(40):
        case = Case(seed, kind)
        prediction, rows = int(case.logits([], []).argmax()), case.problem()[1]
        if not 2 <= len(rows) <= 6:
            continue
        points = np.array(list(product((0, 1), repeat=len(rows))), bool)
        points = points[(~points).sum(axis=1) <= (inf if case.budget is None else case.budget)]
        leads = np.array([case.lead(rows, point, prediction) for point in points])
        if leads[-1] - leads.min() > 1e-3:
            required = 0.6 * leads[-1] + 0.4 * max(leads.min(), 0) - 1e-4
            losing = points[leads <= required]
            if required > 0 and len(losing):
                yield case.problem(required)[0], losing


def suffices(losing, fixed):
    return not losing[:, fixed].all(axis=1).any()


@pytest.mark.parametrize("kind", ["edges", "nodes"])
def test_every_search_agrees_with_brute_force(kind):
    count = 0
    for problem, losing in cases(kind):
        found, positions = problem.explain(), np.arange(problem.n_variables)
        assert suffices(losing, found.fixed) and problem.check(found.fixed).sufficient
        assert found.minimal and problem.minimal(found.fixed)
        assert not any(suffices(losing, found.fixed & (positions != v)) for v in positions[found.fixed])

        subsets = np.array(list(product((False, True), repeat=problem.n_variables)))
        best = smallest(problem, found, inf)
        assert best.fixed.sum() == best.lower_bound == min(s.sum() for s in subsets if suffices(losing, s))
        assert suffices(losing, best.fixed)

        change = over_groups(problem, positions, None).cheapest_change(np.ones(len(positions)))
        assert (~change.fixed).sum() == change.lower_bound == (~losing).sum(axis=1).min()
        assert not suffices(losing, change.fixed)
        count += 1
    assert count >= 8


def test_slopes_are_what_single_deletions_take_away():
    case = next(case for seed in range(50) if (case := Case(seed, "edges")).problem()[0].n_variables > 3)
    problem, rows = case.problem()
    rival = int(problem.prediction == 0)
    changes = np.array([case.logits([], []) - case.logits([row], [0]) for row in rows])
    assert problem.slopes(0) == pytest.approx(changes[:, problem.prediction] - changes[:, rival], abs=1e-6)
