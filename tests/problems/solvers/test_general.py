"""Deletions, against running the model on every subgraph; and the feature domains on any network."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.network_model import NetworkModel
from axkit.problems.solvers.general import GeneralSetting
from axsolve.general import fields
from tests.support.networks import random_adjacency, random_network

SAMPLES = Path(__file__).parents[2] / "samples"
KNOWN = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
IDENTITY = axkit.SGC(np.eye(2), hops=1)


def star(weights=(1, 1, 1), directed=False):
    """The centre is of class 0 on its own, and of class 1 with node 1."""
    adjacency = np.zeros((4, 4))
    adjacency[1:, 0] = weights
    features = [[1, 0], [0, 3], [0.1, 0], [0.1, 0]]
    return axkit.Graph(adjacency if directed else adjacency + adjacency.T, features, node_ids="abcd")


def without(graph, gone):
    adjacency = graph.adjacency.toarray()
    for each in gone:
        if np.ndim(each):
            adjacency[tuple(each)] = 0
            if not graph.is_directed:
                adjacency[tuple(each[::-1])] = 0
        else:
            adjacency[each] = adjacency[:, each] = 0
    return graph.replace(adjacency=adjacency)


@pytest.mark.parametrize("seed", range(12))
def test_every_answer_agrees_with_running_the_model(seed):
    random = np.random.default_rng(seed)
    domain, budget = ("edges", "nodes")[seed % 2], (None, None, 1)[seed % 3]
    graph = axkit.Graph(random_adjacency(random, 5, 6), random.normal(size=(5, 3)))
    model = NetworkModel(random_network(random, 3)) if seed > 3 else axkit.SGC(random.normal(size=(3, 3)))
    adjacency, asked = graph.adjacency.toarray(), {"domain": domain, "budget": budget}
    edges = list(map(tuple, np.argwhere(adjacency if graph.is_directed else np.triu(adjacency)).tolist()))
    every, classes = edges if domain == "edges" else range(5), model.predict(graph)
    most = len(every) if budget is None else budget
    subsets = [gone for size in range(most + 1) for gone in combinations(every, size)]
    logits = {gone: model.logits(without(graph, gone)) for gone in subsets}
    for found in axkit.explain(model, graph, minimum=True, time_limit=30, **asked):
        t = found.target
        leads = {
            g: z[t, classes[t]] - np.delete(z[t], classes[t]).max() for g, z in logits.items() if t not in g
        }
        flips = [set(gone) for gone, lead in leads.items() if lead <= 0]
        kept = set(map(tuple, found.edges.tolist())) if domain == "edges" else set(found.items.tolist())
        assert found.exists and all(kept & gone for gone in flips)
        assert found.lower_bound == found.size == len(found.needed)
        for fewer in combinations(every, found.size - 1) if kept else ():
            assert not all(gone.intersection(fewer) for gone in flips)
        verdict, change = axkit.verify(model, graph, t, [], **asked), axkit.why_not(model, graph, t, **asked)
        assert (verdict.sufficient, change.exists) == (not flips, bool(flips))
        if flips:
            assert change.size == change.lower_bound == min(map(len, flips)) == len(change.removed)
            left = without(graph, verdict.removed)
            assert model.predict(left)[t] != classes[t] and verdict.flips
            assert (left.adjacency != verdict.counterexample).nnz == 0


@pytest.mark.parametrize("domain", ["present", "rows", "boolean", "around:0.3"])
def test_the_feature_domains_serve_any_network(domain):
    random = np.random.default_rng(5)
    graph = axkit.Graph(random_adjacency(random, 4, 4), random.integers(2, size=(4, 3)))
    model = NetworkModel(random_network(random, 3))
    found = axkit.explain(model, graph, domain=domain)
    assert isinstance(found.setting, GeneralSetting) and found.sizes.max() > 0
    assert all(axkit.verify_all(model, graph, found))
    largest = found[found.sizes.argmax()]
    verdict = axkit.verify(model, graph, largest.target, [], domain=domain)
    assert model.predict(graph.replace(features=verdict.counterexample))[largest.target] != largest.prediction
    assert verdict.removed is None and "Proved" in str(largest) and "NOT sufficient" in str(verdict)


def test_a_subgraph_in_words():
    found = axkit.explain(IDENTITY, star((2500, 1, 1), directed=True), domain="edges")
    assert str(found[0]).splitlines()[1:] == [
        "Kept: 1 of 3 edges; minimal",
        "  b -> a   weight 2,500",
        "Proved (scope input, domain edges): holds whichever other edges are deleted. "
        "Added edges and changed features are not covered.",
    ]
    assert "No edge is needed: the node's own features decide." in str(found[1])
    assert found[0].to_frame().values.tolist() == [["a", "b", "a", 2500]] == found.to_frame().values.tolist()
    limited = str(axkit.explain(IDENTITY, star(), [0], domain="edges", budget=0)[0])
    assert "domain edges, budget 0" in limited and "up to 0 edges in all" in limited and "own" not in limited


def test_an_edge_is_named_either_way_round_only_in_a_symmetric_graph():
    verdict = axkit.verify(IDENTITY, star(), 0, [(1, 0), (0, 1)], domain="edges")
    assert (verdict.size, verdict.sufficient, verdict.minimal) == (1, True, True)
    with pytest.raises(axkit.InputError, match=r"no edge c -- b$"):
        axkit.verify(IDENTITY, star(), 0, [(2, 1)], domain="edges")
    with pytest.raises(axkit.InputError, match="no edge a -> b; it is directed, and has the reverse"):
        axkit.verify(IDENTITY, star(directed=True), 0, [(0, 1)], domain="edges")
    assert axkit.verify(IDENTITY, star(), 0, [0, 1], domain="nodes").minimal  # the target is no member


def test_a_replay_may_leave_the_graph_unweighted():
    graph, model = star((2, 1, 1)), IDENTITY.replace(contract={"weighted": True, "directed": False})
    with pytest.raises(axkit.InputError, match="these all weigh 1"):
        model.predict(without(graph, [(0, 1)]))
    removed = axkit.verify(model, graph, 0, [], domain="edges").removed
    assert removed.tolist() == [[0, 1]] and model.predict(without(graph, removed))[0] == 0


def test_a_near_tie_is_undecided_also_in_a_file(tmp_path):
    graph = axkit.Graph([[0, 1], [1, 0]], [[1, 1 + 2**-52]] * 2)
    found = axkit.explain(IDENTITY, graph, domain="edges", output=tmp_path / "found")
    assert found.undecided.all() and (found[0].exists, found[0].minimal, found[0].size) == (None, None, -1)
    texts = found[0], repr(found[0]), axkit.verify(IDENTITY, graph, 0, [(0, 1)], domain="edges")
    for text in map(str, (*texts, axkit.why(IDENTITY, graph, 0, domain="edges"))):
        assert "ndecided" in text and "Proved" not in text and "No explanation" not in text


def test_preferences_name_edges_their_ends_and_hops():
    graph = star()
    for avoid in ([(1, 0)], {"nodes": ["b"]}, {"hops": [1]}):
        assert axkit.why(IDENTITY, graph, 0, avoid=avoid, domain="edges").removed.tolist() == [[0, 1]]
    assert axkit.why(IDENTITY, graph, 0, keep=[("d", "a")], domain="edges").edges.tolist() == [[0, 1], [0, 3]]
    assert axkit.why_not(IDENTITY, graph, 0, towards=0, domain="nodes").items.tolist() == [1]
    roles = axkit.relevance(IDENTITY, graph, 0, domain="edges")
    assert roles.necessary.tolist() == [[0, 1]] and len(roles.irrelevant) == 2


def test_constant_features_make_edges_the_models_own_domain(tmp_path):
    graph = axkit.load_graph(KNOWN[1])
    assert axkit.SGC.fit(graph).domain == axkit.load_model(KNOWN[0]).domain == "present"
    graph = axkit.Graph(graph.adjacency, np.ones((graph.n_nodes, 2)), graph.labels)
    axkit.SGC.fit(graph).save(tmp_path / "model")
    assert (
        axkit.explain(axkit.load_model(tmp_path / "model"), graph, [0], budget=1).domain == "edges, budget 1"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 1}, "needs the domain edges or nodes"),
        ({"domain": "edges", "budget": -1}, "whole number"),
        ({"domain": "nodes", "budget": 1.5}, "whole number"),
    ],
)
def test_a_bad_budget_is_named(options, message):
    with pytest.raises(axkit.InputError, match=message):
        axkit.explain(IDENTITY, star(), **options)


def test_a_field_past_the_limit_is_refused_before_any_work(monkeypatch):
    adjacency = sparse.block_diag([sparse.csr_array((200, 200)), star().adjacency])
    monkeypatch.setattr(fields, "MAX_LINKS", 5)
    monkeypatch.setattr(GeneralSetting, "explain", None)
    with pytest.raises(axkit.InputError, match=r"node '200': .*past the limit of 5; leave this target out"):
        axkit.explain(IDENTITY, axkit.Graph(adjacency, np.ones((204, 2))), domain="edges")


@pytest.mark.parametrize("domain", ["edges", "nodes"])
def test_the_commands(cli, tmp_path, domain):
    table, changes, asked = tmp_path / "found.csv", tmp_path / "changes.csv", ("--domain", domain)
    status, _, advice = cli("explain", *KNOWN, *asked, "--budget", 2, "-o", table)
    assert status == 0 and "--budget 2" in advice
    told = asked if domain == "nodes" else ()
    figures = json.loads(cli("verify", *KNOWN, table, *told, "--budget", 2, "--json")[1])
    assert (figures["domain"], figures["budget"], figures["minimal"]) == (domain, 2, len(figures["verdicts"]))
    assert cli("verify", *KNOWN, table, *told, "--counterexamples", changes)[0] == 1
    header, first = changes.read_text().splitlines()[:2]
    assert header == f"target,{'node' if told else 'source,destination'},from,to" and first.endswith(
        "1.0,0.0"
    )
    assert cli("verify", *KNOWN, table, *told, "--repair", "-o", tmp_path / "whole")[0] == 1
    assert cli("verify", *KNOWN, tmp_path / "whole")[0] == 0
    target = first.split(",")[0]
    (answer,) = json.loads(cli("why-not", *KNOWN, "--nodes", target, *asked, "--json")[1])["answers"]
    assert len(answer["items" if told else "edges"]) == answer["size"] == answer["lower_bound"] > 0


@pytest.mark.parametrize(
    ("row", "message"), [("p0,p0,", "both a source and"), ("p0,p0,p0", "no edge p0 -- p0")]
)
def test_a_bad_row_of_edges_is_placed(cli, tmp_path, row, message):
    (tmp_path / "claims.csv").write_text(f"target,source,destination\n{row}\n")
    status, _, error = cli("verify", *KNOWN, tmp_path / "claims.csv")
    assert status == 2 and "line 2" in error and message in error
