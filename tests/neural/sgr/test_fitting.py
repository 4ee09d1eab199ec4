import csv
import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import torch

import axkit
from axkit import InputError
from axkit.data.collection import GraphCollection
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.flat import FlatClassifier
from axkit.neural.sgr.fitting import Trainer, Weights, fit_sgr
from axkit.neural.sgr.network import SGRNetwork
from tests.support.molecule_cases import labelled_chains

SAMPLES = Path(__file__).parents[2] / "samples"
QUICK = {
    "device": "cpu",
    "epochs": 2,
    "guider_epochs": 1,
    "hidden": 8,
    "layers": 2,
    "selector_layers": 1,
    "alpha": 0.4,
}


@pytest.fixture(scope="module")
def chains():
    return labelled_chains(7, 1, 0)


@pytest.fixture(scope="module")
def model(chains):
    return fit_sgr(chains, **QUICK | {"epochs": 12, "batch_size": 16, "learning_rate": 0.02})


def test_it_learns(model, chains):
    assert np.array_equal(model.predict(chains)[75:90], chains.labels[75:90])


def test_at_head_scope_verdicts_and_smallest_sets_agree_with_brute_force(model, chains):
    model = model.replace(domain="present")
    gates, smallest = model.gates(chains), axkit.explain(model, chains, minimum=True)
    rationales, seen = model.rationales(chains), set()
    for graph in range(75, 92):
        terms, size, own = gates.terms[chains.rows(graph)], chains.sizes[graph], smallest[graph].prediction
        corners = np.array(list(product([0, 1], repeat=size)), int)
        right = (corners @ terms + gates.bias).argmax(axis=1) == own
        subsets = [nodes for count in range(size + 1) for nodes in combinations(range(size), count)]
        enough = [nodes for nodes in subsets if right[corners[:, nodes].all(axis=1)].all()]
        assert smallest[graph].size == len(enough[0])
        for nodes in (tuple(sorted(rationales[graph])), *subsets[:8]):
            seen.add(sufficient := axkit.verify(model, chains, graph, nodes).sufficient)
            assert sufficient == (nodes in enough)
    assert seen == {True, False}


