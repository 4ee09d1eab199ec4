"""The frozen model is the function that the user runs, or it is refused."""

import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.explain import Explanation

import axkit
from axkit import Graph, InputError, from_pyg
from axkit.problems.posing import pose
from tests.support.pyg_cases import MODULES, Chain, gcn, obstacle, output_of, randomised
from tests.support.pyg_models import GCN, SGC


def assert_same(model, data, output):
    logits = model.logits(axkit.Graph.from_pyg(data))
    np.testing.assert_allclose(logits[:, -output.shape[1] :], output.detach(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", MODULES)
def test_logits_match_on_every_quirk(name, graphs):
    module = randomised(MODULES[name](6, 3))
    for quirk, data in graphs.items():
        if reason := obstacle(name, quirk):
            with pytest.raises(axkit.InputError, match="coalesce" if "coalesce" in reason else "fails on"):
                from_pyg(module, data)
        else:
            assert_same(from_pyg(module, data), data, output_of(copy.deepcopy(module), data))


def test_the_model_serves_other_graphs_and_survives_a_file(graphs, tmp_path):
    module = randomised(gcn(6, 3))
    from_pyg(module, graphs["undirected"]).save(tmp_path / "model.npz")
    for name in ("directed", "self loops", "weighted"):
        assert_same(
            axkit.load_model(tmp_path / "model.npz").replace(contract=None),
            graphs[name],
            output_of(module, graphs[name]),
        )


def test_module_data_and_random_state_are_unchanged_and_a_stale_cache_is_ignored(graphs, data):
    module = Chain(nn.Linear(6, 5), gnn.SGConv(5, 3, K=2, cached=True))
    expected = output_of(copy.deepcopy(module), data)
    module(data.x + 1, graphs["directed"].edge_index)  # leaves a cache that has a gradient
    layer, before, x, state = (
        module.steps[1],
        copy.deepcopy(module.state_dict()),
        data.x.clone(),
        torch.get_rng_state(),
    )
    cache, attributes = layer._cached_x, set(vars(layer))

    assert_same(from_pyg(module, data), data, expected)
    assert module.training and layer.cached and layer._cached_x is cache and set(vars(layer)) == attributes
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert torch.equal(data.x, x) and torch.equal(torch.get_rng_state(), state)


class TakesData(GCN):
    def forward(self, data):
        x, edge_index = data.x.float(), data.edge_index
        self.embedding = F.relu(self.conv1(x, edge_index, data.edge_weight), inplace=True)
        return self.conv2(x=self.embedding, edge_index=edge_index, edge_weight=data.edge_weight).softmax(-1)


class OwnNames(GCN):
    def forward(self, features, adj, w):
        hidden = self.conv1(features, adj, w)
        hidden *= 2
        hidden -= 0.25
        return torch.log_softmax(0.5 * -self.conv2(hidden.relu_(), adj, w) / 3 + self.conv2.bias, 1)


def test_ways_of_writing_forward(graphs):
    data = graphs["weighted"]
    graph, arguments = axkit.Graph.from_pyg(data), (data.x, data.edge_index, data.edge_weight)
    steps = [(gnn.GCNConv(6, 4), "x, e, w -> x"), nn.ReLU(True), nn.Dropout(), nn.Linear(4, 3), nn.Softmax(1)]
    for module, run in [
        (TakesData(6, 3), lambda module: module(data)),
        (OwnNames(6, 3), lambda module: module(*arguments).exp()),
        (gnn.Sequential("x, e, w", steps), lambda module: module(*arguments)),
        (gnn.SGConv(6, 3), lambda module: module(*arguments).softmax(1)),
        (nn.Sequential(nn.Linear(6, 3)), lambda module: module(data.x).softmax(1)),
    ]:
        expected = run(randomised(module).eval()).detach()
        np.testing.assert_allclose(from_pyg(module, data).probabilities(graph), expected, atol=1e-6)


@pytest.mark.parametrize(
    "ending", [lambda z: z.squeeze(-1), lambda z: z.view(-1).sigmoid(), lambda z: torch.sigmoid(z)[:, 0]]
)
def test_a_single_logit_becomes_two_classes(ending, data):
    class Binary(Chain):
        def forward(self, x, edge_index):
            return ending(super().forward(x, edge_index))

    module = Binary(gnn.GCNConv(6, 1))
    logit = module.steps[0](data.x, data.edge_index).detach()
    assert_same(from_pyg(module, data), data, torch.cat([0 * logit, logit], dim=1))


def test_an_axkit_graph_lends_its_names(data):
    graph = axkit.Graph.from_pyg(data).replace(feature_names=list("abcdef"), labels=list("xyz" * 5)[:14])
    with torch.inference_mode():
        model = from_pyg(SGC(6, 3).double(), graph)
    assert (model.kind, model.feature_names, model.class_names) == ("sgc", tuple("abcdef"), tuple("xyz"))


def test_boolean_and_sparse_features(data):
    module = randomised(TakesData(6, 3))
    expected = from_pyg(module, data).fingerprint
    for x in (data.x.bool(), data.x.to_sparse()):
        assert from_pyg(module, copy.copy(data).update({"x": x})).fingerprint == expected


def test_cuda(cuda, data):
    module = randomised(gcn(6, 3))
    expected = output_of(module, data)
    assert_same(from_pyg(module.to(cuda), data), data, expected)


@pytest.mark.parametrize("name", ["SGConv, single logit", "SSGConv, cached", "GCN, improved"])
def test_verdicts_hold_on_the_module(name, balanced, graphs):
    data, module = graphs["weighted"], balanced(name)
    model, graph, flipped = from_pyg(module, data), axkit.Graph.from_pyg(data), 0

    def predicted(x):
        output = output_of(copy.deepcopy(module), copy.copy(data).update({"x": x}))
        return output.argmax(1) if output.shape[1] > 1 else (output[:, 0] > 0).long()

    for axp in axkit.explain(model, graph, range(6), margin=1e-4):
        mask = (torch.rand(data.x.shape) < 0.3).float()
        mask[tuple(axp.pairs.T)] = 1
        assert predicted(data.x * mask)[axp.target] == axp.prediction
        if (verdict := axkit.verify(model, graph, axp.target, axp.pairs[1:])).flips:
            flipped += 1
            x = torch.tensor(verdict.counterexample.toarray(), dtype=torch.float32)
            assert predicted(x)[axp.target] != axp.prediction
    assert flipped


def test_an_untrained_module_says_that_it_is_useless(data):
    module, data.y = gnn.SGConv(6, 2), torch.arange(14) % 2
    module.lin.bias.data[0] = 100
    assert "majority class" in from_pyg(module, data).caveat


def test_parts_of_an_explanation_that_cannot_be_checked(data):
    model, graph = from_pyg(gnn.GCNConv(6, 3), data), Graph.from_pyg(data)
    classes, edges = torch.tensor(model.predict(graph)), torch.ones(data.num_edges)
    whole = {
        "node_mask": torch.ones(14, 6),
        "index": torch.tensor([4]),
        "target": classes,
        "edge_mask": edges,
    }
    whole |= {"x": data.x, "edge_index": data.edge_index}
    assert axkit.verify(model, graph, 4, Explanation(**whole))
    for part, value, cause in [
        ("target", (classes + 1) % 3, "but the model predicts"),
        ("target", (classes[4:5] + 1) % 3, "but the model predicts"),
        ("index", torch.arange(14) == 5, "not of 4"),
        ("x", 1 - data.x, "x is not this graph's"),
        ("edge_index", data.edge_index[:, 2:], "edge_index is not"),
    ]:
        claim = Explanation(**whole | {part: value})
        with pytest.raises(InputError, match=cause):
            axkit.verify(model, graph, 4, claim)
        with pytest.raises(InputError, match=cause):
            axkit.audit(model, graph, {4: claim})
    with pytest.raises(InputError, match="same node"):
        axkit.audit(model, graph, [Explanation(**whole)] * 2)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e6])
