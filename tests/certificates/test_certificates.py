import json
from pathlib import Path

import numpy as np
import pytest

import axkit
from axcheck import claims, margins
from axcheck.cli import judge, judge_all, read
from axkit import certify
from axkit.certificates import certificates
from axkit.models.head import Gates, HeadModel
from axkit.problems.posing import pose
from axsolve.network.propagation import Propagation
from tests.support.oracle import Oracle, as_set, domain_and_ends, random_graph, random_model

SAMPLES = Path(__file__).parents[1] / "samples"


class NeighbourSum(HeadModel):
    """A head whose terms are the first features of a node's neighbours."""

    kind, hops, gate_noun, held_fixed = "sum", 1, "messages", "Embeddings"
    from_arrays = None

    def arrays(self):
        return {}

    def gates(self, bound):
        edges = bound.adjacency
        return Gates(
            edges.indptr, edges.indices, bound.features.toarray()[edges.indices, :3], np.arange(3) / 9
        )


def checked(certificate, path):
    """What axcheck says of each claim."""
    certificate.save(path)
    return judge_all(read(path))


def assert_proved_smallest(certificate, path):
    results = checked(certificate, path)
    assert [result["rejected"] for result in results] == [None] * len(certificate.targets)
    assert all(result["minimal"] and result["lower_bound"] == result["size"] for result in results)


def cases(name, count, n_nodes=5, n_features=4):
    """Models with real weights and with ties, on graphs where some node has an explanation."""
    for seed in range(count):
        random = np.random.default_rng(seed)
        graph = random_graph(random, n_nodes, n_features, real=name != "boolean" and seed % 3 == 0)
        model = random_model(random, n_features, ties=seed % 2)
        domain, ends = (name, None) if name in ("rows", "present+1") else domain_and_ends(name, graph, random)
        if axkit.explain(model, graph, domain=domain, margin=seed % 4 / 8).sizes.max() >= 0:
            yield random, model, graph, ends, {"domain": domain, "margin": seed % 4 / 8}


@pytest.fixture
def papers():
    return axkit.load_model(SAMPLES / "sgc-v1.npz"), axkit.load_graph(SAMPLES / "papers")


@pytest.mark.parametrize(
    "name", ["present", "present+1", "boolean", "rows", "around", "per feature", "per pair"]
)
def test_axcheck_accepts_every_certificate(name, tmp_path):
    for _, model, graph, _, options in cases(name, 8):
        certificate = certify(model, graph, **options)
        assert_proved_smallest(certificate, tmp_path / "c.json")
        sizes = axkit.explain(model, graph, minimum=True, **options).sizes
        assert certificate.sizes.tolist() == sizes[sizes >= 0].tolist()
        assert certificate.unexplained.tolist() == np.flatnonzero(sizes < 0).tolist()


@pytest.mark.parametrize("ties", [False, True])
def test_axcheck_follows_branch_trees(ties, tmp_path):
    branches = 0
    for seed in range(6):
        random = np.random.default_rng(seed)
        weights = random.integers(-3, 4, (12, 7)) if ties else random.normal(size=(12, 7))
        model = axkit.LinearModel(weights + np.eye(7)[0], [0, 0, 1])
        assert_proved_smallest(certify(model, random_graph(random, 8, 12)), tmp_path / "c.json")
        branches += sum(len(claim["proof"]) > 1 for claim in read(tmp_path / "c.json")["claims"])
    assert branches >= 3


@pytest.mark.parametrize("name", ["present", "boolean", "around"])
def test_axcheck_and_z3_agree_with_fractions_on_any_set(name, tmp_path):
    z3 = pytest.importorskip("z3")
    seen = set()
    for random, model, graph, ends, options in cases(name, 4):
        given = {node: np.argwhere(random.random(graph.features.shape) < 0.75) for node in range(5)}
        truth = [
            Oracle(model, graph, node).naive(as_set(given[node]), ends) > options["margin"] for node in given
        ]
        certificate = certify(model, graph, explanations=given, **options)
        assert certificate.sufficient.tolist() == truth
        assert [not result["rejected"] for result in checked(certificate, tmp_path / "c.json")] == truth
        certificate.save(tmp_path / "c.smt2")
        context = z3.Context()
        answers = z3.Z3_eval_smtlib2_string(context.ref(), (tmp_path / "c.smt2").read_text())
        assert answers.split() == ["unsat" if holds else "sat" for holds in truth]
        seen.update(truth)
    assert seen == {True, False}


@pytest.mark.parametrize(
    "conventions",
    [{"loops": "none"}, {"loops": "fill", "loop_weight": 0.3}, {"reverse": True}, {"normalize": False}],
)
def test_propagation_conventions(conventions, tmp_path):
    for _, model, graph, _, options in cases("present", 4):
        model = axkit.LinearModel(
            model.weights,
            [1, 0.5, -1],
            np.full((3, model.n_classes), 0.1) * np.arange(model.n_classes),
            propagation=Propagation(**conventions),
        )
        assert_proved_smallest(certify(model, graph, domain=options["domain"]), tmp_path / "c.json")


