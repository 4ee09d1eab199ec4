import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv, GINConv

from axkit.data.collection import GraphCollection
from axkit.data.generators.motifs import spurious_motif
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.encoders import PROPAGATIONS, Encoder
from axkit.neural.graphs.flat import fit_flat
from axkit.neural.graphs.selection import validator

LIKE = torch.zeros(0, dtype=torch.float64)


@pytest.fixture(scope="module")
def motifs():
    return spurious_motif(counts=(12, 6, 40), directed=True)


@pytest.mark.parametrize("encoder", PROPAGATIONS)
def test_a_batch_propagates_and_differentiates_as_pyg_does(motifs, encoder):
    chosen = np.array([7, 2, 9])
    batch = Batch(Batches(motifs, PROPAGATIONS[encoder], LIKE), chosen)
    layer = GINConv(torch.nn.Identity()) if encoder == "gin" else GCNConv(4, 4, bias=False).double()
    if encoder == "gcn":
        torch.nn.init.eye_(layer.lin.weight)
    x = batch.x.requires_grad_()
    ours, theirs = (
        batch.propagate(x),
        layer(x, torch.tensor(np.array(motifs.subset(chosen).adjacency.nonzero())).long()),
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(out.square().sum(), x) for out in (ours, theirs)))
    means = [motifs.graph(graph).features.mean(axis=0) for graph in chosen]
    assert np.allclose(batch.pool(x, "mean").detach(), means)


def test_every_graph_comes_once(motifs):
    batches = Batches(motifs, PROPAGATIONS["gin"], LIKE)
    ordered = [batch.graphs for batch in batches.in_order()]
    assert len(ordered) > 1
    assert np.concatenate(ordered).tolist() == list(range(58))
    shuffled = [batch.graphs for batch in batches.shuffled(np.arange(9), 4)]
    assert list(map(len, shuffled)) == [3, 3, 3]
    assert sorted(np.concatenate(shuffled)) == list(range(9))


def test_the_validator_scores_only_its_graphs(motifs):
    batches = Batches(motifs, PROPAGATIONS["gin"], LIKE)
    always_cycle = validator(lambda batch: torch.eye(3)[[0] * len(batch)], batches, np.array([0, 1, 3, 6]))
    assert always_cycle()[0] == -0.75


def test_the_flat_classifier_learns_a_shortcut():
    data = spurious_motif(1.0, counts=(90, 30, 0), validation_bias=1.0)
    network = fit_flat(data, device="cpu", epochs=10, hidden=16, batch_size=16, learning_rate=0.01)
    chosen = data.split.validation
    assert np.mean(network.logits(data, chosen).argmax(axis=1) == data.labels[chosen]) > 0.9


def test_a_capped_encoder_takes_a_large_star_for_the_largest_it_has_met():
    def hub(encoder, leaves):
        star = GraphCollection(
            nx.adjacency_matrix(nx.star_graph(leaves)), np.ones((leaves + 1, 1)), [leaves + 1]
        )
        return encoder(next(Batches(star, encoder.propagation, LIKE).in_order()))[0]

    encoder = Encoder(1, hidden=8, layers=1, cap_degree=True).double()
    hub(encoder, 5)
    encoder.eval()
    assert torch.allclose(hub(encoder, 50), hub(encoder, 5))
    assert not torch.allclose(hub(encoder, 4), hub(encoder, 5))
