import json
import pickle
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.tif.fitting import fit_tif
from axkit.neural.tif.network import TIFNetwork
from axkit.neural.tif.paths import caption
from tests.support.molecule_cases import labelled_chains

SAMPLES = Path(__file__).parents[2] / "samples"
QUICK = {"device": "cpu", "epochs": 1, "hidden": 8, "layers": 1, "clusters": (6, 4), "branches": 3}
LARGE, SINGLE, EMPTY = 90, 91, 92


@pytest.fixture(scope="module")
def chains():
    return labelled_chains(9, 70, 1, 0)


@pytest.fixture(scope="module")
def model(chains):
    return fit_tif(chains, **QUICK | {"epochs": 10, "batch_size": 16, "learning_rate": 0.03})


def test_it_learns(model, chains):
    assert np.mean(model.predict(chains)[75:90] == chains.labels[75:90]) > 0.9


def test_batch_mates_padding_and_node_order_change_nothing(model, chains):
    logits, paths, random = model.logits(chains), model.paths(chains), np.random.default_rng(0)
    assert len({path.branches for path in paths}) > 1
    for index in range(80, 93):
        graph, order = chains.graph(index), random.permutation(chains.sizes[index])
        moved = graph.adjacency.toarray()[order][:, order], graph.features.toarray()[order]
        alone = GraphCollection.from_graphs([moved], feature_names="CNOS")
        assert np.allclose(model.logits(alone)[0], logits[index], rtol=0, atol=1e-10)
        (path,) = model.paths(alone)
        assert path.branches == paths[index].branches
        assert np.allclose(path.shares(), paths[index].shares()[order], rtol=0, atol=1e-10)


def test_a_path_is_a_chain_of_coarsenings(model, chains):
    for index in (0, LARGE, SINGLE, EMPTY):
        path, edges = model.paths(chains)[index], chains.graph(index).adjacency.toarray()
        for level, count in enumerate((6, 4), 1):
            shares = path.shares(level)
            assert shares.shape == (len(edges), count) and np.allclose(shares.sum(axis=1), 1)
            assert np.allclose(path.adjacencies[level - 1], shares.T @ edges @ shares)
            assert path.branches[level - 1] == path.probabilities[level - 1].argmax()
        assert sorted(np.concatenate(path.members())) == list(range(len(edges)))
    with pytest.raises(InputError, match="level must be from 1 to 2"):
        path.shares(3)


def test_the_gates_add_up_to_the_networks_own_logits(model, chains):
    network = model._network
    batch = Batch(Batches(chains, model.propagation, network.head.weight), chains.targets())
    assert network.head.weight.dtype == torch.float64
    assert np.allclose(model.logits(chains), network(batch), rtol=0, atol=1e-10)


def test_at_head_scope_verdicts_and_smallest_sets_agree_with_brute_force(model, chains):
    model = model.replace(domain="present")
    gates, smallest, seen = model.gates(chains), axkit.explain(model, chains, minimum=True), set()
    corners = np.array(list(product([0, 1], repeat=4)))
    subsets = [list(kept) for count in range(5) for kept in combinations(range(4), count)]
    for graph in range(78, 93):
        logits = corners @ gates.terms[4 * graph : 4 * graph + 4] + gates.bias
        right = logits.argmax(axis=1) == smallest[graph].prediction
        enough = [kept for kept in subsets if right[corners[:, kept].all(axis=1)].all()]
        assert smallest[graph].size == len(enough[0])
        for kept in subsets:
            assert axkit.verify(model, chains, graph, kept).sufficient == (kept in enough)
            seen.add(kept in enough)
    assert seen == {True, False}


def test_leaf_clusters_map_back_to_input_nodes(model, chains):
    explanation = next(each for each in axkit.explain(model, chains, domain="present") if each.size > 0)
    members, kept = model.paths(chains)[explanation.target].members(), explanation.items
    nodes = model.input_nodes(chains, explanation.target, kept)
    assert nodes.tolist() == sorted(np.concatenate([members[cluster] for cluster in kept]))
    assert f"cluster {kept[0]}: {caption(members[kept[0]])}" in explanation.describe()
    assert "says nothing about deleting" in explanation.describe()


def test_the_label_alone_teaches_the_router_and_perturbations_of_the_place_reached(chains):
    torch.manual_seed(0)
    shape = {"clusters": (6, 4), "branches": 3, "perturbation": 0.3, "router": "mlp", "smoothing": 1}
    network = TIFNetwork(4, 3, hidden=8, **shape)
    for level in network.levels:
        torch.nn.init.normal_(level.update[-1].weight)
    batch = Batch(Batches(chains, network.encoder.propagation, network.head.weight), np.array([0]))
    steps = network.descend(batch)
    cross_entropy(network.logits(steps[-1]), batch.labels).backward()
    for level, step in zip(network.levels, steps, strict=True):
        for part in (level.router.layers[0], level.perturb):
            taught = part.maps.weight.grad.view(part.places, -1).any(1)
            assert taught.nonzero()[:, 0].tolist() == step.places.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"router": "linear", "encoder": "gcn", "dropout": 0.2},
        {"clusters": 3, "branches": 1, "smoothing": 0},
        {"clusters": [8, 4, 2], "branches": 2},
    ],
)
def test_every_shape_survives_its_file(chains, options, tmp_path):
    fitted = axkit.train(chains, "tif", **QUICK | options)
    fitted.save(tmp_path / "model.npz")
    loaded = axkit.load_model(tmp_path / "model.npz")
    assert loaded.fingerprint == fitted.fingerprint
    assert np.array_equal(loaded.logits(chains), fitted.logits(chains))


