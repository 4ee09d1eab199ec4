import json
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import SGC, Graph, InputError
from axkit.data.contract import Contract
from axkit.explanations.wording.common import asked
from axkit.models.base import options_for
from axkit.problems.posing import pose

SAMPLES = Path(__file__).parents[1] / "samples"
PATH = np.eye(4, k=1) + np.eye(4, k=-1)
WORDS = np.array([[1, 1, 0], [1, 0, 1], [1, 1, 1], [0, 1, 0]])
KINDS = {"boolean": WORDS, "real": 3.0 * WORDS, "row-normalised": WORDS / WORDS.sum(axis=1, keepdims=True)}


def made_for(graph, **options):
    return SGC([[3, 0], [0, 2], [0.5, 0]], **options_for(graph), **options)


def graph_of(features=WORDS, adjacency=PATH, **options):
    return Graph(adjacency, features, [0, 1, 0, 1], **options)


@pytest.mark.parametrize("made", KINDS)
@pytest.mark.parametrize("given", KINDS)
def test_features_of_another_kind_are_refused(made, given):
    model, graph = made_for(graph_of(KINDS[made])), graph_of(KINDS[given])
    assert model.contract == Contract(directed=False, weighted=False, features=made)
    unchecked = model.replace(contract=None).predict(graph)
    if made == given:
        assert model.predict(graph).tolist() == unchecked.tolist()
        return
    for use in (model.predict, lambda graph: axkit.explain(model, graph)):
        with pytest.raises(InputError, match="features, but these are"):
            use(graph)
    assert model.replace(binarize=True).predict(graph).shape == (4,)


@pytest.mark.parametrize(
    ("made", "given", "cause"),
    [
        (graph_of(adjacency=np.triu(PATH)), graph_of(mirrored=True), "directed=True"),
        (graph_of(), graph_of(adjacency=np.triu(PATH)), "directed=False"),
        (graph_of(adjacency=2 * PATH), graph_of(), "for weighted edges"),
        (graph_of(), graph_of(adjacency=2 * PATH), "for unweighted edges"),
    ],
)
def test_edges_of_another_kind_are_refused_after_saving_too(made, given, cause, tmp_path):
    made_for(made).save(tmp_path / "model.npz")
    model = axkit.load_model(tmp_path / "model.npz")
    with pytest.raises(InputError, match=cause):
        model.predict(given)
    assert model.predict(graph_of(adjacency=0 * PATH)).shape == (4,)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("domain", ["present", "present+2", "rows", "box:-4.5:4.5", "around:2.5"])
def test_a_counterexample_can_be_replayed(kind, domain):
    graph = graph_of(KINDS[kind])
    model = made_for(graph)
    verdict = axkit.verify(model, graph, 0, [], domain=domain)
    changed = model.predict(graph.replace(features=verdict.counterexample))
    assert (changed[0] != verdict.prediction) == verdict.flips


def test_normalised_rows_are_not_said_to_survive_removal():
    unit_length = WORDS / np.linalg.norm(WORDS, axis=1, keepdims=True)
    for features, normalised in ((WORDS, False), (KINDS["row-normalised"], True), (unit_length, True)):
        graph = graph_of(features)
        text = str(axkit.explain(made_for(graph), graph)[0])
        assert ("features are removed" not in text) == ("normalising its row again" in text) == normalised


def test_every_result_repeats_the_caveat(tmp_path):
    graph, caveat = graph_of(), "It has learnt nothing, at 50%."
    model = made_for(graph, notes={"caveat": caveat})
    axps = axkit.explain(model, graph, output=tmp_path / "axps.npz")
    results = [model, axps, axps[0], axkit.load_explanations(tmp_path / "axps.npz")]
    results += [axkit.verify(model, graph, 0, []), axkit.audit(model, graph, axps)]
    results += [query(model, graph, 0) for query in (axkit.why, axkit.why_not, axkit.relevance)]
    assert all(caveat in str(each) and caveat in repr(each) for each in results)
    assert asked(axps.setting, [0])["caveat"] == caveat


def test_what_version_1_recorded_becomes_the_contract(tmp_path):
    arrays = dict(np.load(SAMPLES / "sgc-v1.npz"))
    header, sample = json.loads(arrays["header"].tobytes()), axkit.load_model(SAMPLES / "sgc-v1.npz")
    header["options"] |= {"boolean_features": False, "directed": True}
    np.savez(
        tmp_path / "old.npz", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    model = axkit.load_model(tmp_path / "old.npz")
    assert model.contract == Contract(directed=True, features="not boolean")
    assert model.fingerprint == sample.fingerprint and model.roundoff == 0


def test_the_sample_of_version_2():
    old, new = (axkit.load_model(SAMPLES / f"sgc-v{version}.npz") for version in (1, 2))
    graph = axkit.load_graph(SAMPLES / "papers")
    assert new.contract == Contract.of(graph) and pose(new, graph).margin == 8e-5
    assert new.fingerprint == old.fingerprint and new.predict(graph).tolist() == old.predict(graph).tolist()


def test_wrong_arguments():
    graph = graph_of()
    model = made_for(graph)
    for call, cause in [
        (lambda: axkit.explain(model, graph, margin="big"), "margin must be"),
        (lambda: axkit.explain(model, graph, time_limit="1s"), "time_limit must be"),
        (lambda: axkit.explain(model, "folder"), "expected an axkit.Graph"),
        (lambda: axkit.verify(model, graph, [0, 1], []), "one node"),
        (lambda: axkit.verify_all(model, graph, "file.npz"), "expected axkit's Explanations"),
        (lambda: model.replace(hop=2), "no option 'hop'"),
        (lambda: model.replace(contract="boolean"), "must be a Contract"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
