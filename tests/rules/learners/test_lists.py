import numpy as np
from scipy import sparse

from axkit.rules.learners.lists import ListLearner


def classes(learner, entries, counts):
    given = np.full(len(counts), learner.rest)
    for label, tests in entries[::-1]:
        holds = [(counts[:, at] >= cut) == (sign == ">=") for at, sign, cut in map(learner.condition, tests)]
        given[np.all(holds, axis=0)] = label
    return given


def test_a_planted_list_is_recovered_with_its_rare_class_and_within_the_budget():
    counts = np.random.default_rng(0).poisson(1, (1500, 12))
    labels = np.select([counts[:, 3] >= 4, (counts[:, 0] >= 2) & (counts[:, 5] < 1)], [2, 1])
    learner = ListLearner(sparse.csc_array(counts[:1000]), np.ones(12), labels[:1000])
    *_, entries = learner.lists(10)
    assert sum(len(entry.tests) for entry in entries) == 3
    assert classes(learner, entries, counts).tolist() == labels.tolist()
    assert [len(each) for each in learner.lists(1)] == [0, 1]
    assert list(learner.lists(0)) == [[]]


def test_of_two_columns_that_do_the_same_the_cheaper_is_taken():
    counts = np.repeat(np.arange(40)[:, None] % 3 == 0, 2, axis=1) * 1
    learner = ListLearner(sparse.csc_array(counts), np.array([2, 1]), counts[:, 0])
    *_, [entry] = learner.lists(5)
    assert list(map(learner.condition, entry.tests)) == [(1, ">=", 1)]