def test_without_perturbation_all_branches_are_alike(chains):
    plain = fit_tif(chains, **QUICK, perturbation=0.0)
    bias = "levels.0.router.layers.2.maps.bias"
    for perturbation in (0.0, 0.3):
        options = plain.options() | {"perturbation": perturbation}
        forced = [plain.from_arrays(plain.arrays() | {bias: 1e3 * row}, **options) for row in np.eye(3)[:2]]
        assert [each.paths(chains)[0].branches[0] for each in forced] == [0, 1]
        assert np.allclose(*(each.logits(chains) for each in forced)) == (perturbation == 0)


def test_it_trains_on_batches_of_one_empty_or_tiny_graph(chains):
    few = chains.subset([0, 1, SINGLE, EMPTY]).replace(split=[[0, 1, 2, 3], [], []])
    fitted = fit_tif(few, **QUICK, batch_size=1)
    assert np.isfinite(fitted.logits(few)).all()
    assert fitted.logits(few.subset([])).shape == (0, 3) and fitted.paths(few.subset([])) == ()


def test_the_seed_decides_and_test_labels_do_not(chains):
    other = chains.replace(labels=np.where(np.arange(93) >= 75, 0, chains.labels))
    first = fit_tif(chains, **QUICK).fingerprint
    assert first == fit_tif(other, **QUICK).fingerprint != fit_tif(chains, **QUICK, seed=1).fingerprint


def test_a_pickle_for_a_worker_leaves_out_the_kept_paths(model, chains):
    model.paths(chains)
    copy = pickle.loads(pickle.dumps(model))
    assert "_traced" not in vars(copy) and np.array_equal(copy.logits(chains), model.logits(chains))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": (4, 8)}, "must fall"),
        ({"clusters": 1}, "must fall"),
        ({"clusters": "8,4"}, "must list"),
        ({"clusters": []}, "must list"),
        ({"branches": 0}, "branches must"),
        ({"branches": 16, "clusters": (8, 4, 2)}, "4,096 paths"),
        ({"router": "tree"}, "router must"),
        ({"perturbation": -1}, "perturbation must"),
        ({"smoothing": -1}, "smoothing must"),
        ({"link_weight": -1}, "link_weight must"),
        ({"batch_size": 0}, "batch_size must"),
    ],
)
def test_bad_options_are_refused(chains, options, message):
    with pytest.raises(InputError, match=message):
        fit_tif(chains, **QUICK | options)


def test_one_graph_is_refused(model, chains):
    with pytest.raises(InputError, match="whole graphs"):
        model.predict(chains.graph(0))


def test_version_1_opens():
    sample, molecules = axkit.load_model(SAMPLES / "tif-v1.npz"), axkit.load_graph(SAMPLES / "molecules")
    assert np.allclose(sample.logits(molecules)[:2], sample.notes["logits"], rtol=0, atol=1e-9)
    assert [list(path.branches) for path in sample.paths(molecules)] == sample.notes["branches"]


def test_the_commands(cli, tmp_path):
    data, file, claims = SAMPLES / "molecules", tmp_path / "model.npz", tmp_path / "kept.csv"
    assert cli("train", data, "--model", "tif", "--epochs", 2, "--set", "clusters=[4,2]", "-o", file)[0] == 0
    assert cli("explain", file, data, "-o", claims)[0] == 0
    status, out, _ = cli("verify", file, data, claims)
    assert status == 0 and "scope input" in out
    paths = axkit.load_model(file).paths(axkit.load_graph(data))
    records = json.loads(cli("path", file, data, "--json")[1])["paths"]
    assert [record["clusters"][1] for record in records] == [path.clusters().tolist() for path in paths]
    assert f"taken by {len(paths)} graphs" in cli("path", file, data)[1]
    assert paths[0].describe() in cli("path", file, data, "--nodes", 1, "--picture", tmp_path / "1.svg")[1]
    assert "Leaf: 2 clusters" in (tmp_path / "1.svg").read_text("utf-8")
    assert cli("path", file, data, "--picture", tmp_path / "all.svg")[0] == 2
    assert cli("path", SAMPLES / "sgr-v1.npz", data)[0] == 2


def test_cuda(chains, cuda):
    fitted = fit_tif(
        chains, **QUICK | {"device": cuda, "epochs": 15, "batch_size": 16, "learning_rate": 0.03}
    )
    assert np.mean(fitted.predict(chains)[75:90] == chains.labels[75:90]) > 0.8
    assert axkit.verify(fitted, chains, 80, axkit.explain(fitted, chains, [80])[80].items).sufficient
