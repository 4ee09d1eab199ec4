"""The present+k domain."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import axkit
from tests.support.brute import Case
from tests.support.oracle import as_set

SAMPLES = Path(__file__).parents[1] / "samples"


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


def test_the_counterexample_adds_the_users_column():
    model = axkit.SGC([[2, 0], [0, 1], [0, 3]], feature_names=["a", "b", "c"])
    graph = axkit.Graph([[0]], [[0, 1, 0]], feature_names=["c", "a", "b"])
    verdict = axkit.verify(model, graph, 0, [(0, 1)], domain="present+1")
    assert verdict.counterexample.toarray().tolist() == [[1, 1, 0]]
    assert verdict.flips
    assert 'add:     "c"' in str(verdict)


def test_a_file_records_k(tmp_path, cli):
    known = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    assert cli("explain", *known, "--domain", "present+1", "-o", tmp_path / "found.npz")[0] == 0
    assert axkit.load_explanations(tmp_path / "found.npz").domain == "present+1"
    status, out, _ = cli("verify", *known, tmp_path / "found.npz")
    assert status == 0
    assert "even if any one absent feature is added" in out
    assert cli("verify", *known, tmp_path / "found.npz", "--domain", "present+9")[0] == 1


@pytest.mark.parametrize(
    "text", ["present+", "present+k", "present+-1", "present+1.5", "present+1001", "rows+1"]
)
def test_bad_counts_are_refused(text):
    with pytest.raises(axkit.InputError, match=r"present\+K"):
        axkit.explain(axkit.SGC([[1, 0]]), axkit.Graph([[0]], [[1]]), domain=text)
