import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.problems import setting
from axkit.problems.posing import pose
from axsolve.search.groups import GroupedProblem
from tests.support.brute import Case, subsets
from tests.support.oracle import as_set

# One node whose lead is 9 - 5: features 0 and 1 together suffice, and so do 0, 2 and 3.
MODEL = axkit.SGC([[4, 0], [3, 0], [1, 0], [1, 0], [0, 1], [9, 0]], [0, 4])

GRAPH = axkit.Graph([[0]], [[1, 1, 1, 1, 1, 0]])


class Tensor:
    """As much of a torch tensor as axkit uses."""

    def __init__(self, values):
        self.detach = self.cpu = self.to_dense = lambda: self
        self.is_floating_point = lambda: False
        self.numpy = lambda: np.array(values)


SCORES = [[0.9, 0.1, 0.5, 0, 0.3, 0.95]]

SAMPLES = Path(__file__).parents[2] / "samples"

KNOWN = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"


@pytest.mark.parametrize("linear", [True, False])
@pytest.mark.parametrize("name", ["present", "present+1", "boolean"])
def test_prefix_repair_and_trim_equal_brute_force(name, linear, monkeypatch):
    if not linear:
        monkeypatch.setattr(setting, "over_groups", GroupedProblem)
    repairs = trims = 0
    for seed in range(30):
        case = Case(seed, name)
        scores = case.random.normal(size=(3, 2))
        (audit,) = audits = axkit.audit(case.model, case.graph, {0: scores}, **case.options)
        claimed = frozenset(as_set(np.argwhere(scores > 0)))
        assert audit.decided
        assert audit.verdict.sufficient is case.suffices(claimed)
        if not case.suffices(case.pairs):
            assert (audit.prefix, audit.repair, audit.trim, len(audits.repaired)) == (None, None, None, 0)
            continue
        variables = as_set(pose(case.model, case.graph, **case.options).problem(0)[1].rows)
        ranking = sorted(variables, key=lambda pair: -scores[pair])
        assert audit.prefix == min(k for k in range(7) if case.suffices(ranking[:k]))
        repair, trim = as_set(audit.repair), as_set(audit.trim)
        final = (claimed | repair) - trim
        assert trim <= claimed and not repair & claimed
        assert final == as_set(audits.repaired[0].pairs)
        assert case.suffices(final) and not any(case.suffices(final - {pair}) for pair in final)
        if linear:
            assert len(repair) == min(len(s) for s in subsets(case.pairs) if case.suffices(claimed | s))
            assert len(trim) == max(len(s) for s in subsets(claimed) if case.suffices((claimed | repair) - s))
        repairs, trims = repairs + len(repair), trims + len(trim)
    assert repairs and trims


@pytest.mark.parametrize(
    "claims",
    [
        {0: SCORES},
        {0: sparse.csr_array(SCORES)},
        {0: Tensor(SCORES)},
        {0: [(0, 5), (0, 0), (0, 2), (0, 0), (0, 4), (0, 1)]},
        {0: SimpleNamespace(node_mask=Tensor(SCORES))},
        [SimpleNamespace(node_mask=Tensor(SCORES), index=Tensor([0]))],
        SimpleNamespace(node_mask=Tensor(SCORES), index=0),
    ],
)
def test_every_form_of_a_ranking(claims):
    audit = axkit.audit(MODEL, GRAPH, claims, top=3)[0]
    assert (audit.verdict.sufficient, audit.verdict.size, audit.prefix) == (False, 3, 4)
    assert (audit.repair.tolist(), audit.trim.tolist()) in [
        ([[0, 1]], [[0, 2], [0, 4]]),
        ([[0, 3]], [[0, 4]]),
    ]
    assert axkit.audit(MODEL, GRAPH, claims)[0].trim.tolist() == [[0, 2], [0, 4], [0, 5]]


