import networkx as nx
import numpy as np
import torch

from axkit.data.collection import GraphCollection
from axkit.neural.graphs.batches import Batches
from axkit.neural.graphs.encoders import Encoder

LIKE = torch.zeros(0, dtype=torch.float64)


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
