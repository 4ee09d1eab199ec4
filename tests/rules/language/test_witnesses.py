import numpy as np
import pytest

from axkit.rules.language import quantities
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.quantities import Count
from tests.support.rule_cases import random_graph, rules_from


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("most_walks", [-1, 8])
def test_counts_that_stop_early_meet_the_same_thresholds(monkeypatch, directed, most_walks):
    monkeypatch.setattr(quantities, "_MOST_WALKS", most_walks)
    rules = rules_from('R1 "yes" if count("a" within 2 hops) >= 2', header="edges: directed" * directed)
    header, stopped = rules.header, 0
    counts = [Count(name, 2, within) for name in "ab" for within in (False, True)]
    for seed in range(6):
        graph = random_graph(seed, ["a", "b"], directed=directed)
        evaluator = Evaluator(header, graph)
        full = evaluator.values(counts)
        for enough in (1, 2, 4, 2**31):
            for count, values in evaluator.up_to(dict.fromkeys(counts, enough)).items():
                assert np.array_equal(np.minimum(values, enough), np.minimum(full[count], enough))
                stopped += np.sum(values < full[count])
    assert stopped
