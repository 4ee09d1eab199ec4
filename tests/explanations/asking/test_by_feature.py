"""Whole features, against fractions, against brute force and against `why`."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.problems.posing import pose
from axsolve.fixed_sets import FixedSets
from axsolve.network.propagation import Propagation
from tests.support.brute import subsets
from tests.support.oracle import Oracle, domain_and_ends, random_graph, random_model
from tests.support.relu_cases import random_relu
from tests.support.table_cases import table_model, tiny_table

SAMPLES = Path(__file__).parents[2] / "samples"


def pairs_of(graph, features):
    return set(product(range(graph.n_nodes), features))


@pytest.fixture
def papers():
    return axkit.load_model(SAMPLES / "sgc-v1.npz"), axkit.load_graph(SAMPLES / "papers")


@pytest.mark.parametrize("name", ["present", "boolean", "around", "per feature", "per pair"])
@pytest.mark.parametrize("signs", ["mixed", "positive", "negative"])
def test_linear_sets_are_minimal_and_sufficient_in_fractions(name, signs):
    random, quick = np.random.default_rng(len(name + signs)), 0
    for case in range(8):
        graph = random_graph(random, 5, 4, real=name != "boolean" and case % 3 > 0)
        model = random_model(random, 4, ties=case % 2)
        if signs != "mixed":  # so the rows of hubs are used
            hops = np.abs(model.layer.hop_weights) * (1 if signs == "positive" else -1)
            model = axkit.LinearModel(model.weights, hops, model.layer.hop_biases)
        domain, ends = domain_and_ends(name, graph, random)
        found = axkit.explain(model, graph, by="feature", domain=domain)
        quick += sum(np.isfinite(found.setting.confirm(*part)).sum() for part in found.parts())
        verdicts = {each.target: each for each in axkit.verify_all(model, graph, found)}
        for each in found:
            oracle, kept = Oracle(model, graph, each.target), set(each.features.tolist())
            if not each.exists:
                assert oracle.naive(pairs_of(graph, range(4)), ends) <= 0
                continue
            worst = oracle.naive(pairs_of(graph, kept), ends)
            assert worst > 0
            assert all(oracle.naive(pairs_of(graph, kept - {one}), ends) <= 0 for one in kept)
            assert verdicts[each.target].minimal
            assert verdicts[each.target].worst_margin == pytest.approx(float(worst), abs=1e-9)
    assert quick >= 15


@pytest.mark.parametrize("least_weight", [0, -1])
def test_the_kernels_margins_are_those_of_listed_pairs(least_weight):
    """Around a hub and three hops deep, with edge weights of one sign and of both."""
    random = np.random.default_rng(0)
    edges = (random.random((40, 40)) < 0.04) | (np.arange(40) == 0) | (np.arange(40) == 0)[:, None]
    features = random.normal(size=(40, 30)) * (random.random((40, 30)) < 0.1)
    graph = axkit.Graph(edges * random.uniform(least_weight, 1, edges.shape), features)
    model = axkit.LinearModel(
        random.normal(size=(30, 3)), [0.5, 0, 1, 0.25], propagation=Propagation(normalize=False)
    )
    found = axkit.explain(model, graph, by="feature")
    margins = np.concatenate([found.setting.confirm(*part) for part in found.parts()])
    listed = [axkit.verify(model, graph, each.target, each) for each in found]
    assert all(verdict.minimal for verdict in listed)
    assert margins == pytest.approx([verdict.worst_margin for verdict in listed], abs=1e-9)


@pytest.mark.parametrize("least", [0, -1])
def test_the_few_features_of_a_wide_vocabulary_are_judged_as_listed_pairs_are(least):
    random = np.random.default_rng(0)
    features = random.uniform(least, 1, (20, 300)) * (random.random((20, 300)) < 0.03)
    graph = axkit.Graph(random.random((20, 20)) < 0.05, features)
    model = axkit.LinearModel(random.normal(size=(300, 4)), [1, 0.5 + least])
    found = axkit.explain(model, graph, by="feature", domain="present")
    margins = np.concatenate([found.setting.confirm(*part) for part in found.parts()])
    listed = [axkit.verify(model, graph, each.target, each) for each in found]
    assert all(verdict.minimal for verdict in listed) and found.sizes.max() > 1
    assert margins == pytest.approx([verdict.worst_margin for verdict in listed], abs=1e-9)


def test_the_kernel_confirms_no_set_with_a_feature_more_or_less():
    random = np.random.default_rng(0)
    graph = axkit.Graph(np.eye(12, k=1), random.random((12, 60)) < 0.05)
    found = axkit.explain(axkit.SGC(random.normal(size=(60, 3))), graph, by="feature")
    for target, feature in product(range(12), range(60)):
        mask = np.isin(np.arange(60), found[target].features)[None]
        mask[0, feature] ^= True
        for size in (mask.sum(), found[target].size):
            other = FixedSets.of_mask(mask.sum(axis=1), mask)
            assert np.isnan(found.setting.confirm(np.array([target]), replace(other, sizes=np.array([size]))))


@pytest.mark.parametrize(
    ("family", "domain"), [(random_model, "present"), (random_model, "present+1"), (random_relu, "present")]
)
def test_every_set_is_judged_as_its_pairs_are_and_the_smallest_is_that_of_why(family, domain):
    random = np.random.default_rng(1)
    for _ in range(6):
        model, graph = family(random), random_graph(random)
        asked = {"by": "feature", "domain": domain}
        enough = set()
        for features in subsets(range(3)):
            verdict = axkit.verify(model, graph, 0, sorted(features), **asked)
            pairs = sorted(pairs_of(graph, features))
            assert verdict.sufficient == axkit.verify(model, graph, 0, pairs, domain=domain).sufficient
            if verdict.sufficient:
                enough.add(frozenset(features))
            else:
                changed = (verdict.counterexample - graph.features).tocoo()
                assert domain != "present" or not set(changed.col[changed.data != 0]) & set(features)
                assert "NOT sufficient" in str(verdict)
        found, smallest = (
            axkit.explain(model, graph, [0], minimum=each, **asked)[0] for each in (False, True)
        )
        assert found.exists == bool(enough)
        if enough:
            kept = frozenset(found.features.tolist())
            assert [each for each in enough if each <= kept] == [kept]
            assert smallest.size == axkit.why(model, graph, 0, **asked).size
            assert smallest.lower_bound <= min(map(len, enough)) <= smallest.size


@pytest.mark.parametrize("hidden", [0, 3])
def test_a_table_is_explained_by_whole_columns(hidden, tmp_path):
    random = np.random.default_rng(2)
    graph = tiny_table(random)
    drawn = (table_model(graph, random, hidden=hidden) for _ in range(50))
    model = next(each for each in drawn if len(set(each.predict(graph))) > 1)
    found = axkit.explain(
        model, graph, by="feature", domain="observed", margin=0.013, output=tmp_path / "found"
    )
    assert (found.feature_names, found.sizes.max() > 0) == (("age", "plan"), True)
    assert all(verdict.minimal for verdict in axkit.verify_all(model, graph, found))
    assert "columns" in str(found[int(found.sizes.argmax())])


@pytest.mark.parametrize("name", ["features", "bits"])
def test_a_file_holds_for_columns_in_another_order(papers, name):
    model, graph = papers
    order = np.random.default_rng(0).permutation(graph.n_features)
    other = graph.replace(
        features=graph.features[:, order], feature_names=np.array(graph.feature_names)[order].tolist()
    )
    stored = axkit.load_explanations(SAMPLES / f"explanations-{name}-v2.npz", model=model, graph=other)
    assert stored.domain == "present, by feature"
    assert [each.minimal for each in axkit.verify_all(model, other, stored)] == [True] * graph.n_nodes
    for data in (graph, other):
        found = axkit.explain(model, data, by="feature").to_frame()
        assert set(map(tuple, found.values)) == set(map(tuple, stored.to_frame().values))


@pytest.mark.parametrize("name", ["found.npz", "found.csv"])
def test_commands(cli, tmp_path, name):
    both, path = (SAMPLES / "sgc-v1.npz", SAMPLES / "papers"), tmp_path / name
    status, out, _ = cli("explain", *both, "--by", "feature", "-o", path)
    assert (status, "Size in features" in out) == (0, True)
    status, out, _ = cli("verify", *both, path, *["--by", "feature"] * name.endswith("csv"))
    assert (status, "by feature" in out, " 0 refuted" in out) == (0, True, True)
    changes = tmp_path / "changes.csv"
    assert (
        cli("verify", *both, path, "--by", "feature", "--margin", 100, "--counterexamples", changes)[0] == 1
    )
    assert changes.read_text(encoding="utf-8-sig").startswith("target,node,feature,from,to")


def test_a_cluster_writes_the_same_file(papers, tmp_path):
    distributed = pytest.importorskip("distributed")
    axkit.explain(*papers, by="feature", output=tmp_path / "alone")
    options = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, **options) as local,
        distributed.Client(local.scheduler_address, set_as_default=False) as client,
    ):
        found = axkit.explain(*papers, by="feature", output=tmp_path / "shared", client=client)
        assert all(axkit.verify_all(*papers, found, client=client))
    assert (tmp_path / "shared").read_bytes() == (tmp_path / "alone").read_bytes()


def test_what_has_no_whole_features_is_refused(papers):
    for domain in ("edges", "rows"):
        with pytest.raises(InputError, match="no features to explain by"):
            axkit.explain(*papers, by="feature", domain=domain)
    with pytest.raises(InputError, match='"pair" or "feature"'):
        axkit.explain(*papers, by="node")
    with pytest.raises(InputError, match="do not cover whole features"):
        axkit.certify(*papers, explanations=axkit.explain(*papers, by="feature"))
    with pytest.raises(InputError, match='by="feature"'):
        axkit.why(*papers, 0, domain=pose(*papers, by="feature").domain)
