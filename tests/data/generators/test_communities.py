import networkx as nx
import numpy as np
import pytest

from axkit import InputError
from axkit.data.generators.communities import graph_cycle, graph_five, multiple_cycle, quotient


def skeletons(data, divisor=1):
    for graph, label in enumerate(data.labels):
        groups = data.truth[data.rows(graph)] // divisor
        yield data.class_names[label], nx.from_numpy_array(quotient(data.graph(graph).adjacency, groups))


def test_quotient_drops_loops_weights_and_unused_groups():
    edges = np.array([[0, 2, 0, 0], [0, 0, 5, 0], [0, 0, 0, 0], [0, 0, 0, 1]])
    assert quotient(edges, np.array([7, 7, 3, 9])).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_graph_cycle_has_a_tree_or_one_ring():
    rings = set()
    for name, skeleton in skeletons(graph_cycle(40, community_size=(4, 6))):
        assert len(skeleton) == 8 and nx.is_connected(skeleton)
        cycles = nx.cycle_basis(skeleton)
        assert len(cycles) == (name == "cycle")
        rings.update(map(len, cycles))
    assert rings == set(range(3, 9))


@pytest.mark.parametrize("ring", [False, True])
def test_graph_five_has_its_shapes(ring):
    for name, skeleton in skeletons(graph_five(6, ring=ring)):
        count = len(skeleton)
        assert 12 <= count <= 16 and nx.is_connected(skeleton)
        if name == "tree":
            assert nx.is_tree(skeleton) and not ring
            continue
        expected = {
            "wheel": nx.wheel_graph(count),
            "ring": nx.cycle_graph(count),
            "grid": nx.grid_2d_graph(4, count // 4),
            "ladder": nx.ladder_graph(count // 2),
            "star": nx.star_graph(count - 1),
        }[name]
        assert nx.is_isomorphic(skeleton if name == "star" else nx.k_core(skeleton, 2), expected)


def test_multiple_cycle_has_both_skeletons():
    data = multiple_cycle(5)
    for graph, (name, top) in enumerate(skeletons(data, 8)):
        ring = name.endswith("cycle")
        assert 4 <= len(top) <= 6
        assert nx.is_isomorphic(top, (nx.cycle_graph if ring else nx.path_graph)(len(top)))
        truth, edges = data.truth[data.rows(graph)], data.graph(graph).adjacency.toarray()
        for unit in range(len(top)):
            own = truth // 8 == unit
            cells = nx.from_numpy_array(quotient(edges[own][:, own], truth[own]))
            shape = nx.cycle_graph if ring == name.startswith("pure") else nx.path_graph
            assert 5 <= len(cells) <= 8 and nx.is_isomorphic(cells, shape(len(cells)))


def test_nothing_leaks_through_order_or_features():
    data = graph_five(2)
    assert len(np.unique(data.features.toarray(), axis=0)) == data.n_nodes
    assert np.mean(np.diff(data.truth) == 0) < 0.15
    assert data.features.toarray().var() == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize("make", [graph_cycle, graph_five, multiple_cycle])
def test_the_seed_decides(make):
    assert make(1).fingerprint == make(1).fingerprint != make(1, seed=1).fingerprint
    with pytest.raises(InputError, match="per_class"):
        make(0)


@pytest.mark.parametrize("size", [(1, 3), (5, 4), 7, (2.5, 4), (10_000, 20_000)])
def test_bad_communities_are_refused(size):
    with pytest.raises(InputError):
        graph_cycle(community_size=size)
