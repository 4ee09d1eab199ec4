from itertools import product

import numpy as np
import pytest

import axkit
from axkit.explanations.asking.queries import relevance, why, why_not
from axkit.problems import setting
from axsolve.search.groups import GroupedProblem
from tests.support.brute import Case, least, subsets
from tests.support.oracle import as_set

DOMAINS = ["present", "present+1", "boolean", "per pair"]

UNITS = ["pair", "feature", "node"]


@pytest.fixture(params=["linear", "by checks alone"])
def exact(request, monkeypatch):
    """Whether the linear shortcuts are on. Without them the code is what other forms of system get."""
    if request.param != "linear":
        monkeypatch.setattr(setting, "over_groups", GroupedProblem)
    return request.param == "linear"


def named(units):
    return frozenset(as_set(units) if np.ndim(units) == 2 else units.tolist())


def units_of(finding, by):
    return named(finding.pairs if by == "pair" else finding.items)


def wishes(case):
    pairs = sorted(case.pairs)
    fate = case.random.choice(3, len(pairs), p=[0.15, 0.15, 0.7])
    keep, avoid = ({pair for pair, own in zip(pairs, fate, strict=True) if own == k} for k in (0, 1))
    return keep, avoid, dict(zip(pairs, case.random.choice([0.5, 1, 2.25, 7], len(pairs)), strict=True))


@pytest.mark.parametrize("name", DOMAINS)
def test_enumeration_necessity_and_relevancy(name, exact):
    most = 0
    for seed, by in enumerate(UNITS * 10):
        case = Case(seed, name)
        reasons, changes = case.explanations(by)
        for query, expected in ((why, reasons), (why_not, changes)):
            first = case.ask(query, by=by)
            sets = first.enumerate(limit=None)
            found = [units_of(each, by) for each in sets]
            assert sets.complete
            assert (len(found), set(found)) == (len(expected), expected)
            assert first.exists is bool(expected)
            if expected:
                assert first.lower_bound <= min(map(len, expected)) <= first.size
                assert first.lower_bound == first.size or not exact
        roles = case.ask(relevance, by=by)
        assert not len(roles.undecided)
        assert named(roles.relevant) == frozenset().union(*reasons)
        assert named(roles.necessary) == (frozenset.intersection(*reasons) if reasons else frozenset())
        assert not named(roles.irrelevant) & named(roles.relevant)
        most = max(most, len(reasons))
    assert most > 2


def test_subset_sums(exact):
    """Whole-number losses with gaps between their sums, where a variable can lose and yet never matter."""
    hidden = most = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        losses = random.choice([0, 1, 6, 6, 12, 18], (8, random.integers(1, 4)))
        slack = random.integers(1, 40, losses.shape[1])
        model = axkit.SGC(np.column_stack([np.zeros(8), -losses]), [0, *(losses.sum(axis=0) - slack)])
        reasons = least(
            [s for s in subsets(range(8)) if np.all(np.delete(losses, list(s), 0).sum(0) < slack)]
        )
        graph = axkit.Graph([[0]], np.ones((1, 8)))
        hitting = least([s for s in subsets(range(8)) if all(s & reason for reason in reasons)])
        for query, expected in ((why, reasons), (why_not, hitting)):
            assert {
                named(each.items) for each in query(model, graph, 0, by="feature").enumerate(limit=None)
            } == expected
        roles, most = relevance(model, graph, 0, by="feature"), max(most, len(reasons))
        assert named(roles.relevant) == frozenset().union(*reasons)
        assert named(roles.irrelevant) == set(range(8)) - named(roles.relevant)
        hidden += losses[roles.irrelevant].any() and len(roles.relevant) > 0
    assert hidden > 3 and most > 10


@pytest.mark.parametrize("name", DOMAINS)
def test_preferences(name, exact):
    outcomes = set()
    for seed in range(24):
        case = Case(seed, name)
        keep, avoid, costs = wishes(case)
        reason = case.ask(why, keep=keep, avoid=avoid, costs={"pairs": costs})
        allowed = [s for s in subsets(case.pairs - keep - avoid) if case.suffices(s | keep)]
        assert reason.exists is bool(allowed)
        outcomes.add(reason.exists)
        if not allowed:
            assert case.allows(changed := reason.counterexample.toarray(), case.pairs - avoid)
            assert case.oracle.margin(changed) <= case.margin
            continue
        chosen = named(reason.pairs) - keep
        assert chosen in least(allowed)
        assert reason.cost == sum(map(costs.get, as_set(reason.pairs)))
        assert sum(map(costs.get, chosen)) == min(sum(map(costs.get, s)) for s in allowed) or not exact
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", DOMAINS)
def test_contrasts_are_cheapest_and_come_with_their_input(name, exact):
    for seed in range(24):
        case = Case(seed, name)
        keep, _, costs = wishes(case)
        contrast = case.ask(why_not, keep=keep, costs={"pairs": costs})
        allowed = [s for s in subsets(case.pairs - keep) if not case.suffices(case.pairs - s)]
        assert contrast.exists is bool(allowed)
        if allowed:
            assert named(contrast.pairs) in least(allowed)
            assert contrast.cost == min(sum(map(costs.get, s)) for s in allowed) or not exact
            assert case.allows(
                changed := contrast.counterexample.toarray(), case.pairs - named(contrast.pairs)
            )
            assert case.oracle.margin(changed) <= case.margin
            assert contrast.becomes == np.argmax(case.oracle.logits(changed))


@pytest.mark.parametrize("by", ["pair", "node"])
@pytest.mark.parametrize("name", ["present", "boolean", "around"])
def test_towards_a_class(name, by, exact):
    outcomes = set()
    for seed in range(8):
        case = Case(seed, name, *((2, 2) if name == "around" else (3, 2)))
        oracle, features = case.oracle, case.oracle.features
        values = [{features[p], *(end[p] for end in case.ends)} for p in sorted(case.pairs)]
        corners = [np.reshape(corner, features.shape) for corner in product(*values)]
        logits = list(map(oracle.logits, corners))
        for goal in np.delete(np.arange(case.model.n_classes), oracle.prediction):

            def wins(logits, goal=goal, case=case):
                return logits[goal] - max(np.delete(logits, goal)) > case.margin

            moved = [corner != features for corner, own in zip(corners, logits, strict=True) if wins(own)]
            sizes = [np.sum(each.any(axis=1) if by == "node" else each) for each in moved]
            contrast = case.ask(why_not, towards=goal, by=by)
            outcomes.add(contrast.exists)
            if contrast:
                assert contrast.becomes == goal
                assert wins(oracle.logits(changed := contrast.counterexample.toarray()))
                assert case.allows(changed, case.pairs - named(contrast.pairs))
                assert contrast.lower_bound <= min(sizes) <= contrast.size
                assert contrast.size == min(sizes) or not exact
            else:
                assert not sizes or (contrast.exists is None and not exact)
    assert {True, False if exact else None} <= outcomes
