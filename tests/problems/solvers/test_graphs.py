from itertools import product
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit.explanations.wording.explanations import summarise_explanations
from axkit.models.graph_model import GraphModel
from axsolve.network.aggregation import Aggregate, Pool
from axsolve.network.network import Network
from axsolve.network.operations import Input, affine
from axsolve.network.propagation import Propagation

SAMPLES = Path(__file__).parents[2] / "samples"


def chain(types):
    return np.eye(len(types), k=1) + np.eye(len(types), k=-1), np.eye(2)[types]


@pytest.fixture(scope="module")
def counting():
    """A model that asks for more than four bonds, and chains of 6, 3, 1 and no atoms."""
    degrees = Aggregate((Input((), 2),), Propagation(loops="none", normalize=False), "counts", "sum")
    model = GraphModel(
        Network(affine(Pool((degrees,), "sum"), [[0, 1], [0, 1]], [9, 0])), class_names=["small", "large"]
    )
    graphs = map(chain, ([0, 0, 0, 0, 0, 1], [0, 1, 0], [1], []))
    return model, axkit.GraphCollection.from_graphs(graphs, feature_names="CN")


def test_results_name_atoms_and_say_what_all_or_nothing_shows(counting):
    nodes, edges = (axkit.explain(*counting, domain=domain) for domain in (None, "edges"))
    assert (nodes.sizes.tolist(), edges.sizes.tolist()) == ([6, 0, 0, 0], [5, 0, 0, 0])
    assert "C 4, N 5\nThe whole graph is needed" in str(nodes[0]) and "C 4 -- N 5" in str(edges[0])
    assert "the model's default" in str(nodes[1]) and "the nodes alone decide" in str(edges[1])
    summary = summarise_explanations(edges)
    assert "Class large: 1 graph, with on average 5.0 of 5.0 edges kept\n  In 1, almost the whole" in summary
    assert "In 3, no edge is needed" in summary


@pytest.mark.parametrize("domain", ["nodes", "edges"])
def test_queries_and_files(counting, domain, tmp_path):
    model, data = counting
    found = axkit.explain(model, data, domain=domain, minimum=True, output=tmp_path / "own.npz")
    found.save(tmp_path / "own.csv")
    assert all(verdict.minimal for verdict in axkit.verify_all(model, data, found))
    assert all(each.verdict.minimal for each in axkit.audit(model, data, tmp_path / "own.csv"))
    assert (
        len(found.to_frame())
        == len(axkit.relevance(model, data, 0, domain=domain).necessary)
        == found[0].size
    )
    assert axkit.why(model, data, 0, domain=domain, avoid={"nodes": [5]}).exists is False
    change = axkit.why_not(model, data, 0, domain=domain, towards="small", keep={"nodes": [0, 1, 2]})
    assert change.size == 1 and model.predict(change.counterexample).tolist() == [0]


def test_a_cluster_writes_the_same_file(counting, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    with (
        distributed.LocalCluster(
            1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as local,
        distributed.Client(local.scheduler_address, set_as_default=False) as client,
    ):
        for name, workers in (("shared.csv", client), ("alone.csv", None)):
            axkit.explain(*counting, domain="edges", output=tmp_path / name, client=workers)
    assert (tmp_path / "shared.csv").read_text() == (tmp_path / "alone.csv").read_text()


def test_what_is_not_covered_is_refused(counting):
    with pytest.raises(axkit.InputError, match="domains nodes and edges; got present"):
        axkit.explain(*counting, domain="present")
    with pytest.raises(axkit.InputError, match="do not cover deletions from whole graphs"):
        axkit.certify(*counting)
    with pytest.raises(axkit.InputError, match="unknown node 3"):
        axkit.verify(*counting, 1, [3])


@pytest.mark.parametrize("kind", ["gin-v2", "sgr-v1", "tif-v1"])
def test_stored_models_agree_with_brute_force_at_input_scope(kind):
    model, data = axkit.load_model(SAMPLES / f"{kind}.npz"), axkit.load_graph(SAMPLES / "molecules")
    assert axkit.explain(model, data, [0]).scope == ("input" if kind == "gin-v2" else "head")
    for each in axkit.explain(model, data, np.argsort(data.sizes)[:3], domain="nodes"):
        nodes = np.array(list(product((True, False), repeat=data.sizes[each.target])))[:-1]
        entries = np.ones((len(nodes), data.graph(each.target).adjacency.nnz), bool)
        wrong = (
            model.replace(contract=None).predict(data.parts(each.target, nodes, entries)) != each.prediction
        )
        kept = nodes[wrong][:, each.items]
        assert each.scope == "input" and each.minimal and not kept.all(axis=1).any()
        assert all(np.delete(kept, at, axis=1).all(axis=1).any() for at in range(each.size))