@pytest.mark.parametrize("weights", [[1], [1, -1, 2], [1e-170, 1], [1e-320, 1e40]], ids=str)
def test_senders_that_are_not_heard(weights, tmp_path):
    """They receive nothing, their weights cancel, or their entry of S underflows."""
    silent = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        edges = random.choice(weights, (6, 6)) * (random.random((6, 6)) < 0.3)
        reverse = bool(seed % 2)
        edges[:, edges.sum(axis=0) < 0] = 0
        graph = axkit.Graph(edges.T if reverse else edges, random.random((6, 3)) < 0.6)
        hop_weights = random.integers(-1, 2, 2 + seed % 3)
        propagation = Propagation(loops="none", reverse=reverse)
        biases = random.normal(size=(len(hop_weights), 3))
        model = axkit.LinearModel(random.normal(size=(3, 3)), hop_weights, biases, propagation=propagation)
        try:
            model.predict(graph)
        except axkit.InputError:  # these weights cannot be normalised
            continue
        domain = ["present", "boolean", "rows", "around:1"][seed % 4]
        for nodes in ([0], [1, 2], None):
            assert_proved_smallest(certify(model, graph, nodes, domain=domain), tmp_path / "c.json")
            silent += len(read(tmp_path / "c.json")["degrees"])
    assert silent


@pytest.mark.parametrize(("domain", "hops"), [("present", 1), ("rows", 1), ("present+1", 1), ("present", 6)])
def test_certify_refuses_what_is_past_the_limits_of_axcheck(domain, hops, tmp_path, monkeypatch):
    graph = axkit.Graph(np.ones((4, 4)), np.tri(4, 9, 4))
    model, outcomes = axkit.SGC(np.ones((9, 1)) * [1, 0], [50, 0], hops=hops), set()
    for limit in range(10, 400, 10):
        monkeypatch.setattr(certificates, "MAX_CLAIM_CELLS", limit)
        monkeypatch.setattr(margins, "MAX_CELLS", limit)
        try:
            assert_proved_smallest(certify(model, graph, [0], domain=domain), tmp_path / "c.json")
            outcomes.add("proved")
        except axkit.InputError:
            outcomes.add("refused")
    assert outcomes == {"proved", "refused"}


def test_the_models_caveat_and_margin_are_carried(papers, cli, tmp_path):
    caveat = "The model is no better than the majority class."
    model, graph = papers[0].replace(notes={"caveat": caveat}, roundoff=2.0**-24), papers[1]
    certificate = certify(model, graph, [0])
    assert certificate.margin == pose(model, graph).margin > 0
    assert caveat in repr(certificate)
    model.save(tmp_path / "model.npz")
    for name in ("c.json", "c.smt2"):
        _, out, _ = cli("certify", tmp_path / "model.npz", SAMPLES / "papers", "-o", tmp_path / name)
        assert caveat in out and caveat in (tmp_path / name).read_text()
    assert read(tmp_path / "c.json")["margin"] == certificate.margin


def test_wrong_arguments(papers):
    for wrong in ({"time_limit": "1"}, {"explanations": [1]}, {"margin": "a"}, {"nodes": object()}):
        with pytest.raises(axkit.InputError):
            certify(*papers, **wrong)
    for arguments in (papers[::-1], (papers[0], "papers")):
        with pytest.raises(axkit.InputError, match="expected an axkit"):
            certify(*arguments)
    with pytest.raises(axkit.InputError, match="expected a file name"):
        certify(*papers, [0]).save(None)


def test_columns_in_another_order(papers, tmp_path):
    model, graph = papers
    turned = graph.replace(features=graph.features[:, ::-1], feature_names=graph.feature_names[::-1])
    for domain in ("present", axkit.Box(0, 1 + np.arange(graph.n_features))):
        assert_proved_smallest(certify(model, turned, domain=domain), tmp_path / "c.json")


def test_a_search_out_of_time_claims_only_the_bound_it_proved(tmp_path):
    random = np.random.default_rng(0)
    model = axkit.LinearModel(random.normal(size=(20, 9)), [0, 0, 1])
    certificate = certify(model, random_graph(random, 10, 20), time_limit=0)
    assert np.any(certificate.lower_bounds < certificate.sizes)
    assert not any(result["rejected"] for result in checked(certificate, tmp_path / "c.json"))


def test_proofs_stay_within_what_axcheck_takes(tmp_path, monkeypatch):
    assert certificates.MAX_PROOF_CELLS == claims.MAX_PROOF_CELLS
    random = np.random.default_rng(0)
    model, graph = axkit.LinearModel(random.normal(size=(12, 9)), [0, 0, 1]), random_graph(random, 8, 12)
    smallest = []
    for limit in (2_000, 8_000, 10**8):
        for module in (certificates, claims):
            monkeypatch.setattr(module, "MAX_PROOF_CELLS", limit)
        certificate = certify(model, graph, domain="boolean", time_limit=60)
        assert not any(result["rejected"] for result in checked(certificate, tmp_path / "c.json"))
        smallest.append(np.all(certificate.lower_bounds == certificate.sizes))
    assert smallest[-1] and not smallest[0]


