import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv, GINConv

from axkit.data.generators.motifs import spurious_motif
from axkit.neural.graphs.batches import Batch, Batches
from axkit.neural.graphs.encoders import PROPAGATIONS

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
