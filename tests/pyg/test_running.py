from itertools import compress, product

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.explain import Explainer
from torch_geometric.nn import GCNConv, GraphNorm, NNConv, SAGEConv

import axkit


class Odd(torch.nn.Module):
    """None of these freezes."""

    def __init__(self, sort, classes=3):
        super().__init__()
        torch.manual_seed(1)
        self.sort, self.norm = sort, GraphNorm(classes) if sort == "pooled" else torch.nn.Identity()
        self.conv = {
            "degrees": lambda: GCNConv(2, classes),
            "attributes": lambda: NNConv(2, classes, torch.nn.Linear(2, 2 * classes)),
        }.get(sort, lambda: SAGEConv(2, classes, "std"))()

    def forward(self, x, edge_index, edge_attr=None):
        return torch.sin(3 * self.norm(self.conv(x, edge_index, *[edge_attr] * (self.sort == "attributes"))))


def tailed_triangle(sort="plain"):
    torch.manual_seed(0)
    ends = torch.tensor([[0, 1], [0, 2], [1, 2], [2, 3], [3, 4], [4, 5], [0, 1]])
    attributes = {"edge_attr": torch.randn(14, 2)} if sort == "attributes" else {}
    return Data(x=torch.randn(6, 2), edge_index=torch.cat([ends, ends.flip(1)]).T, **attributes)


def output(module, data, domain, removed, node):
    if domain == "nodes":
        left = data.subgraph(torch.tensor([v for v in range(6) if v not in removed]))
        node -= sum(v < node for v in removed)
    else:
        left = data.edge_subgraph(
            torch.tensor([sorted(e) not in removed for e in data.edge_index.T.tolist()])
        )
    return module(left.x, left.edge_index, left.edge_attr)[node].detach()


@pytest.mark.parametrize("domain", ["edges", "nodes"])
@pytest.mark.parametrize(
    ("sort", "radius"), [("plain", 1), ("degrees", 2), ("attributes", 1), ("pooled", None)]
)
def test_verdicts_are_those_of_brute_force(sort, radius, domain):
    module, data, node = Odd(sort).eval(), tailed_triangle(sort), 2
    everything = [0, 1, 3, 4, 5] if domain == "nodes" else [[0, 1], [0, 2], [1, 2], [2, 3], [3, 4], [4, 5]]
    label = output(module, data, domain, [], node).argmax()
    sets = [list(compress(everything, flags)) for flags in product((0, 1), repeat=len(everything))]
    flipping = [each for each in sets if output(module, data, domain, each, node).argmax() != label]
    found = axkit.explain(module, data, [node], domain=domain)[node]
    kept, model = found.kind.shown(found.members).tolist(), found.setting.model
    assert found.minimal and found.setting.radius == radius
    for fixed, budget in product([kept, kept[1:], *sets[::9]], (None, 1)):
        verdict = axkit.verify(model, data, node, fixed, domain=domain, budget=budget)
        possible = [
            each for each in flipping if len(each) <= (budget or 9) and not any(v in fixed for v in each)
        ]
        assert verdict.sufficient is (not possible)
        assert not possible or (
            verdict.removed.tolist() in possible or sorted(verdict.removed.tolist()) in possible
        )
        assert verdict.flips is bool(possible)


def test_nothing_is_called_or_stored_as_a_proof(tmp_path):
    module, data = Odd("plain"), tailed_triangle()
    found = axkit.explain(module, data, domain="edges")
    verdict, audits = (
        axkit.verify(module, data, 2, found[2]),
        axkit.audit(module, data, {2: []}, domain="edges"),
    )
    for text in map(str, (found[2], verdict, audits, found._repr_html_())):
        assert "checked by running" in text.lower() and "proved" not in text.lower()
    assert "by running" in repr(found) and "by running" in repr(verdict)
    for store in (
        lambda: found.save(tmp_path / "e.npz"),
        lambda: audits.repaired.save(tmp_path / "e.npz"),
        lambda: axkit.explain(module, data, domain="edges", output=tmp_path / "e.npz"),
        lambda: axkit.certify(found.setting.model, data, explanations=found),
    ):
        with pytest.raises(axkit.InputError, match="only checked by running"):
            store()
    assert not list(tmp_path.iterdir())


def test_too_many_cases_are_undecided_unless_one_refutes():
    module, spokes = Odd("plain"), torch.arange(1, 31)
    data = Data(x=torch.randn(31, 2), edge_index=torch.stack([spokes, 0 * spokes]))
    refuted = axkit.verify(module, data, 0, [], domain="edges", margin=0.01)
    assert refuted.sufficient is False and len(refuted.removed)
    torch.nn.init.zeros_(module.conv.lin_l.weight)
    verdict = axkit.verify(module, data, 0, [], domain="edges")
    assert verdict.sufficient is None and "undecided" in str(verdict)
    assert axkit.verify(module, data, 0, [], domain="edges", budget=2).sufficient
    found = axkit.explain(module, data, [0], domain="edges")[0]
    assert (found.size, found.minimal) == (18, None)


@pytest.mark.parametrize("domain", ["present", "rows", "around:2"])
def test_a_range_is_refuted_or_undecided(domain):
    module, data = Odd("degrees"), tailed_triangle()
    verdicts = [axkit.verify(module, data, node, [], domain=domain) for node in range(3)]
    assert not any(verdicts) and any(each.sufficient is False for each in verdicts)
    for verdict in (each for each in verdicts if each.sufficient is False):
        scores = module(torch.tensor(verdict.counterexample.toarray()).float(), data.edge_index)[
            verdict.target
        ]
        assert np.delete(scores.detach().numpy(), verdict.prediction).max() >= scores[verdict.prediction]
    with pytest.raises(axkit.InputError, match="there it only refutes"):
        axkit.explain(module, data, [0], domain=domain)


def test_a_module_that_freezes_gets_proofs():
    assert "Proved" in str(axkit.explain(SAGEConv(2, 3), tailed_triangle(), [0], domain="edges")[0])


def test_the_explainer_runs_a_module_with_one_score():
    module, data = Odd("attributes", classes=1), tailed_triangle("attributes")
    config = {"mode": "binary_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(module, axkit.AXpExplainer(), "model", config, edge_mask_type="object")
    found = explainer(data.x, data.edge_index, edge_attr=data.edge_attr)
    left = data.edge_subgraph(found.edge_mask > 0)
    assert torch.equal(*(module(each.x, each.edge_index, each.edge_attr) > 0 for each in (data, left)))
    assert "by running" in found.axps.caveat


def test_random_scores_are_refused():
    module = Odd("plain")
    module.norm.register_forward_hook(lambda _, __, rows: rows + torch.rand_like(rows))
    with pytest.raises(axkit.InputError, match="other scores each time"):
        axkit.verify(module, tailed_triangle(), 0, [], domain="edges")
