import networkx as nx
import numpy as np
import pytest

from axkit import InputError
from axkit.data.generators.motifs import cycle_tree, spurious_motif


def parts(collection, index):
    """One graph's base and motif, and the number of edges between them."""
    graph = nx.from_scipy_sparse_array(collection.graph(index).adjacency)
    inside = collection.truth[collection.rows(index)] == 1
    base, motif = (graph.subgraph(np.flatnonzero(mask).tolist()) for mask in (~inside, inside))
    return base, motif, nx.cut_size(graph, motif)


def kind(base):
    if nx.is_tree(base):
        return 0
    shapes = nx.ladder_graph(len(base) // 2), nx.wheel_graph(len(base))
    return 1 + [nx.faster_could_be_isomorphic(base, shape) for shape in shapes].index(True)


def test_sizes_are_the_published_ones():
    data = spurious_motif(counts=(900, 0, 1500))
    for part, nodes, edges in ((data.split.train, 18.6, 28), (data.split.test, 89, 126)):
        graphs = data.subset(part)
        assert (graphs.sizes.mean(), graphs.n_edges / len(part)) == pytest.approx((nodes, edges), rel=0.05)


def test_the_base_gives_the_label_away_only_in_training():
    data = spurious_motif(0.9, counts=(150, 150, 0))
    motifs = nx.cycle_graph(5), nx.house_graph(), nx.full_join(nx.path_graph(4), nx.empty_graph([9]))
    agrees = []
    for index, label in enumerate(data.labels):
        base, motif, bridges = parts(data, index)
        assert bridges == 1
        assert nx.faster_could_be_isomorphic(motif, motifs[label])
        agrees.append(kind(base) == label)
    assert (np.mean(agrees[:150]), np.mean(agrees[150:])) == pytest.approx((0.9, 1 / 3), abs=0.09)


def test_the_original_has_another_crane_and_noise_outside_the_motif():
    data = spurious_motif(variant="original", counts=(0, 0, 30))
    cranes = [parts(data, index) for index in np.flatnonzero(data.labels == 2)]
    assert all(nx.is_isomorphic(motif, nx.complete_bipartite_graph(2, 3)) for _, motif, _ in cranes)
    assert max(bridges for *_, bridges in cranes) > 1


def test_cycle_tree_adds_cycles_on_trees():
    data = cycle_tree(counts=(40, 0, 12))
    assert np.bincount(data.labels[:40]).tolist() == [20, 10, 10]
    assert np.bincount(data.labels[40:]).tolist() == [4, 4, 4]
    assert {kind(parts(data, index)[0]) for index in range(30, 40)} == {0}


def test_test_graphs_depend_on_the_seed_and_not_on_the_bias():
    def tested(bias, seed):
        data = spurious_motif(bias, counts=(9, 3, 3), seed=seed)
        return data.subset(data.split.test).fingerprint

    assert tested(0.5, 0) == tested(0.9, 0) != tested(0.9, 1)


def test_directed_edges_run_upwards():
    sources, targets = spurious_motif(counts=(9, 0, 0), directed=True).adjacency.nonzero()
    assert np.all(sources < targets)


@pytest.mark.parametrize("options", [{"bias": 2}, {"variant": "new"}, {"counts": (1, -1, 1)}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        spurious_motif(**options)