def test_a_rationale_is_the_top_share(model, chains):
    for scores, nodes in zip(model.node_scores(chains), model.rationales(chains), strict=True):
        assert scores[nodes].tolist() == sorted(scores, reverse=True)[: -(-2 * len(scores) // 5)]
    hundred = GraphCollection(np.zeros((100, 100)), np.ones((100, 4)), [100])
    assert len(model.replace(alpha=0.55).rationales(hundred)[0]) == 55


@pytest.mark.parametrize(
    "options",
    [
        {"virtual_node": True, "dropout": 0.3, "layers": 3},
        {"encoder": "gcn", "pooling": "mean", "alternate": True},
    ],
)
def test_the_frozen_model_is_the_network_whatever_the_batch_and_the_order(chains, options, tmp_path):
    fit_sgr(chains, **QUICK | options).save(tmp_path / "model")
    frozen = axkit.load_model(tmp_path / "model")
    logits, network = frozen.logits(chains), frozen._network
    batch = Batch(Batches(chains, frozen.propagation, network.head.bias), chains.targets())
    assert np.allclose(network(batch), logits, rtol=0, atol=1e-12)
    for graph in (3, 90, 91):
        own = chains.graph(graph)
        turned = own.adjacency.toarray()[::-1, ::-1], own.features.toarray()[::-1, ::-1]
        alone = GraphCollection.from_graphs([turned], feature_names="SONC")
        assert np.allclose(frozen.logits(alone), logits[graph], rtol=0, atol=1e-12)


def test_the_seed_decides_and_test_labels_do_not(chains):
    hidden = chains.replace(labels=np.where(np.arange(92) < 75, chains.labels, -1))
    state = torch.get_rng_state()
    first, second, other = (
        fit_sgr(data, **QUICK, seed=seed) for data, seed in ((chains, 0), (hidden, 0), (chains, 1))
    )
    assert first.fingerprint == second.fingerprint != other.fingerprint
    assert torch.equal(state, torch.get_rng_state())


def test_each_loss_and_the_guider_matter(chains):
    names = [f"{name}_weight" for name in Weights._fields] + ["guider_epochs"]
    runs = [QUICK, *(QUICK | {name: 0} for name in names)]
    assert len({fit_sgr(chains, **options).fingerprint for options in runs}) == len(runs)


def test_what_each_stage_may_change(chains):
    network, guider = SGRNetwork(4, 3, hidden=8), FlatClassifier(4, 3, hidden=8, dropout=0.5)
    batches = guider.batches(chains)
    trainer = Trainer(network, batches, chains.split.train, Weights(1, 1, 1, 1), 0.4, 32, 0.01, 0.0)
    trainer.consult(guider, 1)
    parts = {"guider": guider, "selector": network.selector, "head": network.head}
    parts |= {"nce": trainer.nce_critic, "club": trainer.club_critic}

    def changed_by(epoch):
        before = {name: str(part.state_dict()) for name, part in parts.items()}
        trainer.epoch(epoch, 4, alternate=True)
        return {name for name, part in parts.items() if str(part.state_dict()) != before[name]}

    assert changed_by(0) == {"selector", "club"}
    assert changed_by(1) - {"selector"} == {"head", "nce", "club"}  # the selector's statistics still move
    assert torch.allclose(trainer.shortcuts[:5], guider.embed(Batch(batches, np.arange(5))), atol=1e-5)


def test_batches_of_one_graph_with_one_node_or_none(chains):
    tiny = chains.replace(split=[[0, 1, 90, 91], [], [2]])
    fitted = fit_sgr(tiny, **QUICK, batch_size=1, virtual_node=True)
    assert np.array_equal(fitted.logits(tiny)[91], fitted.arrays()["head.bias"])
    assert fitted.logits(tiny.subset([])).shape == (0, 3)


@pytest.mark.parametrize(
    "option",
    [
        {"alpha": 0},
        {"encoder": "gat"},
        {"pooling": "max"},
        {"layers": 0},
        {"batch_size": 0},
        {"select": "auc"},
    ],
)
def test_bad_options(chains, option):
    with pytest.raises(InputError, match=next(iter(option))):
        fit_sgr(chains, **QUICK | option)


def test_data_of_the_wrong_kind(model, chains):
    with pytest.raises(InputError, match="needs labels"):
        fit_sgr(chains.replace(labels=None), **QUICK)
    with pytest.raises(InputError, match="whole graphs"):
        model.predict(chains.graph(0))
    with pytest.raises(InputError, match="nodes of one graph"):
        axkit.SGC(np.ones((chains.n_features, 2))).predict(chains)


def test_commands(cli, tmp_path):
    data, path, claims = SAMPLES / "molecules", tmp_path / "model", tmp_path / "rationales.csv"
    assert cli("train", data, "--model", "sgr", "--epochs", 3, "--set", "hidden=8", "-o", path)[0] == 0
    told = json.loads(cli("rationales", path, data, "-o", claims, "--json")[1])
    fitted, collection = axkit.load_model(path), axkit.load_graph(data)
    own = fitted.rationales(collection)
    rows = list(csv.DictReader(claims.read_text().splitlines()))
    assert [int(row["node"]) for row in rows if row["target"] == "2"] == own[1].tolist()
    proved = [axkit.verify(fitted, collection, graph, nodes).sufficient for graph, nodes in enumerate(own)]
    status, out, _ = cli("verify", path, data, claims, "--json")
    assert (status, json.loads(out)["sufficient"]) == (0 if all(proved) else 1, sum(proved))
    assert (told["scope"], told["sufficient"], told["refuted"]) == ("input", sum(proved), proved.count(False))
    head = cli("explain", path, data, "--nodes", "1", "--domain", "present")[1]
    assert "nothing about deleting" in " ".join(head.split())


def test_version_1_of_the_model_file_opens():
    fitted, molecules = axkit.load_model(SAMPLES / "sgr-v1.npz"), axkit.load_graph(SAMPLES / "molecules")
    assert fitted.logits(molecules)[0] == pytest.approx([9.038357234, -3.013182449])
    assert fitted.rationales(molecules)[0].tolist() == [1, 2]


def test_cuda(chains, cuda):
    options = {"device": cuda, "epochs": 20, "batch_size": 16, "learning_rate": 0.02, "virtual_node": True}
    fitted = fit_sgr(chains, **QUICK | options)
    assert np.mean(fitted.predict(chains)[75:90] == chains.labels[75:90]) > 0.8
    assert axkit.verify(fitted, chains, 80, axkit.explain(fitted, chains, [80])[80]).sufficient
