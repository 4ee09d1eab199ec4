import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit.models.head import Gates, HeadModel
from axkit.models.relu import ReluModel
from axsolve.network.layer import Layer
from tests.support.brute import least, subsets
from tests.support.oracle import as_set, random_graph

# One node whose lead is 9 - 5. Its explanations are {a, b} and {a, c, d}.
MODEL = axkit.SGC(
    [[4, 0], [3, 0], [1, 0], [1, 0], [0, 1]], [0, 4], feature_names=list("abcde"), class_names=["yes", "no"]
)

GRAPH = axkit.Graph([[0]], np.ones((1, 5)), feature_names=list("abcde"), node_ids=["v"])

HEADING = "Node v -> yes (leads no by 4)\n"


class Head(HeadModel):
    kind, gate_noun, held_fixed, hops = "test", "messages", "Embeddings", 1

    def gates(self, bound):
        return Gates(
            np.array([0, 3, 3, 3]),
            np.array([2, 0, 1]),
            np.array([[3.0, 0], [1, 0], [0, 1]]),
            np.array([0, 1.0]),
        )

    def arrays(self):
        return {}

    @classmethod
    def from_arrays(cls, arrays, **options):
        return cls(1, 2)


SAMPLES = Path(__file__).parents[2] / "samples"

KNOWN = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"


def test_without_a_feature():
    assert axkit.why(MODEL, GRAPH, 0, avoid={"features": "b"}, by="feature").items.tolist() == [0, 2, 3]
    impossible = axkit.why(MODEL, GRAPH, 0, avoid={"features": [0]})
    assert (impossible.exists, impossible.size, list(impossible.enumerate())) == (False, -1, [])
    assert str(impossible) == HEADING + (
        "Impossible (scope input, domain present): with all else fixed, this change ends the lead.\n"
        '  remove:  "a" at v'
    )


def test_costs_and_keeping():
    reason = axkit.why(MODEL, GRAPH, 0, costs={"features": {"b": 5}, "hops": {0: 2}}, keep=[(0, 4)])
    assert (reason.pairs[:, 1].tolist(), reason.cost, reason.lower_bound) == ([0, 2, 3, 4], 8, 8)
    assert "Kept: 4 of 5 pairs, cost 8; none is cheaper" in str(reason)
    assert axkit.verify(MODEL, GRAPH, 0, reason.pairs).sufficient


def test_a_tie_ends_the_lead_but_towards_needs_a_win():
    tie, win = axkit.why_not(MODEL, GRAPH, 0), axkit.why_not(MODEL, GRAPH, 0, towards="no")
    assert (tie.size, tie.becomes, win.size, win.becomes) == (1, 0, 2, 1)
    assert "keeps its class, but not the margin" in str(tie)
    assert not axkit.why_not(MODEL, GRAPH, 0, keep={"features": ["a", "b"]})


def test_limits_leave_things_open():
    first = axkit.why(MODEL, GRAPH, 0)
    counted, timed, whole = first.enumerate(limit=1), first.enumerate(time_limit=0), first.enumerate()
    assert [len(list(each)) for each in (counted, timed, whole)] == [1, 1, 2]
    states = [(each.complete, each.decided) for each in (counted, timed, whole)]
    assert states == [(False, True), (False, False), (True, True)]
    roles = axkit.relevance(MODEL, GRAPH, 0, by="feature", time_limit=0)
    assert {2, 3, 4} <= set(roles.undecided) and not len(roles.irrelevant)


def test_the_order_of_columns_changes_nothing():
    moved = axkit.Graph([[0]], np.ones((1, 5)), feature_names=list("edcba"))
    assert axkit.why(MODEL, moved, 0, avoid={"features": [3]}, by="feature").items.tolist() == [1, 2, 4]
    assert axkit.why_not(MODEL, moved, 0).counterexample.toarray().tolist() == [[1, 1, 1, 1, 0]]


