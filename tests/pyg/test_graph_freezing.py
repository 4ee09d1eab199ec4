import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch
from torch_geometric.explain import Explainer
from torch_geometric.utils import scatter

import axkit
from axkit.data.given import as_graph
from tests.support.graph_classifiers import (
    Embedded,
    Pooled,
    centred,
    logits_of,
    mlp,
    molecules,
    suffices,
    without,
)

POOLS = gnn.global_add_pool, gnn.global_mean_pool, gnn.global_max_pool
MODULES = {
    "add": lambda: Pooled(gnn.global_add_pool),
    "mean of a GCN": lambda: Pooled(gnn.global_mean_pool, conv=lambda inputs: gnn.GCNConv(inputs, 6)),
    "max": lambda: Pooled(gnn.aggr.MaxAggregation(), classes=3),
    "several": lambda: Pooled(
        lambda x, batch: torch.cat([pool(x, batch) for pool in POOLS], dim=1), 18, head=mlp
    ),
    "multi": lambda: Pooled(gnn.aggr.MultiAggregation(["sum", "mean", "max"]), 18),
    "scatter": lambda: Pooled(lambda x, batch: scatter(x, batch, reduce="mean")),
    "embedded": Embedded,
    "unfrozen": lambda: Pooled(gnn.aggr.SoftmaxAggregation()),
}
FROZEN = [name for name in MODULES if name != "unfrozen"]


def case(name):
    graphs = molecules(codes=name == "embedded")
    return centred(MODULES[name], graphs), graphs


@pytest.mark.parametrize("name", FROZEN)
def test_a_frozen_model_is_its_module_on_other_graphs_and_from_a_file(name, tmp_path):
    module, graphs = case(name)
    axkit.from_pyg(module, graphs).save(tmp_path / "model.npz")
    model, others = axkit.load_model(tmp_path / "model.npz"), molecules(codes=name == "embedded", seed=1)
    assert model.logits(others) == pytest.approx(logits_of(module, others), abs=1e-5)
    assert model.logits(others[0]) == pytest.approx(model.logits(Batch.from_data_list(others))[:1])
    assert (model.domain, model.scope) == ("nodes", "input")


@pytest.mark.parametrize(("domain", "budget"), [("nodes", None), ("edges", None), ("nodes", 2)])
@pytest.mark.parametrize("name", ["add", "several", "embedded", "unfrozen"])
def test_explanations_agree_with_brute_force_and_counterexamples_replay(name, domain, budget):
    module, graphs = case(name)
    found = axkit.explain(module, graphs, [0, 1, 2, 5], domain=domain, budget=budget)
    assert found.minimal.all() and found.sizes.any() and (0 < found.margin < 0.01) == (name != "unfrozen")
    for each in found:
        graph, kept = graphs[each.target], each.items if domain == "nodes" else each.edges
        assert suffices(module, graph, domain, kept, budget)
        for dropped in range(each.size):
            rest = np.delete(kept, dropped, axis=0)
            verdict = axkit.verify(
                found.setting.model, graphs, each.target, rest, domain=domain, budget=budget
            )
            assert verdict.sufficient is False and verdict.flips
            assert logits_of(module, [without(graph, domain, verdict.removed)]).argmax() != each.prediction
    assert ("Checked by running" in str(found[0])) == (name == "unfrozen")


