import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.utils import add_self_loops

from axkit import InputError, from_pyg
from tests.support.pyg_cases import Chain, gcn
from tests.support.pyg_models import GAT, SGC


class Custom(nn.Module):
    def __init__(self, run):
        super().__init__()
        self.conv, self.run, self.memory = gnn.GCNConv(6, 6), run, []

    def forward(self, x, edge_index):
        return self.run(self, x, edge_index)


def after_conv(step):
    return Custom(lambda self, x, edges: step(self.conv(x, edges)))


class Squashed(gnn.GCNConv):
    def message(self, x_j, edge_weight):
        return super().message(x_j, edge_weight).clamp(max=1e6)


def through_a_view(h):
    h.view(14, 6).relu_()
    return h


def hooked(register):
    module = gcn(6, 3)
    register(module.steps[0])
    return module


def remembering(self, x, edges):
    self.memory.append(self.conv(x, edges))
    return self.memory[0]


# Several of these equal a linear model on any input that a numerical check would try.
REFUSED = {
    r"layer 'conv1' \(GATConv\)": lambda: GAT(6, 3),
    "TAGConv": lambda: Chain(gnn.TAGConv(6, 3)),
    "SAGEConv": lambda: gnn.GraphSAGE(6, 4, 2, 3),
    "Squashed": lambda: Chain(Squashed(6, 3)),
    "second ReLU": lambda: gnn.GCN(6, 4, 3, 3),
    "aggregates by 'mean'": lambda: gcn(6, 3, aggr="mean"),
    r"'tanh' in layer 'steps.1' \(Tanh\)": lambda: Chain(gnn.GCNConv(6, 3), nn.Tanh()),
    "LayerNorm": lambda: Chain(gnn.GCNConv(6, 3), nn.LayerNorm(3)),
    "statistics": lambda: Chain(gnn.GCNConv(6, 3), nn.BatchNorm1d(3, track_running_stats=False)),
    "differ from those of layer 'steps.0'": lambda: Chain(
        gnn.GCNConv(6, 3), gnn.APPNP(2, 0.1, normalize=False)
    ),
    "follows a softmax": lambda: Chain(nn.Linear(6, 3), nn.Softmax(1), gnn.APPNP(2, 0.1)),
    "'clamp' in Custom": lambda: after_conv(lambda h: h.clamp(max=1e6)),
    "'leaky_relu'": lambda: after_conv(F.leaky_relu),
    "'max'": lambda: after_conv(lambda h: -h if h.max() > 1e6 else h),
    "'numpy'": lambda: after_conv(lambda h: h * float(h.numpy().max() < 1e6)),
    "'data'": lambda: after_conv(lambda h: h.data),
    "training=self.training": lambda: after_conv(F.dropout),
    "over the classes": lambda: after_conv(lambda h: h.log_softmax(0)),
    "selects nodes": lambda: after_conv(lambda h: h[:, :3]),
    "torch.int64": lambda: after_conv(lambda h: h.to(torch.long)),
    "rounding_mode": lambda: after_conv(lambda h: h.div(1e-9, rounding_mode="floor")),
    "from node to node": lambda: after_conv(lambda h: h * torch.ones(14, 1)),
    "first operand": lambda: after_conv(lambda h: torch.eye(14) @ h),
    "through a view": lambda: after_conv(through_a_view),
    "does not come from the features": lambda: after_conv(lambda h: torch.zeros(14, 3)),
    "skip connection": lambda: Custom(lambda self, x, edges: self.conv(x, edges) + x),
    "changes the edges": lambda: Custom(lambda self, x, edges: self.conv(x, add_self_loops(edges)[0])),
    "not data.edge_weight": lambda: Custom(lambda self, x, edges: self.conv(x, edges, edges[0] + 1.0)),
    "a hook or": lambda: hooked(lambda conv: conv.register_message_forward_hook(lambda *_: None)),
    "a replaced part": lambda: hooked(lambda conv: conv.lin.register_forward_hook(lambda *_: None)),
    "'abs'": lambda: hooked(lambda conv: conv.register_forward_hook(lambda layer, given, out: out.abs())),
    "on perturbed features": lambda: Custom(remembering),
    "on the data's features": lambda: after_conv(lambda h: h + torch.rand(6)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause_and_points_to_distillation(cause, data):
    with pytest.raises(InputError, match=f"cannot freeze .*{cause}.*axkit.distill"):
        from_pyg(REFUSED[cause](), data)


def test_an_unsupported_layer_that_is_never_called_does_no_harm(data):
    module = SGC(6, 3)
    module.spare = gnn.GATConv(6, 3)
    assert from_pyg(module, data).hops == 2


def test_bad_input(graphs, data):
    for module, given, cause in [
        (SGC(6, 3), graphs["weighted"], "not given data.edge_weight"),
        (SGC(5, 3), data, "SGC fails on these data: RuntimeError"),
        (SGC(6, 3).state_dict(), data, "expected a torch.nn.Module, got OrderedDict"),
        (SGC(6, 3), data.x, "expected a PyG Data"),
        (after_conv(lambda h: (h, h)), data, "returns a tuple"),
    ]:
        with pytest.raises(InputError, match=cause):
            from_pyg(module, given)