@pytest.mark.parametrize("domain", ["present", "rows"])
def test_a_side_of_length_one_stands_for_all(domain):
    model, graph = axkit.load_model(KNOWN[0]), axkit.load_graph(KNOWN[1])
    random, answers = np.random.default_rng(0), set()
    for node in range(12):
        shape = (graph.n_nodes, 1) if node % 2 or domain == "rows" else (1, graph.n_features)
        mask = random.random(shape) * (random.random(shape) < 0.5)
        short, full = (
            axkit.audit(model, graph, {node: each}, domain=domain)[node]
            for each in (mask, np.broadcast_to(mask, graph.features.shape))
        )
        assert (short.prefix, len(short.repair)) == (full.prefix, len(full.repair))
        verdict = axkit.verify(model, graph, node, SimpleNamespace(node_mask=Tensor(mask)), domain=domain)
        assert verdict.sufficient is short.verdict.sufficient is full.verdict.sufficient
        assert axkit.verify(model, graph, node, (mask > 0) * 1, domain=domain).size == verdict.size
        answers.add(verdict.sufficient)
    assert answers == {True, False}


def test_own_explanations_need_nothing_and_set_the_size():
    model, graph = axkit.load_model(KNOWN[0]), axkit.load_graph(KNOWN[1])
    own = axkit.explain(model, graph, domain="present+1")
    audits = axkit.audit(model, graph, own)
    assert audits.repaired.domain == "present+1"
    assert [(len(each.repair), len(each.trim)) for each in audits] == [(0, 0)] * np.sum(own.sizes >= 0)
    masks = {each.verdict.target: np.ones((1, graph.n_features)) for each in audits}
    sizes = [each.verdict.size for each in axkit.audit(model, graph, masks, top=own)]
    assert sizes == own.sizes[own.sizes >= 0].tolist()
    assert str(audits).startswith(f"Audited {len(audits)} explanations: {len(audits)} sufficient")


@pytest.mark.parametrize(
    ("claims", "options", "message"),
    [
        ({0: np.ones((2, 6))}, {}, "a mask of 1 x 6"),
        ({0: [[np.nan] * 6]}, {}, "finite"),
        ({0: [(0, 6)]}, {}, "unknown feature 6"),
        ({1: []}, {}, "node"),
        (np.ones((1, 6)), {}, "expected a dict"),
        (SimpleNamespace(node_mask=SCORES), {}, "does not say its node"),
        ({0: SimpleNamespace(edge_mask=[1])}, {"domain": "present"}, "no node_mask"),
        ({0: SimpleNamespace(node_mask=SCORES, index=7)}, {}, "is of node '7'"),
        ({0: SCORES}, {"top": -1}, "whole number"),
        ({0: SCORES}, {"top": {}}, "no size for node 0"),
        ({0: SCORES}, {"time_limit": -1}, "seconds"),
    ],
)
def test_bad_input_is_named(claims, options, message):
    with pytest.raises(axkit.InputError, match=message):
        axkit.audit(MODEL, GRAPH, claims, **options)


def test_repair_on_the_command_line(cli, tmp_path):
    claims, repaired = tmp_path / "claims.csv", tmp_path / "repaired.csv"
    claims.write_text("target;node;feature;score\np0;;gradient;0,9\np0;;gene;-0,5\np3;;;1\np3;p3;prior;0\n")
    status, out, _ = cli("verify", *KNOWN, claims, "--repair", "-o", repaired)
    assert status == 1
    assert "Repair: add" in out and "Trim: drop" in out
    assert cli("verify", *KNOWN, repaired)[0] == 0
    first, second = json.loads(cli("verify", *KNOWN, claims, "--repair", "--json")[1])["verdicts"]
    assert {feature for _, feature in first["trim"]} == {"gradient"}
    assert (second["target"], second["size"], second["prefix"]) == ("p3", 0, None)
    best = json.loads(cli("verify", *KNOWN, claims, "--repair", "--top", 1, "--json")[1])["verdicts"][0]
    assert best["size"] == first["size"] == 2  # one row: that feature at both nodes that have it
    changes = tmp_path / "changes.csv"
    status, out, _ = cli("verify", *KNOWN, claims, "--top", 1, "--counterexamples", changes)
    assert (status, "Repair: add" in out, "\np3," in changes.read_text()) == (1, True, True)
