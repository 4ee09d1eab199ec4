import pytest
import torch

from tests.support.pyg_cases import MODULES, quirky_graphs


@pytest.fixture
def graphs():
    """Variations on a graph of 14 nodes and 6 Boolean features. Modules made after this are seeded too."""
    torch.manual_seed(0)
    edges = torch.randint(14, (2, 22))
    return quirky_graphs((torch.rand(14, 6) < 0.4).float(), edges[:, edges[0] != edges[1]])


@pytest.fixture
def data(graphs):
    return graphs["undirected"]


@pytest.fixture
def balanced():
    """Makes a module by name, whose class depends on the features more than on its biases."""

    def make(name):
        module = MODULES[name](6, 3)
        for values in module.state_dict().values():
            values.copy_(10 * (values - values.mean()) if values.ndim == 2 else values / 10)
        return module

    return make
