"""The observed domain against every table that it allows."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.models.linear import LinearModel
from axkit.problems.posing import pose
from tests.support.table_cases import every_case, is_a_table, table_model, tiny_table

SETS = np.array(list(product([False, True], repeat=6)))


def case(seed, hidden=0):
    random = np.random.default_rng(seed)
    graph = tiny_table(random)
    model = table_model(graph, random, 2 + seed % 2, hidden)
    moved, logits, unit = every_case(model, graph, range(5) if hidden else (0, 4))
    own = model.predict(graph)[0]
    leads = logits[:, own] - np.delete(logits, own, axis=1).max(axis=1)
    worst = np.array([leads[~(moved & fixed).any(axis=1)].min() for fixed in SETS])
    return model, graph, worst, unit, moved, logits


def check_refutation(model, graph, found, margin=0):
    assert is_a_table(model, found.counterexample)
    logits = model.logits(graph.replace(features=found.counterexample))[0]
    assert logits[found.prediction] - np.delete(logits, found.prediction).max() <= margin + 1e-9


@pytest.mark.parametrize("seed", range(24))
def test_a_linear_network_is_decided_exactly_even_at_ties(seed):
    model, graph, worst, unit, *_ = case(seed)
    problem, variables = pose(model, graph, margin=(margin := seed // 12)).problem(0)
    assert variables.rows.tolist() == [[node, column] for node in range(3) for column in range(2)]
    truth = [int(each) * unit > margin for each in worst]
    answers = [problem.check(fixed) for fixed in SETS]
    assert [answer.sufficient for answer in answers] == truth
    assert [answer.worst_margin for answer in answers] == pytest.approx(worst * float(unit))
    for fixed in SETS[~np.array(truth)][::7]:
        check_refutation(
            model, graph, axkit.verify(model, graph, 0, variables.rows[fixed], margin=margin), margin
        )
    smallest = axkit.explain(model, graph, [0], minimum=True, margin=margin)[0]
    assert smallest.size == min(SETS[truth].sum(axis=1), default=-1)
    change = axkit.why_not(model, graph, 0, margin=margin)
    assert change.size == min((~SETS[~np.array(truth)]).sum(axis=1), default=-1)


@pytest.mark.parametrize("seed", range(16))
def test_a_change_towards_a_class_is_the_smallest(seed):
    model, graph, _, _, moved, logits = case(seed)
    goal = (model.predict(graph)[0] + 1) % model.n_classes
    wins = logits[:, goal] > np.delete(logits, goal, axis=1).max(axis=1)
    change = axkit.why_not(model, graph, 0, towards=int(goal))
    assert change.size == min(moved[wins].sum(axis=1), default=-1) or (change.exists is None and seed % 2)
    assert not change or (change.becomes == goal and is_a_table(model, change.counterexample))


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_relu_network_is_never_wrong_and_mostly_decided(seed):
    model, graph, worst, *_ = case(seed, hidden=3)
    asked = {"margin": 0.013}  # less than any lead above 0, so that no time goes on ties
    problem, variables = pose(model, graph, **asked).problem(0)
    answers = np.array([problem.check(fixed).sufficient for fixed in SETS])
    assert set(answers[worst > 0]) <= {True, None}
    assert set(answers[worst <= 0]) <= {False, None}
    assert np.mean([answer is None for answer in answers]) < 0.1
    for fixed in SETS[[answer is False for answer in answers]][::9]:
        check_refutation(model, graph, axkit.verify(model, graph, 0, variables.rows[fixed], **asked))
    if (found := axkit.explain(model, graph, [0], **asked)[0]).exists:
        within = np.all(variables.locate(found.pairs)[0] >= SETS, axis=1)
        assert worst[within][-1] > 0
        assert not found.minimal or np.all(worst[within][:-1] <= 0)
    if change := axkit.why_not(model, graph, 0, towards=int(found.prediction + 1) % model.n_classes, **asked):
        check_refutation(model, graph, change)


def measurements():
    random = np.random.default_rng(0)
    features = np.column_stack([random.integers(20, 60, 40), random.normal(5, 2, 40).round(2)])
    links = sparse.random_array((40, 40), density=0.03, rng=random) != 0
    return axkit.Graph(links + links.T, features, features[:, 0] + 4 * features[:, 1] > 60, ["age", "load"])


def test_plain_numbers_are_a_box_of_the_ranges_in_training(tmp_path):
    graph = measurements()
    axkit.train(graph, "sgc").save(tmp_path / "model.npz")
    model, seen = axkit.load_model(tmp_path / "model.npz"), graph.features[graph.split.train].toarray()
    assert (model.domain, np.array(model.ranges)[:, :2].T.tolist()) == (
        "observed",
        [[*seen.min(0)], [*seen.max(0)]],
    )
    rows = graph.features.toarray()
    box = axkit.Box(np.minimum(rows, seen.min(axis=0)), np.maximum(rows, seen.max(axis=0)))
    swapped = graph.replace(features=rows[:, ::-1], feature_names=["load", "age"])
    for each in axkit.explain(model, graph, range(8)):
        assert axkit.verify(model, graph, each.target, each.pairs, domain=box).minimal
        assert axkit.verify(model, swapped, each.target, each).minimal
    certificate = axkit.certify(model, swapped, range(8))
    assert certificate.sizes.tolist() == axkit.explain(model, graph, range(8), minimum=True).sizes.tolist()


def test_why_not_moves_a_number_no_further_than_it_must():
    graph = measurements()
    model = LinearModel(
        [[0, 1], [0, 0]], [1], [[40.5, 0]], feature_names=graph.feature_names, domain="observed"
    )
    young = int(graph.features[:, [0]].toarray().argmin())
    assert "age from 20 to 41\n" in str(axkit.why_not(model, graph, young))
    assert "in these data" in str(axkit.explain(model, graph, [young])[young])


def test_a_setting_travels_to_workers_and_other_rows_are_refused():
    model, graph, *_ = case(0)
    domain = pickle.loads(pickle.dumps(pose(model, graph).domain))
    assert (
        axkit.explain(model, graph, domain=domain).sizes.tolist()
        == axkit.explain(model, graph).sizes.tolist()
    )
    with pytest.raises(axkit.InputError, match="not those of any rows"):
        axkit.explain(model, graph.replace(features=graph.features.toarray() + 0.25))
    with pytest.raises(axkit.InputError, match="certificates do not cover categories"):
        axkit.certify(model, graph, [0])