@pytest.mark.parametrize("pool", [lambda x, _: x.mean(dim=0), lambda x, _: gnn.global_max_pool(x, None)])
def test_a_module_for_one_graph_at_a_time_freezes(pool):
    module, graphs = Pooled(pool).eval(), molecules()
    expected = np.vstack([logits_of(module, [graph]) for graph in graphs])
    assert axkit.from_pyg(module, graphs).logits(graphs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("pool", "cause"),
    [
        (
            lambda x, batch: gnn.global_add_pool(x, batch) / batch.bincount()[:, None].sqrt(),
            "differs from node",
        ),
        (lambda x, _: x.sum(dim=0, keepdim=True) / len(x), "count the nodes"),
        (
            lambda x, batch: gnn.global_add_pool(x + gnn.global_add_pool(x, batch)[batch], batch),
            "selects nodes",
        ),
        (gnn.aggr.MinAggregation(), "the sum, the mean and the maximum"),
        (lambda x, _: x, "classifier of nodes"),
    ],
)
def test_other_poolings_are_refused(pool, cause):
    with pytest.raises(axkit.InputError, match=cause):
        axkit.from_pyg(Pooled(pool), molecules())


def test_one_edge_attribute_that_the_module_ignores_is_no_weight():
    module, graphs = case("add")
    for scale in (1, 1.5):
        for graph in graphs:
            graph.edge_attr = (graph.edge_attr[:, :1].long() + (scale > 1)) * scale
        assert axkit.from_pyg(module, graphs).logits(graphs) == pytest.approx(
            logits_of(module, graphs), abs=1e-5
        )


def test_data_that_an_embedding_model_cannot_read_are_refused():
    module, graphs = case("embedded")
    model, collection = axkit.from_pyg(module, graphs), axkit.GraphCollection.from_pyg(graphs)
    with pytest.raises(axkit.InputError, match="reads 2 edge features"):
        model.predict(collection.replace(edge_features=None))
    graphs[0].x[0, 0] = 3
    with pytest.raises(axkit.InputError, match="from 0 to 2, got 3"):
        model.predict(graphs)


def test_atom_codes_are_read_as_they_came_and_printed_as_elements():
    class Atomic(Pooled):
        def forward(self, x, edge_index, batch):
            return super().forward(self.embedding(x).sum(dim=1), edge_index, batch)

    graphs, module = molecules(), Atomic(gnn.global_add_pool).eval()
    module.embedding = nn.Embedding(9, 3)
    for graph in graphs:
        graph.x, graph.smiles = nn.functional.pad(graph.x.argmax(1, keepdim=True) + 6, (0, 8)), "C"
    model, collection = axkit.from_pyg(module, graphs), as_graph(graphs)
    assert model.logits(graphs) == pytest.approx(logits_of(module, graphs), abs=1e-5)
    assert {caption[0] for caption in collection.node_captions(0)} <= set("CNO")
    with pytest.raises(axkit.InputError, match="codes of MoleculeNet; these have those of OGB"):
        model.predict(collection.replace(atoms=collection.atoms._replace(book="OGB")))


def test_a_list_is_converted_again_only_once_it_has_changed():
    first = as_graph(graphs := molecules())
    assert as_graph(list(graphs)) is first
    graphs[3].x[0] = 5
    assert as_graph(graphs).features.max() == 5


@pytest.mark.parametrize(("name", "domain"), [("add", "nodes"), ("unfrozen", "edges")])
def test_the_explainer_marks_a_batch_and_its_masks_are_verified(name, domain):
    module, graphs = case(name)
    masks = {"node_mask_type": "object"} if domain == "nodes" else {"edge_mask_type": "object"}
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}
    explainer, batch = (
        Explainer(module, axkit.AXpExplainer(), "model", config, **masks),
        Batch.from_data_list(graphs),
    )
    whole = explainer(batch.x, batch.edge_index, batch=batch.batch)
    alone = [explainer(graph.x, graph.edge_index) for graph in graphs[:2]]
    mask = whole.node_mask if domain == "nodes" else whole.edge_mask
    assert mask.sum() == whole.axps.sizes.sum() * (1 if domain == "nodes" else 2) > 0
    for claims in (whole, dict(enumerate(alone)), {0: whole.axps[0].to_pyg()}):
        assert all(each.verdict.minimal for each in axkit.audit(module, graphs, claims))
    with pytest.raises(axkit.InputError, match="explanation"):
        axkit.verify(module, graphs, 1, alone[0])
