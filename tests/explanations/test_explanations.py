import contextlib
import copy
from pathlib import Path

import numba
import numpy as np
import pytest

import axkit
from axkit import InputError
from axsolve.network.propagation import Propagation
from tests.support.oracle import as_set, random_graph, random_model

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    graph = random_graph(random, 40, 6).replace(feature_names="abcdef")
    return random_model(random, 6).replace(feature_names="abcdef"), graph


def pairs_of(explanations, names=None):
    return [{(u, names[j] if names else j) for u, j in each.pairs.tolist()} for each in explanations]


def test_an_explanation_reads_well():
    graph = axkit.Graph(
        [[0, 1], [1, 0]], [[1, 0, 1], [1, 1, 0]], None, ["gene", "net", "the"], None, ["a", "b"]
    )
    model = axkit.SGC([[2, 0], [0, 3], [0, 0]], hops=1, class_names=["Genetic", "Neural"])
    assert axkit.explain(model, graph)[0].describe(detail=True) == (
        "Node a -> Genetic (leads Neural by 0.5)\n"
        "Kept: 2 of 4 pairs (1 feature, 2 nodes); minimal\n"
        '  for:     "gene" x2 +2.00\n'
        "  hop 0: 1 of 1 node, +1.00\n"
        '    a +1.00: "gene" +1.00\n'
        "  hop 1: 1 of 1 node, +1.00\n"
        '    b +1.00: "gene" +1.00\n'
        "Proved (scope input, domain present): holds whichever other features are removed. "
        "Added features or edges are not covered."
    )


def test_ties_empty_rows_and_empty_explanations_are_ordinary():
    graph = axkit.Graph(np.zeros((3, 3)), [[0, 0], [1, 1], [1, 0]])
    assert axkit.explain(axkit.SGC(np.eye(2)), graph).sizes.tolist() == [-1, -1, 1]
    biased = axkit.explain(axkit.SGC(np.eye(2), [5, 0]), graph)
    assert biased.sizes.tolist() == [0, 0, 0]
    assert biased[1].pairs.shape == (0, 2)
    assert "Kept: 0 of 2" in str(biased[1])
    assert len(axkit.explain(axkit.SGC(np.eye(2)), graph, [])) == 0
    assert len(axkit.explain(axkit.SGC(np.eye(2)), axkit.Graph(np.zeros((0, 0)), np.zeros((0, 2))))) == 0


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_threads_node_choice_and_column_order_change_nothing(case, domain):
    model, graph = case
    expected = pairs_of(axkit.explain(model, graph, domain=domain), graph.feature_names)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert pairs_of(axkit.explain(model, graph, [7, 2, 7], domain=domain), "abcdef") == [
            expected[7],
            expected[2],
        ]
    finally:
        numba.set_num_threads(threads)
    moved = graph.replace(features=graph.features[:, [2, 0, 1, 5, 3, 4]], feature_names="cabfde")
    assert pairs_of(axkit.explain(model, moved, domain=domain), "cabfde") == expected
    assert all(axkit.verify_all(model, moved, axkit.explain(model, graph, domain=domain)))
    refuted = axkit.verify(model, moved, int(np.argmax(list(map(len, expected)))), [], domain=domain)
    assert model.predict(moved.replace(features=refuted.counterexample))[refuted.target] != refuted.prediction


@pytest.mark.parametrize("domain", ["present", "boolean"])
def test_features_at_needs_no_expansion(case, domain):
    for explanation in axkit.explain(*case, domain=domain):
        expected = {j for u, j in as_set(explanation.pairs) if u % 3 == 0}
        assert set(np.flatnonzero(explanation.features_at(range(0, 40, 3)))) == expected


@pytest.mark.parametrize(
    "domain", ["present", "boolean", "rows", axkit.Box(-np.arange(6), 2), axkit.Box.around(0.1)]
)
def test_files_load_back(case, domain, tmp_path):
    found = axkit.explain(*case, domain=domain, margin=0.01)
    found.save(tmp_path / "found")
    loaded = axkit.load_explanations(tmp_path / "found")
    assert (loaded.domain, loaded.margin, loaded.method) == (found.domain, 0.01, found.method)
    assert [each.members.tolist() for each in loaded] == [each.members.tolist() for each in found]
    assert all(verdict.minimal for verdict in axkit.verify_all(*case, loaded))


