from fractions import Fraction

import numpy as np
import pytest

import axkit
from axkit.problems.posing import pose
from axkit.problems.solvers import linear
from axsolve.linear.covering.cheapest import cheapest
from tests.support.brute import Case
from tests.support.oracle import as_set, domain_and_ends, random_graph, random_model


@pytest.mark.parametrize("name", ["present+1", "present+2", "present+5"])
def test_verdicts_and_explanations_equal_brute_force(name):
    sizes = set()
    for seed in range(30):
        case = Case(seed, name, 4, 3)
        pairs = frozenset(as_set(np.argwhere(case.random.random((4, 3)) < 0.7)))
        verdict = case.ask(axkit.verify, sorted(pairs))
        assert verdict.sufficient is case.suffices(pairs)
        assert verdict.worst_margin == pytest.approx(float(case.worst(pairs)), abs=1e-9)
        if not verdict:
            assert case.allows(changed := verdict.counterexample.toarray(), pairs)
            assert case.oracle.margin(changed) <= case.margin
        for minimum in (False, True):
            found = axkit.explain(case.model, case.graph, minimum=minimum, **case.options)
            kept = frozenset(as_set(found[0].pairs))
            assert (found[0].size >= 0) is case.suffices(case.pairs) is case.suffices(kept)
            assert not any(case.suffices(kept - {pair}) for pair in kept)
            assert all(each.minimal for each in axkit.verify_all(case.model, case.graph, found))
            sizes.add(min(found[0].size, 1))
    assert sizes == {-1, 0, 1}


def test_margins_next_to_a_tie():
    outcomes = set()
    for seed in range(0, 80, 2):
        case = Case(seed, "present+2", 4, 3)
        found = axkit.explain(case.model, case.graph, [0], domain="present+2")
        if found[0].size < 0:
            continue
        worst = case.worst(frozenset(as_set(found[0].pairs)))
        for margin in (np.nextafter(float(worst), 0), float(worst), np.nextafter(float(worst), np.inf)):
            (verdict,) = axkit.verify_all(case.model, case.graph, found, margin=margin)
            assert verdict.sufficient is (worst > Fraction(margin))
            assert verdict or case.oracle.margin(verdict.counterexample.toarray()) <= Fraction(margin)
            outcomes.add(verdict.sufficient)
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", ["boolean", "around", "per feature"])
def test_cuts_bracket_the_optimum_without_a_search(name, monkeypatch):
    monkeypatch.setattr(linear, "_SEARCHED_PAIRS", 0)
    gaps = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        graph, model = (
            random_graph(random, 6, 8, real=name != "boolean"),
            random_model(random, 8, seed % 3 == 0),
        )
        domain = domain_and_ends(name, graph, random)[0]
        found = axkit.explain(model, graph, domain=domain, minimum=True)
        assert np.all(found.sizes <= axkit.explain(model, graph, domain=domain).sizes)
        assert all(each.sufficient and each.minimal for each in axkit.verify_all(model, graph, found))
        for each in found:
            if best := cheapest(pose(model, graph, domain).problem(each.target)[0]):
                assert each.lower_bound <= best.fixed.sum() <= each.size == len(each.pairs)
                gaps.append(each.size - each.lower_bound)
    assert np.mean(gaps) < 0.3


def test_boolean_explanations_stay_compact_and_follow_the_columns(tmp_path):
    random = np.random.default_rng(0)
    names = [f"f{j}" for j in range(300)]
    graph = random_graph(random, 12, 300).replace(
        features=random.random((12, 300)) < 0.05, feature_names=names
    )
    model = axkit.SGC(random.normal(size=(300, 4)), hops=2).replace(feature_names=names)
    turned = graph.replace(features=graph.features[:, ::-1], feature_names=names[::-1])
    found = axkit.explain(model, turned, domain="boolean", minimum=True)
    assert sum(len(part.listed) for _, part in found.parts()) < found.sizes.sum() / 10
    assert np.all(found.sizes - found.lower_bounds <= 2)
    found.save(tmp_path / "e.npz")
    loaded = axkit.load_explanations(tmp_path / "e.npz", model=model, graph=graph)
    assert (loaded.method, loaded.lower_bounds.tolist()) == ("minimum-1", found.lower_bounds.tolist())
    assert all(each.sufficient and each.minimal for each in axkit.verify_all(model, graph, loaded))
