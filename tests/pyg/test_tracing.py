import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.utils import add_self_loops, degree

from axkit import InputError, from_pyg
from tests.support.pyg_cases import Chain, Wired, gcn
from tests.support.pyg_models import SGC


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
    r"layer 'steps.0' \(ARMAConv\)": lambda: Chain(gnn.ARMAConv(6, 3)),
    "aggregates by 'std'": lambda: gnn.GraphSAGE(6, 4, 2, 3, aggr="std"),
    "normalization is 'rw'": lambda: Chain(gnn.ChebConv(6, 3, 2, normalization="rw")),
    "edge_dim": lambda: Wired(
        lambda conv, x, e, w: conv(x, e, torch.ones(e.shape[1])), gnn.GATConv(6, 3, edge_dim=1)
    ),
    "bipartite": lambda: Wired(lambda conv, x, e, w: conv((x, x), e), gnn.SAGEConv(6, 3)),
    "'hardtanh' in layer 'layers.0.nn'": lambda: Wired(
        lambda conv, x, e, w: conv(x, e), gnn.GINConv(nn.Hardtanh())
    ),
    "LSTM": lambda: gnn.GCN(6, 4, 2, 3, jk="lstm"),
    "follow a stack": lambda: after_conv(lambda h: torch.stack([h, h]).relu().sum(0)),
    "position of a maximum": lambda: after_conv(lambda h: h * torch.stack([h, -h]).max(0)[1]),
    "follows a sigmoid": lambda: Wired(lambda conv, x, e, w: 1 - conv(x, e).sigmoid(), gnn.GCNConv(6, 1)),
    "such as degrees": lambda: Custom(lambda self, x, e: self.conv(x, e) / degree(e[1], 14).max()),
    "computes from the edges": lambda: Custom(lambda self, x, e: self.conv(x, e, (e[0] >= 0).float())),
    "reads values from the edges": lambda: Custom(
        lambda self, x, e: self.conv(x, e) * (2 if e.max() > 99 else 1)
    ),
    "with edges deleted": lambda: Custom(lambda self, x, e: self.conv(x, e) * e.shape[1]),
    "mode='graph'": lambda: gnn.GCN(6, 4, 2, 3, norm="layer_norm"),
    r"\(GraphNorm\): its statistics couple": lambda: gnn.GCN(6, 4, 2, 3, norm="graph_norm"),
    "Squashed": lambda: Chain(Squashed(6, 3)),
    "aggregates by 'mean'": lambda: gcn(6, 3, aggr="mean"),
    "statistics": lambda: Chain(gnn.GCNConv(6, 3), nn.BatchNorm1d(3, track_running_stats=False)),
    "follows a softmax": lambda: Chain(nn.Linear(6, 3), nn.Softmax(1), gnn.APPNP(2, 0.1)),
    "'clamp' in Custom": lambda: after_conv(lambda h: h.clamp(max=1e6)),
    "'max'": lambda: after_conv(lambda h: -h if h.max() > 1e6 else h),
    "'numpy'": lambda: after_conv(lambda h: h * float(h.numpy().max() < 1e6)),
    "'data'": lambda: after_conv(lambda h: h.data),
    "training=self.training": lambda: after_conv(F.dropout),
    "over the classes": lambda: after_conv(lambda h: h.log_softmax(0)),
    "selects nodes": lambda: after_conv(lambda h: h[torch.arange(14).flip(0)]),
    "torch.int64": lambda: after_conv(lambda h: h.to(torch.long)),
    "rounding_mode": lambda: after_conv(lambda h: h.div(1e-9, rounding_mode="floor")),
    "from node to node": lambda: after_conv(lambda h: h * torch.ones(14, 1)),
    "first operand": lambda: after_conv(lambda h: torch.eye(14) @ h),
    "through a view": lambda: after_conv(through_a_view),
    "does not come from the features": lambda: after_conv(lambda h: torch.zeros(14, 3)),
    "changes the edges": lambda: Custom(
        lambda self, x, edges: self.conv(x, add_self_loops(edges, num_nodes=14)[0])
    ),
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
    module.spare = gnn.ARMAConv(6, 3)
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