def test_files_belong_to_one_model_and_graph(case, tmp_path):
    model, graph = case
    axkit.explain(model, graph).save(tmp_path / "found")
    with pytest.raises(InputError, match="found: these explanations belong to another model"):
        axkit.load_explanations(tmp_path / "found", model=axkit.SGC(model.weights), graph=graph)
    with pytest.raises(InputError, match="another graph"):
        axkit.load_explanations(tmp_path / "found", model=model, graph=graph.replace(adjacency=np.eye(40)))


def test_version_1_samples_open_and_their_method_keeps_its_results():
    model, graph = axkit.load_model(SAMPLES / "sgc-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    for domain in ("present", "boolean"):
        stored = axkit.load_explanations(SAMPLES / f"explanations-{domain}-v1.npz", model=model, graph=graph)
        assert [verdict.minimal for verdict in axkit.verify_all(model, graph, stored)] == [
            True
        ] * graph.n_nodes
        assert pairs_of(stored) == pairs_of(axkit.explain(model, graph, domain=domain))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"node": 40}, "unknown node 40"),
        ({"node": -1}, "unknown node -1"),
        ({"pairs": [(0, 6)]}, "unknown feature 6"),
        ({"pairs": [(-1, 0)]}, "unknown node -1"),
        ({"pairs": [(0.5, 1)]}, "k x 2 integers"),
        ({"pairs": [1, 2]}, "k x 2 integers"),
        ({"margin": -1}, "margin must be"),
        ({"margin": np.nan}, "margin must be"),
        ({"domain": "bool"}, "unknown domain 'bool'"),
        ({"domain": "box:0:0.5"}, "outside its box"),
        ({"domain": "box:0.5:1"}, "outside its box"),
        ({"domain": axkit.Box([0, 0], 1)}, "a box needs a number, 6 numbers"),
    ],
)
def test_bad_questions_are_refused(case, arguments, message):
    with pytest.raises(InputError, match=message):
        axkit.verify(*case, **{"node": 0, "pairs": []} | arguments)


def test_a_graph_cannot_change_under_a_proof(case):
    _, graph = case
    with pytest.raises(ValueError, match="read-only"):
        graph.features.data = graph.features.data * 2
    with pytest.raises(ValueError, match="read-only"):
        copy.deepcopy(graph).features.data[0] = 2
    assert (graph.features.copy() * 2).max() == 2


def test_an_explanation_follows_its_features_to_other_columns():
    graph = axkit.Graph([[0]], [[1, 1]], feature_names="ab")
    model = axkit.SGC([[2, 0], [0, 1]], feature_names="ab")
    explanation = axkit.explain(model, graph)[0]
    assert axkit.verify(model, graph.replace(feature_names="ba"), 0, explanation).minimal
    unnamed = graph.replace(feature_names=None)
    assert all(axkit.verify_all(model, unnamed, axkit.explain(model, graph.replace(feature_names="ba"))))
    with pytest.raises(InputError, match="different variables"):
        axkit.verify(model, graph, 0, explanation, domain="rows")


def test_a_small_integer_mask_is_not_read_as_indices():
    graph, model = axkit.Graph(np.ones((3, 3)), [[1], [0], [0]]), axkit.SGC([[3, 0]], [0, 0.5], hops=1)
    assert axkit.verify(model, graph, 0, [[0], [1], [1]], domain="rows").sufficient is False


def test_no_flipped_bit_loads_as_another_model(tmp_path):
    original = (SAMPLES / "sgc-v1.npz").read_bytes()
    expected = axkit.load_model(SAMPLES / "sgc-v1.npz").fingerprint
    for position in range(0, len(original), 7):
        damaged = bytearray(original)
        damaged[position] ^= 1 << position % 8
        (tmp_path / "model").write_bytes(damaged)
        with contextlib.suppress(InputError):
            assert axkit.load_model(tmp_path / "model").fingerprint == expected


def test_overflow_is_refused():
    graph = axkit.Graph([[0, 1e40], [1e40, 0]], np.eye(2))
    model = axkit.SGC(np.eye(2), hops=20, propagation=Propagation(normalize=False))
    with np.errstate(all="ignore"), pytest.raises(InputError, match="overflow"):
        axkit.explain(model, graph)
