from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import axkit
from axkit.certificates import terms, unrolling
from axkit.models.network_model import NetworkModel
from axkit.models.relu import ReluModel
from axsolve.network.aggregation import Aggregate
from axsolve.network.layer import Layer
from axsolve.network.network import Network
from axsolve.network.operations import Input, activation, affine, filtered
from axsolve.network.propagation import Propagation
from tests.support.networks import Case

z3 = pytest.importorskip("z3")


def answers(certificate, folder):
    certificate.save(folder / "c.smt2")
    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), (folder / "c.smt2").read_text()).split()


def straight_cases(kind, count):
    cases = (Case(seed, kind) for seed in range(10_000))
    for case in cases:
        divides = case.network.input.normalized and kind in ("pairs", "rows")
        if not (unrolling.curved_step(case.network) or divides) and 0 < len(case.variables) <= 6:
            yield case
            if not (count := count - 1):
                return


@pytest.mark.parametrize(
    ("kind", "domain"), [("edges", "edges"), ("nodes", "nodes"), ("pairs", "present"), ("rows", "rows")]
)
def test_z3_agrees_with_brute_force_on_both_sides_of_the_worst_lead(kind, domain, tmp_path, monkeypatch):
    for case in straight_cases(kind, 10 if kind in ("edges", "nodes") else 3):
        monkeypatch.setattr(terms, "TABLE_BITS", case.random.choice([1, 2, 8]))
        fixed = case.random.random(len(case.variables)) < 0.3
        case.raise_class(0, 1 - min(case.worst(case.variables, 0), 0))
        worst = case.worst(case.variables[~fixed], 0)
        model, graph = NetworkModel(case.network), axkit.Graph(case.adjacency, case.features)
        claim = case.variables[fixed] if kind in ("edges", "pairs") else case.variables[fixed, 0]
        for margin in (worst * (1 - 1e-9), worst * (1 + 1e-9)):
            options = {"domain": domain, "budget": case.budget, "margin": margin}
            certificate = axkit.certify(model, graph, explanations={0: claim}, time_limit=0.02, **options)
            (answer,) = answers(certificate, tmp_path)
            if margin > worst or kind in ("edges", "nodes"):  # inside a range, brute force may miss the worst
                assert answer == ("sat" if margin > worst else "unsat")
            assert certificate.undecided[0] or certificate.sufficient[0] == (answer == "unsat")


@pytest.mark.parametrize("domain", ["present", "boolean", "rows", "around:0.5", "edges"])
def test_an_explanation_of_a_relu_model_checks_and_any_less_does_not(domain, tmp_path):
    random, hop = np.random.default_rng(3), np.array([0.0, 1.0])
    layers = [Layer(random.normal(size=shape), hop, np.zeros((2, shape[1]))) for shape in ((2, 3), (3, 2))]
    model = ReluModel.from_layers(layers, feature_names=["a", "b"])
    path = sparse.diags_array([np.ones(3)] * 2, offsets=[1, -1])
    graph = axkit.Graph(path, [[1, 0], [0, 1], [0, 1], [1, 1]], feature_names=["b", "a"])
    found = axkit.explain(model, graph, domain=domain, margin=0.01)
    assert set(answers(axkit.certify(model, graph, explanations=found), tmp_path)) == {"unsat"}
    fewer = {each.target: each.kind.shown(each.members[1:]) for each in found if each.size > 0}
    certificate = axkit.certify(model, graph, explanations=fewer, domain=domain, margin=0.01)
    assert answers(certificate, tmp_path) == ["sat"] * len(fewer) and not certificate.sufficient.any()


def mean_model(curve="relu", normalized=False):
    mean = Aggregate(
        (Input((), 2, normalized),), Propagation(loops="none", normalize=False), "counts", "mean"
    )
    return NetworkModel(Network(activation(affine(mean, np.eye(2), [0, 0.25]), curve)))


STAR = axkit.Graph(
    [[0, 0, 0], [1, 0, 0], [1, 0, 0]], [[0, 0], [1, 0], [1, 0.5]], node_ids=["a\n(assert false)", "b", "c"]
)


def test_z3_settles_an_exact_tie(tmp_path):
    for margin, answer in ((0.25, "sat"), (np.nextafter(0.25, 0), "unsat")):
        certificate = axkit.certify(
            mean_model(), STAR, explanations={0: [[2, 0]]}, domain="edges", margin=margin
        )
        assert answers(certificate, tmp_path) == [answer]
    assert certificate.undecided.tolist() == [True]
    assert "Taken on trust" in (tmp_path / "c.smt2").read_text()


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(
        axkit.InputError, match="this network has tanh, and certificates cover piecewise-linear"
    ):
        axkit.certify(mean_model("tanh"), STAR, domain="edges")
    with pytest.raises(axkit.InputError, match="divides the features by their sum"):
        axkit.certify(mean_model(normalized=True), STAR)
    certificate = axkit.certify(mean_model(), STAR, explanations={0: []}, domain="edges")
    with pytest.raises(axkit.InputError, match=r"end the name in \.smt2"):
        certificate.save(tmp_path / "c.json")
    monkeypatch.setattr(unrolling, "MAX_DEGREES", 2)
    with pytest.raises(axkit.InputError, match="past the limits of a certificate"):
        certificate.save(tmp_path / "c.smt2")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [2, 3, 4, Fraction(9, 16), Fraction(0.3), Fraction(1e-40), Fraction(1e40)])
def test_roots_are_enclosed(number):
    low = terms.inverse_root(Fraction(number))
    assert low**2 * number <= 1 < (low * (1 + Fraction(1, 2**terms.ROOT_BITS))) ** 2 * number


def test_a_tie_that_needs_the_true_roots_is_never_proved(tmp_path):
    spread = filtered(affine(Input((), 1), [[0, 1]]), [0, 1], Propagation())  # (1/2 + 1/2) x 1, by roots of 2
    model = NetworkModel(Network(affine(spread, np.eye(2), [2, 0])))
    graph = axkit.Graph([[0, 1], [1, 0]], [[1], [1]])
    certificate = axkit.certify(model, graph, explanations={0: [[0, 1]]}, domain="edges", margin=1)
    assert answers(certificate, tmp_path) == ["sat"]
