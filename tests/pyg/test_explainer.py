import numpy as np
import pytest
import torch
from torch_geometric.explain import Explainer, GNNExplainer, fidelity

import axkit
from axkit import AXpExplainer, audit, distill, from_pyg
from tests.support.pyg_cases import MODULES
from tests.support.pyg_models import GAT, GCN, SGC


def explainer(module, algorithm, mode="multiclass_classification", **settings):
    config = {"mode": mode, "task_level": "node", "return_type": "raw"}
    usual = {"explanation_type": "model", "node_mask_type": "attributes"}
    return Explainer(module, algorithm, model_config=config, **usual | settings)


@pytest.mark.parametrize("name", ["SGConv", "GCN", "SGConv, single logit"])
def test_the_mask_is_the_axp(name, balanced, graphs):
    data, module = graphs["weighted"], balanced(name)
    mode = "binary_classification" if "single" in name else "multiclass_classification"
    ours = explainer(module, AXpExplainer(), mode)
    model, graph = from_pyg(module, data), axkit.Graph.from_pyg(data)
    axps = axkit.explain(model, graph)
    node = int(axps.sizes.argmax())
    explanation = ours(data.x, data.edge_index, index=node, edge_weight=data.edge_weight)

    assert explanation.validate() and explanation.axps[node].size == axps[node].size > 0
    assert explanation.node_mask.nonzero().tolist() == axps[node].pairs.tolist()
    assert fidelity(ours, explanation)[1] == 0  # the mask alone keeps the class
    assert axkit.verify(model, graph, node, explanation).minimal
    assert explanation.to("cpu").node_mask.dtype == torch.float32 and "node_mask" in repr(explanation)


@pytest.mark.parametrize(
    ("domain", "mask"), [("present", "attributes"), ("boolean", "attributes"), ("rows", "object")]
)
def test_the_union_suffices_for_each_node(domain, mask, data):
    module = SGC(6, 3)
    ours = explainer(module, AXpExplainer(domain=domain), node_mask_type=mask)
    explanation = ours(data.x, data.edge_index, index=torch.tensor([1, 5, 9]))
    model, graph = from_pyg(module, data), axkit.Graph.from_pyg(data)
    assert all(axkit.verify(model, graph, node, explanation, domain=domain) for node in (1, 5, 9))
    assert len(ours(data.x, data.edge_index).axps) == 14


def test_bad_settings_fail_at_construction():
    with pytest.raises(
        ValueError, match="node_mask_type='attributes', got 'object'; edge_mask_type=None, got"
    ):
        explainer(SGC(6, 3), AXpExplainer(), node_mask_type="object", edge_mask_type="object")
    with pytest.raises(ValueError, match="explanation_type='model', got 'phenomenon'"):
        explainer(SGC(6, 3), AXpExplainer(), explanation_type="phenomenon")


def test_no_mask_is_given_without_a_proof_of_the_modules_own_class(data):
    with pytest.raises(axkit.InputError, match="node 2 has no explanation"):
        explainer(SGC(6, 3), AXpExplainer(margin=100))(data.x, data.edge_index, index=2)
    module = MODULES["SGConv, cached, no bias"](6, 3)
    module(-data.x, data.edge_index)
    with pytest.raises(axkit.InputError, match="cache of other data"):
        explainer(module, AXpExplainer())(data.x, data.edge_index, index=2)


def test_gnnexplainer_can_be_verified_and_audited(data):
    module = GCN(6, 3)
    model, graph = from_pyg(module, data), axkit.Graph.from_pyg(data)
    axps = axkit.explain(model, graph)
    node = int(axps.sizes.argmax())
    theirs = explainer(module, GNNExplainer(epochs=3))(data.x, data.edge_index, index=node)
    pairs = theirs.node_mask.nonzero().numpy()
    assert (
        axkit.verify(model, graph, node, theirs).sufficient
        is axkit.verify(model, graph, node, pairs).sufficient
    )
    result = audit(model, graph, theirs, top=axps)[node]
    assert result.verdict.size == axps[node].size
    assert result.verdict.sufficient is (result.prefix <= axps[node].size)
    assert from_pyg(module, data).fingerprint == model.fingerprint


def test_a_module_that_does_not_freeze_can_teach(data):
    module, graph = GAT(6, 3), axkit.Graph.from_pyg(data)
    student = distill(module, data)
    assert module.training and student.student_of == "GAT"
    output = module.eval()(data.x, data.edge_index)
    differs = np.flatnonzero(student.predict(graph) != output.argmax(1).numpy())
    assert student.teacher_differs(graph).tolist() == differs.tolist()
    for same in (distill(output, data), distill(module, graph)):
        np.testing.assert_allclose(same.logits(graph), student.logits(graph), atol=1e-4)
