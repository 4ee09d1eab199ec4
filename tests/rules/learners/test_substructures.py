from pathlib import Path

import numpy as np
from scipy import sparse

import axkit
from axkit.rules.language.sentences import sentence
from tests.support.molecule_cases import TYPES, NitroModel, molecules


def test_rules_find_the_group_and_run_on_new_graphs_without_the_model(tmp_path):
    model, fresh = NitroModel(4, 2, feature_names=TYPES), molecules(40, seed=1)
    axkit.extract_rules(model, molecules(400)).save(tmp_path / "rules.dnf")
    rules = axkit.load_rules(tmp_path / "rules.dnf")
    assert [str(rule) for rule in rules] == ["nodes(N(O, O, ...)) >= 1", "always"]
    assert rules.predict(fresh).tolist() == model.predict(fresh).tolist()


def test_of_two_groups_that_always_come_together_the_kept_one_is_named():
    """By the predictions alone, the marker is the simpler rule."""
    star, marked, graphs = np.zeros((4, 4)), 1 - np.eye(2), []
    star[0, 1:] = star[1:, 0] = 1
    for index in range(40):
        edges = sparse.block_diag([star, marked * (index % 2)])
        graphs.append((edges, np.eye(4)[[1, 2, 2, 0, 0, 0] if index % 2 else [0, 2, 2, 1, 0, 0]]))
    data, model = axkit.GraphCollection.from_graphs(graphs, feature_names=TYPES), NitroModel(4, 2)
    guided, bare = (axkit.extract_rules(teacher, data).rules[0] for teacher in (model, model.predict(data)))
    assert str(guided).startswith("nodes(N(") and str(bare).startswith("nodes(C(")


def test_rules_for_a_frozen_gin_are_the_same_each_time():
    samples = Path(__file__).parents[2] / "samples"
    model, data = axkit.load_model(samples / "gin-v2.npz"), axkit.load_graph(samples / "molecules")
    first, second = (axkit.extract_rules(model, data, seed=seed).text() for seed in (0, 1))
    assert first == second


def test_rules_for_directed_graphs_say_so(tmp_path):
    data = molecules(40)
    data = data.replace(adjacency=sparse.triu(data.adjacency))
    axkit.extract_rules("labels", data).save(tmp_path / "rules.dnf")
    assert axkit.load_rules(tmp_path / "rules.dnf").header.directed


def test_sentences_call_numbered_types_by_their_captions_also_after_saving(tmp_path):
    named, numbers = molecules(400), list("0123")
    data = named.replace(feature_names=numbers, type_names=numbers, type_captions=TYPES)
    predictions = NitroModel(4, 2, feature_names=TYPES).predict(named)
    axkit.extract_rules(predictions, data).save(tmp_path / "rules.dnf")
    rules = axkit.load_rules(tmp_path / "rules.dnf")
    assert str(rules.rules[0]) == 'nodes("2"("1")) >= 2'
    assert sentence(rules.rules[0], rules.header).endswith("if it has at least 2 O(N).")
    assert rules.predict(data).tolist() == predictions.tolist()