def test_hops_are_shortest_distances():
    path = axkit.Graph(np.eye(3, k=1) + np.eye(3, k=-1), np.ones((3, 1)))
    model = axkit.SGC([[1, 0]], [0, 0.01])
    for hop in range(3):
        assert axkit.why(model, path, 0, avoid={"hops": {0, 1, 2} - {hop}}).pairs.tolist() == [[hop, 0]]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("why", {"keep": [(0, 1)], "avoid": {"hops": [0]}}, 'cannot both keep and avoid "b" at v'),
        ("why", {"avoid": [1, 2]}, "for whole features write"),
        ("why", {"avoid": {"words": [1]}}, "takes 'pairs', 'features', 'nodes', 'hops'"),
        ("why", {"avoid": {"features": ["z"]}}, "unknown feature 'z'"),
        ("why", {"avoid": {"features": [True, False]}}, "whole number"),
        ("why", {"avoid": {"hops": [3]}}, "unknown hop 3"),
        ("why", {"avoid": {"features": [0]}, "domain": "rows"}, "takes 'nodes', 'hops'"),
        ("why", {"by": "word"}, "by must be"),
        ("why", {"costs": {1: 2}}, "costs must look like"),
        ("why", {"costs": {"features": {1: 0}}}, "a cost must be"),
        ("why", {"costs": {"features": {1: np.nan}}}, "a cost must be"),
        ("why_not", {"towards": "yes"}, "already has class"),
        ("why_not", {"towards": 2}, "unknown class 2"),
        ("why_not", {"towards": 1, "domain": "present+1"}, "another domain"),
        ("relevance", {"time_limit": -1}, "seconds"),
    ],
)
def test_bad_input_is_named(query, options, message):
    with pytest.raises(axkit.InputError, match=message):
        getattr(axkit, query)(MODEL, GRAPH, 0, **options)


def test_head_scope():
    model, graph = Head(1, 2), axkit.Graph(np.ones((3, 3)), np.ones((3, 1)))
    assert axkit.why(model, graph, 0).items.tolist() == [2]
    assert not axkit.why(model, graph, 0, avoid=[2])
    contrast = axkit.why_not(model, graph, 0)
    assert (contrast.counterexample.tolist(), contrast.becomes) == ([0, 1, 1], 1)
    assert "Change: 1 of 3 messages" in str(contrast)
    assert axkit.audit(model, graph, {0: [0.5, 0.9, 0]})[0].repair.tolist() == [2]
    assert axkit.why(model, graph, 1).size == 0 and not axkit.why_not(model, graph, 1)


def test_a_relu_layer_against_every_boolean_input():
    most = reached = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        graph = random_graph(random, 2, 2)
        layers = (
            Layer(random.normal(size=s), [0, 1], random.normal(size=(2, 3)) / 4) for s in [(2, 3), (3, 3)]
        )
        model = ReluModel(*layers)
        features, own = graph.features.toarray(), model.predict(graph)[0]
        inputs = [np.reshape(bits, (2, 2)) for bits in product([0, 1], repeat=4)]
        flips = [
            frozenset(as_set(np.argwhere(x != features)))
            for x in inputs
            if model.predict(graph.replace(features=x))[0] != own
        ]
        reasons = least([s for s in subsets(np.ndindex(2, 2)) if all(s & flip for flip in flips)])
        for query, expected in ((axkit.why, reasons), (axkit.why_not, least(flips))):
            found = query(model, graph, 0, domain="boolean").enumerate(limit=None)
            assert {frozenset(as_set(each.pairs)) for each in found} == expected
        assert as_set(axkit.relevance(model, graph, 0, domain="boolean").relevant) == set().union(*reasons)
        assert (
            frozenset(as_set(axkit.audit(model, graph, {0: []}, domain="boolean").repaired[0].pairs))
            in reasons
        )
        for goal in np.delete(np.arange(3), own):
            contrast = axkit.why_not(model, graph, 0, towards=goal, domain="boolean")
            assert not contrast or model.predict(graph.replace(features=contrast.counterexample))[0] == goal
            reached += bool(contrast)
        most = max(most, len(reasons))
    assert most > 1 and reached


def test_the_commands(cli):
    def ask(command, *options):
        status, out, err = cli(command, *KNOWN, "--nodes", "p0", *options, "--json")
        return status, json.loads(out)["answers"][0] if out else err

    status, answer = ask(
        "why", "--avoid", "feature:fitness", "--keep", "pair:p0,the", "--cost", "hop:2=3", "--count", 2
    )
    assert (status, len(answer["others"])) == (0, 1)
    assert ["p0", "the"] in answer["pairs"] and "fitness" not in {feature for _, feature in answer["pairs"]}
    assert ask("why", *(part for hop in "012" for part in ("--avoid", f"hop:{hop}")))[0] == 1
    status, answer = ask("why-not", "--towards", "Bayes", "--domain", "boolean")
    assert (status, answer["becomes"], len(answer["changes"])) == (0, "Bayes", answer["size"])
    assert ask("relevance", "--by", "feature", "--of", "feature:gene")[1]["relevant"] == ["gene"]
    assert ask("relevance", "--time-limit", 0)[0] == 3
    for option, text in (
        ("--avoid", "gene"),
        ("--avoid", "pair:p0"),
        ("--cost", "hop:2"),
        ("--keep", "node:nobody"),
    ):
        assert ask("why", option, text)[0] == 2
    assert "\n2. " in cli("why-not", *KNOWN, "--nodes", "p0", "--count", 2)[1]