def test_the_default_margin_covers_the_rounding_at_a_hub(dtype, scale):
    torch.manual_seed(0)
    leaves = torch.arange(1, 3000)
    data = Data(x=torch.full((3000, 6), 0.1 * scale).to(dtype), edge_index=torch.stack([leaves, 0 * leaves]))
    for module in (gnn.SGConv(6, 3, K=2).to(dtype), gnn.GCN(6, 8, 2, 3).to(dtype)):
        model, graph = from_pyg(module, data), Graph.from_pyg(data)
        error = np.abs(model.logits(graph) - module(data.x, data.edge_index).detach().double().numpy()).max()
        assert 0 < 2 * error < pose(model, graph).margin


def test_every_question_takes_the_default_margin(data, tmp_path):
    module, graph = gnn.SGConv(6, 3), Graph.from_pyg(data)
    from_pyg(module, data).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    margin, axps = pose(model, graph).margin, axkit.explain(model, graph)
    answers = [axps, axkit.verify(model, graph, 0, []), axkit.audit(model, graph, {0: []})[0].verdict]
    answers += [query(model, graph, 0) for query in (axkit.why, axkit.why_not, axkit.relevance)]
    assert {each.margin for each in answers} == {margin} and 0 < margin < 1e-4
    assert axkit.explain(model, graph, margin=0).margin == 0 and axkit.explain(model, graph).margin == margin
    assert pose(model, graph, "box:-100:100").margin > 10 * margin
    assert pose(from_pyg(module.double(), data), graph).margin == 0
