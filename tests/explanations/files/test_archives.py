import contextlib
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import InputError
from tests.support.oracle import random_graph, random_model

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    graph = random_graph(random, 40, 6).replace(feature_names="abcdef")
    return random_model(random, 6).replace(feature_names="abcdef"), graph


def pairs_of(explanations, names=None):
    return [{(u, names[j] if names else j) for u, j in each.pairs.tolist()} for each in explanations]


def test_a_file_records_k(tmp_path, cli):
    known = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    assert cli("explain", *known, "--domain", "present+1", "-o", tmp_path / "found.npz")[0] == 0
    assert axkit.load_explanations(tmp_path / "found.npz").domain == "present+1"
    status, out, _ = cli("verify", *known, tmp_path / "found.npz")
    assert status == 0
    assert "even if any one absent feature is added" in out
    assert cli("verify", *known, tmp_path / "found.npz", "--domain", "present+9")[0] == 1


@pytest.mark.parametrize(
    "domain", ["present", "boolean", "rows", axkit.Box(-np.arange(6), 2), axkit.Box.around(0.1)]
)
def test_files_load_back(case, domain, tmp_path):
    found = axkit.explain(*case, domain=domain, margin=0.01)
    found.save(tmp_path / "found")
    loaded = axkit.load_explanations(tmp_path / "found")
    assert (loaded.domain, loaded.margin, loaded.method) == (found.domain, 0.01, found.method)
    assert [each.members.tolist() for each in loaded] == [each.members.tolist() for each in found]
    assert all(verdict.minimal for verdict in axkit.verify_all(*case, loaded))


def test_a_version_2_sample_opens_and_holds():
    model, graph = axkit.load_model(SAMPLES / "sgc-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    stored = axkit.load_explanations(SAMPLES / "explanations-edges-v2.npz", model=model, graph=graph)
    assert (stored.domain.name, stored.domain.budget, stored.sizes.max() > 0) == ("edges", 3, True)
    assert [each.minimal for each in axkit.verify_all(model, graph, stored)] == [True] * graph.n_nodes


def test_version_1_samples_open_and_their_method_keeps_its_results():
    model, graph = axkit.load_model(SAMPLES / "sgc-v1.npz"), axkit.load_graph(SAMPLES / "papers")
    for domain in ("present", "boolean"):
        stored = axkit.load_explanations(SAMPLES / f"explanations-{domain}-v1.npz", model=model, graph=graph)
        assert [verdict.minimal for verdict in axkit.verify_all(model, graph, stored)] == [
            True
        ] * graph.n_nodes
        assert pairs_of(stored) == pairs_of(axkit.explain(model, graph, domain=domain))


def test_no_flipped_bit_loads_as_another_model(tmp_path):
    original = (SAMPLES / "sgc-v1.npz").read_bytes()
    expected = axkit.load_model(SAMPLES / "sgc-v1.npz").fingerprint
    for position in range(0, len(original), 7):
        damaged = bytearray(original)
        damaged[position] ^= 1 << position % 8
        (tmp_path / "model").write_bytes(damaged)
        with contextlib.suppress(InputError):
            assert axkit.load_model(tmp_path / "model").fingerprint == expected
