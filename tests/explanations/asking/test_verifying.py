from fractions import Fraction

import numpy as np
import pytest

import axkit
from axkit.problems.posing import pose
from tests.support.oracle import Oracle, as_set, domain_and_ends, random_graph, random_model

DOMAINS = ["present", "boolean", "around", "per feature", "per pair"]


def cases(name, ties, count, n_nodes, n_features):
    for seed in range(count):
        random = np.random.default_rng([seed, ties, DOMAINS.index(name)])
        graph = random_graph(random, n_nodes, n_features, real=name != "boolean" and not ties)
        domain, ends = domain_and_ends(name, graph, random)
        yield random, random_model(random, n_features, ties), graph, domain, ends, random.choice([0, 0, 0.25])


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("name", DOMAINS)
def test_verdicts_equal_brute_force_over_all_completions(name, ties):
    for random, model, graph, domain, ends, margin in cases(name, ties, 25, 3, 2):
        oracle = Oracle(model, graph, 0)
        pairs = as_set(np.argwhere(random.random((3, 2)) < 0.5))
        verdict = axkit.verify(model, graph, 0, sorted(pairs), domain=domain, margin=margin)
        worst = oracle.brute_force(pairs, ends)
        assert worst == oracle.naive(pairs, ends)
        assert verdict.prediction == oracle.prediction
        assert verdict.sufficient is bool(worst > margin)
        assert verdict.worst_margin == pytest.approx(float(worst), abs=1e-9)
        needed = all(oracle.naive(pairs - {pair}, ends) <= margin for pair in pairs)
        assert verdict.minimal is (verdict.sufficient and needed)
        if verdict.sufficient:
            assert verdict.counterexample is None
            continue
        changed = verdict.counterexample.toarray()
        assert all(changed[pair] == oracle.features[pair] for pair in pairs)
        assert np.all((np.minimum(*ends) <= changed) & (changed <= np.maximum(*ends)))
        assert oracle.margin(changed) == worst
        assert verdict.flips is bool(np.argmax(oracle.logits(changed)) != oracle.prediction)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("name", DOMAINS)
def test_explanations_are_sufficient_and_minimal(name, ties):
    for _, model, graph, domain, ends, margin in cases(name, ties, 12, 5, 3):
        explanations = axkit.explain(model, graph, domain=domain, margin=margin)
        for explanation in explanations:
            oracle, pairs = Oracle(model, graph, explanation.target), as_set(explanation.pairs)
            assert explanation.prediction == oracle.prediction == model.predict(graph)[explanation.target]
            if oracle.margin(oracle.features) <= margin:
                assert explanation.size == -1
                continue
            assert explanation.size == len(pairs)
            assert explanation.minimal is True
            assert oracle.naive(pairs, ends) > margin
            assert all(oracle.naive(pairs - {pair}, ends) <= margin for pair in pairs)
        verdicts = list(axkit.verify_all(model, graph, explanations))
        assert [verdict.minimal for verdict in verdicts] == [True] * np.sum(explanations.sizes >= 0)


@pytest.mark.parametrize("name", DOMAINS)
def test_margins_at_just_above_and_just_below_a_tie(name):
    """Require the very margin that a set leaves, rounded, and its two neighbours among the floats."""
    outcomes = set()
    for _, model, graph, domain, ends, _ in cases(name, False, 15, 4, 3):
        oracle, found = Oracle(model, graph, 0), axkit.explain(model, graph, [0], domain=domain)
        if found[0].size < 0:
            continue
        worst = oracle.naive(as_set(found[0].pairs), ends)
        for margin in (np.nextafter(float(worst), 0), float(worst), np.nextafter(float(worst), np.inf)):
            expected = worst > Fraction(margin)
            assert axkit.verify(model, graph, 0, found[0], margin=margin).sufficient is expected
            assert next(axkit.verify_all(model, graph, found, margin=margin)).sufficient is expected
            again = axkit.explain(model, graph, [0], domain=domain, margin=margin)[0]
            assert (oracle.naive(as_set(again.pairs), ends) > margin) if again.size >= 0 else not expected
            outcomes.add(expected)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("tiny", "sufficient"), [(0.0, False), (1e-30, True), (-1e-30, False), (5e-324, True)]
)
def test_a_term_that_floats_lose_still_decides(tiny, sufficient):
    graph = axkit.Graph([[0]], [[1, 1, 1, 1]])
    model = axkit.SGC([[1e20, 0], [tiny, 0], [0, 1e20], [1, 0]])
    assert model.predict(graph)[0] == 0
    assert axkit.verify(model, graph, 0, [(0, 0), (0, 1), (0, 2)]).sufficient is sufficient


@pytest.mark.parametrize("name", ["present", "boolean"])
def test_the_fast_check_confirms_no_altered_explanation(name):
    """Kernels check stored sets too: moved to another target or margin, they must not pass unless true."""
    for random, model, graph, domain, _, _ in cases(name, False, 15, 6, 4):
        found = axkit.explain(model, graph, domain=domain)
        setting = pose(model, graph, domain, random.choice([0, 0.1]))
        targets = random.permutation(6)
        for explanation, target, worst in zip(
            found, targets, setting.confirm(targets, found.part(0)), strict=True
        ):
            verdict = axkit.verify(
                model, graph, target, explanation.pairs, domain=domain, margin=setting.margin
            )
            assert np.isnan(worst) or (verdict.minimal and worst == pytest.approx(verdict.worst_margin))


def test_rows_equal_brute_force():
    for random, model, graph, *_ in cases("present", False, 20, 4, 3):
        oracle, kept = Oracle(model, graph, 0), axkit.explain(model, graph, [0], domain="rows")[0]
        for rows in (kept.items, np.flatnonzero(random.random(4) < 0.5)):
            factors = [np.where(np.isin(range(4), rows), 1, corner) for corner in np.ndindex(2, 2, 2, 2)]
            worst = min(oracle.margin(factor[:, None] * oracle.features) for factor in factors)
            assert axkit.verify(model, graph, 0, rows, domain="rows").sufficient is bool(worst > 0)
        assert axkit.verify(model, graph, 0, kept).minimal is (kept.size >= 0)


@pytest.mark.parametrize(("domain", "step"), [("present", 9), ("boolean", 450)])
def test_integer_weights_on_cora_make_real_ties(data_dir, domain, step):
    graph = axkit.load_graph(data_dir / "planetoid/Cora")
    model = axkit.SGC(np.random.default_rng(0).integers(-1, 2, (graph.n_features, 3)))
    explanations = axkit.explain(model, graph, [3, 2544, *range(0, graph.n_nodes, step)], domain=domain)
    for explanation in explanations:
        assert axkit.verify(model, graph, explanation.target, explanation).minimal is (explanation.size >= 0)
