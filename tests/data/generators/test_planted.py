import networkx as nx
import numpy as np
import pytest

import axkit


@pytest.mark.parametrize(
    ("generate", "motif", "nodes", "base_edges", "classes"),
    [
        (axkit.ba_shapes, nx.house_graph(), 700, 5 * 295, [300, 160, 160, 80]),
        (axkit.tree_cycles, nx.cycle_graph(6), 991, 510, [511, 480]),
    ],
)
def test_motifs_hang_on_the_base(generate, motif, nodes, base_edges, classes):
    graph = generate()
    whole = nx.from_scipy_sparse_array(graph.adjacency)
    assert (graph.n_nodes, graph.n_edges) == (nodes, base_edges + 80 * 7)
    assert np.bincount(graph.labels).tolist() == classes
    assert nx.is_connected(whole)
    assert graph.motif_edges(0).shape == (0, 2)
    for node in range(classes[0], nodes, 7):
        own = whole.subgraph(np.flatnonzero(graph.truth == graph.truth[node]))
        assert graph.motif_edges(node).tolist() == sorted(map(sorted, own.edges))
        assert nx.is_isomorphic(own, motif)
        assert nx.cut_size(whole, own) == 1

    noisy = generate(noise=0.1)
    assert noisy.n_edges == graph.n_edges + round(nodes / 10)
    assert np.array_equal(noisy.motif_edges(nodes - 1), graph.motif_edges(nodes - 1))
    assert generate().fingerprint == graph.fingerprint != generate(seed=1).fingerprint


def test_a_house_is_labelled_as_in_pyg():
    house = pytest.importorskip("torch_geometric.datasets.motif_generator").HouseMotif()()
    graph = axkit.ba_shapes(1)
    assert graph.labels[300:].tolist() == (house.y + 1).tolist()
    assert (graph.motif_edges(300) - 300).tolist() == sorted(
        e for e in house.edge_index.T.tolist() if e[0] < e[1]
    )


@pytest.mark.parametrize(
    "bad", [{"motifs": 0}, {"motifs": 301}, {"motifs": 1.5}, {"noise": -1}, {"noise": "x"}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(axkit.InputError, match=next(iter(bad))):
        axkit.ba_shapes(**bad)


@pytest.mark.parametrize("seed", ["x", -1, 0.5])
def test_a_bad_seed_is_refused(seed):
    for generate in (axkit.ba_shapes, axkit.tree_cycles, axkit.spurious_motif, axkit.graph_five):
        with pytest.raises(axkit.InputError, match="seed must be"):
            generate(seed=seed)