def test_given_explanations_keep_their_sets_and_domain(papers, tmp_path):
    explanations = axkit.explain(*papers, [2, 0], domain="boolean")
    certificate = certify(*papers, explanations=explanations)
    assert (certificate.domain, certificate.targets.tolist()) == ("boolean", [2, 0])
    results = checked(certificate, tmp_path / "c.json")
    assert [(each["size"], each["rejected"]) for each in results] == [
        (size, None) for size in explanations.sizes
    ]
    with pytest.raises(axkit.InputError, match="have nothing for"):
        certify(*papers, [1], explanations=explanations)


def test_names_stay_text(tmp_path):
    z3 = pytest.importorskip("z3")
    odd = ["a\n(assert false)", "|b\r\x1b"]
    graph = axkit.Graph(np.ones((2, 2)), np.eye(2), feature_names=odd, node_ids=odd, name=odd[0])
    model = axkit.SGC([[3, 0], [0, 1]], hops=1).replace(class_names=odd)
    assert_proved_smallest(certify(model, graph), tmp_path / "c.json")
    certify(model, graph, explanations={0: []}).save(tmp_path / "c.smt2")
    context = z3.Context()
    assert z3.Z3_eval_smtlib2_string(context.ref(), (tmp_path / "c.smt2").read_text()).split() == ["sat"]


def test_refusals_leave_no_file(papers, tmp_path, monkeypatch):
    certificate = certify(*papers)
    with pytest.raises(axkit.InputError, match=r"must end in \.json"):
        certificate.save(tmp_path / "c.txt")
    with pytest.raises(axkit.InputError, match="nothing to certify"):
        certify(*papers, margin=1e6)
    monkeypatch.setattr(certificates, "MAX_BYTES", 500)
    for name in ("c.json", "c.smt2"):
        with pytest.raises(axkit.InputError, match="certify fewer"):
            certificate.save(tmp_path / name)
    monkeypatch.setattr(certificates, "MAX_CELLS", 30)
    with pytest.raises(axkit.InputError, match="too many for one certificate"):
        certify(*papers)
    assert not list(tmp_path.iterdir())


def test_head_scope(tmp_path):
    random = np.random.default_rng(0)
    model, graph = NeighbourSum(4, 3), random_graph(random, 7, 4, real=True)
    assert_proved_smallest(certify(model, graph), tmp_path / "c.json")
    assert read(tmp_path / "c.json")["scope"] == "head"


def test_a_present_proof_does_not_pass_for_more_additions(papers, tmp_path):
    certify(*papers, domain="present+1").save(tmp_path / "c.json")
    file = read(tmp_path / "c.json")
    assert file["domain"] == {"name": "present+k", "additions": 1}
    file["domain"]["additions"] = 2
    assert any("not sufficient" in (judge(file, claim)["rejected"] or "") for claim in file["claims"])


def test_command(cli, tmp_path):
    known = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    status, out, _ = cli("certify", *known, "--nodes", "p0,p2", "-o", tmp_path / "c.json")
    assert (status, out.splitlines()[0]) == (
        0,
        "2 claims: 2 sufficient, 2 proved smallest (scope input, domain present, margin 0)",
    )
    assert [claim["target"] for claim in read(tmp_path / "c.json")["claims"]] == ["p0", "p2"]

    (tmp_path / "theirs.csv").write_text("target,node,feature\np0,p0,\np0,p4,\np0,,gene\np19,,\n")
    given = "--explanations", tmp_path / "theirs.csv", "--json"
    status, out, _ = cli("certify", *known, *given, "-o", tmp_path / "c.smt2")
    assert (status, json.loads(out)["refuted"]) == (1, ["p19"])

    status, _, err = cli("certify", *known, "-o", tmp_path / "c.pdf")
    assert status == 2 and ".smt2" in err


def test_a_linear_model_on_constant_features_reaches_axcheck(cli, tmp_path):
    graph = axkit.Graph([[0, 1], [1, 0]], [[1], [1]])
    model = axkit.SGC([[1, 0]], [0, 0.25]).replace(domain="edges")
    assert_proved_smallest(certify(model, graph), tmp_path / "c.json")
    asked = [{"domain": "edges"}, {"budget": 1}, {"explanations": axkit.explain(model, graph)}]
    assert [certify(model, graph, **options).domain.name for options in asked] == ["edges"] * 3

    model.save(tmp_path / "model.npz")
    (data := tmp_path / "data").mkdir()
    (data / "nodes.csv").write_text("id,one\n0,1\n1,1\n")
    (data / "edges.csv").write_text("source,target\n0,1\n")
    status, out, _ = cli("certify", tmp_path / "model.npz", data, "-o", tmp_path / "d.json")
    assert status == 0 and "present" in out
